"""The `simulate` action."""

import biom
from networkx import Graph


def simulate(
    template: biom.Table = None,
    topology: str = "erdos-renyi",
    n_samples: int | None = None,
    n_features: int | None = None,
    zero_inflation: float | None = None,
    mean_degree: float | None = None,
    diagonal: float | None = None,
    diagonal_margin: float = 0.1,
    min_strength: float = 0.0,
    u_shaped: float = 0.0,
    abundance_spread: float = 1.0,
    depth: int | None = None,
    depth_spread: float = 0.7,
    min_prevalence: float = 0.1,
    random_seed: int = 0,
) -> tuple[biom.Table, Graph]:
    """Return a simulated table and the true network behind it."""
    arguments = dict(locals())
    from q2_micronet.core.runtime import workers
    from q2_micronet.core.study import prepare_table
    from q2_micronet.networks.build import build_network
    from q2_micronet.simulation.study import Scenario, draw_study, table_of

    model = None if template is None else prepare_table(template, min_prevalence)
    with workers(1):
        study = draw_study(Scenario.of(arguments, model), random_seed, model)
    return table_of(study), build_network(study.table, study.truth, "simulate")
