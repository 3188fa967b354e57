"""The tables of the usage examples."""

from collections.abc import Sequence

import biom
import numpy as np
import rachis


def counted(means: np.ndarray, samples: Sequence[str], rng: np.random.Generator) -> rachis.Artifact:
    """Return a table of Poisson counts about the (taxa, samples) `means`."""
    table = biom.Table(rng.poisson(means), [f"taxon-{j}" for j in range(len(means))], samples)
    return rachis.Artifact.import_data("FeatureTable[Frequency]", table)
