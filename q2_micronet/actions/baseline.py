"""The `infer_baseline` action."""

import biom
import pandas as pd
from networkx import Graph

from q2_micronet.core.edges import DEFAULT_FDR
from q2_micronet.core.estimator import BASELINES, BOUNDS, MicroNet
from q2_micronet.core.study import prepare_study
from q2_micronet.core.study.limits import MAX_FEATURES_WITH_ALL_PAIRS, require_size
from q2_micronet.errors import InputError, name_some


def infer_baseline(
    table: biom.Table,
    taxonomy: pd.Series = None,
    method: str = "sparcc",
    keep_all_pairs: bool = False,
    max_fdr: float | None = None,
    min_correlation: float | None = None,
    draws: int | None = None,
    permutations: int | None = None,
    subsamples: int | None = None,
    max_instability: float | None = None,
    sweeps: int | None = None,
    min_prevalence: float = 0.1,
    random_seed: int = 0,
    threads: int = 1,
) -> Graph:
    """Return the network that an established method finds. None is the method's own default."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.networks.build import build_network

    options = {name: value for name, value in locals().items() if name in BOUNDS and value is not None}
    if method not in BASELINES:
        raise InputError(f"There is no method {method!r}. Choose from {name_some(BASELINES)}.")
    estimator = MicroNet(method, random_seed=random_seed, options=options)
    estimator.check()
    keep_all_pairs = keep_all_pairs or max_fdr == 1
    study = prepare_study([table], min_prevalence)
    if keep_all_pairs:
        require_size(study.shape(), "Keeping all pairs", MAX_FEATURES_WITH_ALL_PAIRS)
    with workers(threads) as pool:
        edges = estimator.estimate(study, pool)
        cut: dict = {} if edges.q_value is None else {"max_fdr": float(options.get("max_fdr", DEFAULT_FDR))}
        return build_network(
            study.tables[0], edges, method, keep_all_pairs=keep_all_pairs, taxonomy=taxonomy, **cut
        )
