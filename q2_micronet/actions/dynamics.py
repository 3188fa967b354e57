"""The actions on time series: `infer_dynamics` and `simulate_series`."""

import biom
import numpy as np
import pandas as pd
import qiime2

from q2_micronet.actions.inference import PARAMETERS, Inference, takes_inference
from q2_micronet.views import Graph

TAKEN = (
    *("table", "taxonomy", "extra_tables", "extra_taxonomies", "metadata", "time_column", "subject_column"),
    *("covariates", "measurements", "variables", "table_names", "rank", "shared_samples_only"),
    *("max_fdr", "min_prevalence", "random_seed", "threads"),
)


@takes_inference(without=tuple(name for name in PARAMETERS if name not in TAKEN))
def infer_dynamics(inference: Inference, metadata: qiime2.Metadata, time_column: str) -> Graph:
    """Return the directed network of which features tell of which others at the next time point."""
    from q2_micronet.core.dynamics import estimate
    from q2_micronet.core.runtime import workers

    settings = inference.estimator
    with workers(settings.threads) as pool:
        study = inference.study()
        edges = estimate(study, pool, settings.max_fdr, np.random.default_rng(settings.random_seed))
        return inference.network(study, edges, pool)
