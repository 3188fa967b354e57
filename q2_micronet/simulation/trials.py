"""Runs methods on simulated tables and scores them."""

import itertools
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import SERIAL, progress, workers
from q2_micronet.core.study import Study, prepare_study
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.errors import InputError
from q2_micronet.simulation.grid import Grid
from q2_micronet.simulation.results import COLUMNS, ROC_COLUMNS, ROC_RATES, SETTING, tidy
from q2_micronet.simulation.scoring import score_edges
from q2_micronet.simulation.study import Scenario, Simulated, draw_study, table_of


@dataclass(frozen=True)
class Conditions:
    """What stays the same across a grid."""

    scenario: Scenario  # the grid replaces its topology, samples and zero inflation
    template: PreparedTable | None
    max_fdr: float
    min_prevalence: float

    def describe(self) -> str:
        """Name the conditions, so that results from different ones are never averaged together."""
        usual = asdict(Scenario())
        named: dict[str, float] = {"n_features": self.scenario.n_features}
        named |= {k: v for k, v in asdict(self.scenario).items() if k not in SETTING and v != usual[k]}
        named |= {"max_fdr": self.max_fdr, "min_prevalence": self.min_prevalence}
        words = [f"{name}={value:.10g}" for name, value in named.items()]
        if self.template is not None:
            words.append(f"template={zlib.crc32(np.sort(self.template.values).tobytes()):08x}")
        return ", ".join(words)


def run_trials(grid: Grid, conditions: Conditions, replicates: range, random_seed: int) -> pd.DataFrame:
    """Return a row for each setting, replicate and method. A run that fails has its error in its row."""
    grid.check_size(len(replicates))
    tables = list(itertools.product(replicates, grid.topologies, grid.n_samples, grid.zero_inflation))
    records = []
    with workers(1):
        _check_settings(grid, conditions, table_seed(random_seed, 1))
        for replicate, topology, n_samples, zeros in progress(tables, len(tables), "Simulated tables"):
            scenario = replace(
                conditions.scenario, topology=topology, n_samples=n_samples, zero_inflation=zeros
            )
            seed = table_seed(random_seed, replicate)
            setting = {**asdict(scenario), "replicate": replicate, "seed": seed}
            outcomes = _outcomes(scenario, conditions, grid.methods, seed)
            records += [{**setting, "method": m, **o} for m, o in zip(grid.methods, outcomes, strict=True)]
    return tidy(pd.DataFrame(records, columns=list(COLUMNS)).assign(conditions=conditions.describe()))


def table_seed(random_seed: int, replicate: int) -> int:
    """Return the seed with which `simulate` makes a replicate's table. Batches play no part in it."""
    return int(np.random.SeedSequence([random_seed, replicate]).generate_state(1)[0])


def _check_settings(grid: Grid, conditions: Conditions, seed: int) -> None:
    """Refuse settings that cannot be simulated, rather than fill the table with their error."""
    replace(conditions.scenario, n_samples=max(grid.n_samples)).check_size()
    for topology in grid.topologies:
        draw_study(replace(conditions.scenario, topology=topology, n_samples=1), seed, conditions.template)


def _outcomes(scenario: Scenario, conditions: Conditions, methods: list[str], seed: int) -> Iterator[dict]:
    try:
        study = draw_study(scenario, seed, conditions.template)
        prepared = prepare_study([table_of(study)], conditions.min_prevalence)
    except InputError as error:
        yield from [_failure(error)] * len(methods)
        return
    for method in methods:
        try:
            found = _every_pair(method, prepared, conditions.max_fdr, seed)
        except Exception as error:  # one degenerate table must not lose hours of other runs
            yield _failure(error)
        else:
            yield _score(study, prepared.tables[0], found)


def _every_pair(method: str, study: Study, max_fdr: float, seed: int) -> Edges:
    if method not in ("pearson", "spearman"):
        return MicroNet(method, max_fdr, random_seed=seed).estimate(study, SERIAL)
    found = MicroNet(method, 1).estimate(study, SERIAL)  # or else they would rank only the likely pairs
    return replace(found, selected=np.less_equal(found.q_value, cut_for(max_fdr)))  # type: ignore[arg-type]


def _score(study: Simulated, table: PreparedTable, found: Edges) -> dict:
    """Score over all simulated features, so that the edges of a filtered one count as missed."""
    ids = study.table.feature_ids
    rows = np.searchsorted(ids, table.feature_ids)
    found = replace(found, source=rows[found.source], target=rows[found.target])
    scores, curves = score_edges(study.truth, found, len(ids))
    rates = np.interp(ROC_RATES, *curves.roc())
    return asdict(scores) | dict(zip(ROC_COLUMNS, rates, strict=True))


def _failure(error: Exception) -> dict:
    return {"error": " ".join(f"{type(error).__name__}: {error}".split())}
