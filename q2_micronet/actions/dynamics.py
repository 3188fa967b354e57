"""The actions on time series: `infer_dynamics` and `simulate_series`."""

import biom
import numpy as np
import pandas as pd
import rachis
from networkx import Graph

from q2_micronet.actions.infer import PARAMETERS, takes_inference
from q2_micronet.actions.inference import Inference

TAKEN = (
    *("table", "taxonomy", "extra_tables", "extra_taxonomies", "metadata", "time_column", "subject_column"),
    *("covariates", "measurements", "variables", "table_names", "rank", "shared_samples_only"),
    *("load_column", "spike_ins", "concentrations", "max_fdr", "min_prevalence", "random_seed", "threads"),
)


@takes_inference(without=PARAMETERS.keys() - TAKEN)
def infer_dynamics(inference: Inference, metadata: rachis.Metadata, time_column: str) -> Graph:
    """Return the directed network of which features tell of which others at the next time point."""
    from q2_micronet.core.dynamics import estimate
    from q2_micronet.core.runtime import workers

    settings = inference.estimator
    with workers(settings.threads) as pool:
        study = inference.study()
        edges = estimate(study, pool, settings.max_fdr, np.random.default_rng(settings.random_seed))
        return inference.network(study, edges, pool)


def simulate_series(
    dynamics: str = "linear",
    topology: str = "erdos-renyi",
    n_subjects: int = 10,
    n_visits: int = 30,
    n_features: int = 50,
    mean_degree: float | None = None,
    missed_visits: float = 0.1,
    same_day_share: float = 0.5,
    season: float = 0.0,
    depth: int = 10_000,
    random_seed: int = 0,
) -> tuple[biom.Table, Graph, pd.DataFrame]:
    """Return simulated time series, the directed network behind them, and each sample's subject and day."""
    arguments = {name: value for name, value in locals().items() if name != "random_seed"}
    from q2_micronet.networks.build import build_network
    from q2_micronet.simulation.series import Series, draw_series
    from q2_micronet.simulation.study import table_of

    study, samples = draw_series(Series(**arguments), random_seed)
    return table_of(study), build_network(study.table, study.truth, "simulate", edge_type="lagged"), samples
