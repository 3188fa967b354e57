"""The network of some of a study's samples."""

import numpy as np

from q2_micronet.core.edges import Edges
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import MIN_SAMPLES

_NONE = np.empty(0, dtype=np.int64)
_TOO_FEW = f"It has under {MIN_SAMPLES} samples beyond what the covariates use up, so no edges were sought."
NO_EDGES = Edges(
    _NONE, _NONE, _NONE.astype(float), _NONE.astype(float), _NONE.astype(bool), notes=(_TOO_FEW,)
)


def infer_subset(subset: Study, estimator: MicroNet, pool: Workers) -> Edges:
    """Return the edges of a study that `Study.take` made, which may be too small to have any."""
    samples, terms = subset.design.basis().shape
    return NO_EDGES if samples - (terms - 1) < MIN_SAMPLES else estimator.estimate(subset, pool)
