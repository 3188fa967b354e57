"""The page of `compare_groups`."""

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.networks.comparison import Comparison, pair_index
from q2_micronet.reports.comparison import by_network, edge_table, taxon_table, write_side_by_side
from q2_micronet.resampling.groups.labels import Groups
from q2_micronet.resampling.groups.matching import LEAST_PRESENT
from q2_micronet.resampling.groups.rewiring import Rewiring

# A pair that is no edge in any group is listed if its q-value is under this.
_LISTED = 0.5


def write_groups(
    output_dir: str,
    ids: np.ndarray,
    groups: Groups,
    networks: dict[str, nx.Graph],
    comparison: Comparison,
    test: Rewiring,
    run: dict,
) -> None:
    """Write the groups' `networks` side by side, with their tests. `run` is from `describe_run`."""
    tested = ids[test.tested]
    taxon_tests = pd.DataFrame(vars(test.taxa), tested)
    numbers = np.arange(1, len(test.members) + 1) @ test.members
    taxon_tests.insert(0, "module", pd.Series(numbers, tested, "Int64").where(numbers > 0))
    prevalence = pd.DataFrame(
        {name: dict(graph.nodes(data="prevalence")) for name, graph in networks.items()}
    )
    whole = {
        "evidence": test.totals[0].round(3),
        "p_value": test.p_value,
        "monte_carlo_error": test.monte_carlo_error(),
        "smallest_possible_p": test.smallest_p,
        "arrangements": len(test.totals),
        "all_enumerated": test.exhaustive,
        "test": "groups" if groups.trend is None else "trend",
    }
    tables = {
        "taxa": taxon_table(comparison).join(by_network("prevalence", prevalence).join(taxon_tests), on="id"),
        "edges": edge_table(comparison, _pair_tests(comparison, test, tested, run)),
        "global": pd.DataFrame([whole]),
        "modules": _modules(comparison, test, tested, run["significance"]),
        "statistics": by_network("observed", comparison.summary.set_index("network").T.iloc[2:])
        .rename_axis(index="statistic", columns=None)
        .reset_index(),
    }
    if not test.tested.all():
        reason = f"drawn but not tested: no two groups have them, varying, in {LEAST_PRESENT} samples"
        run["left_out"] = [*run["left_out"], {"kind": "features", "reason": reason, "ids": ids[~test.tested]}]
    repeated = test.subjects.max() + 1 < len(test.subjects)
    facts = {
        "permuted": test.totals[1:],
        "wholeSubjects": np.count_nonzero(test.decks == 0),
        "splitSubjects": test.decks.max(),
        "subjects": [len(np.unique(test.subjects[own])) for own in groups.members()] if repeated else None,
        "foundSubjects": test.found_subjects,
        "foundBatches": test.found_batches,
    }
    data = {"run": run, "test": facts}
    write_side_by_side(output_dir, "compare/groups", "Groups compared", networks, comparison, tables, data)


def _modules(comparison: Comparison, test: Rewiring, ids: np.ndarray, significance: float) -> pd.DataFrame:
    """Return a row a module, the clearest change first."""
    members = [ids[own] for own in test.members]
    cohesion = pd.DataFrame(test.cohesion.T.astype(float).round(4), columns=comparison.shape.columns)
    change = np.where(test.modules.q_value <= significance, test.change, "none")
    columns = {
        "module": np.arange(1, len(members) + 1),
        "features": [";".join(own) for own in members],
        "labels": ["; ".join(comparison.nodes["label"][own]) for own in members],
        "size": test.members.sum(axis=1),
        **by_network("cohesion", cohesion),
        "change": change,
        "partner": pd.Series(test.partner + 1, dtype="Int64").where(change == "ties"),
        **vars(test.modules),
    }
    return pd.DataFrame(columns).sort_values("evidence", ascending=False, kind="stable")


def _pair_tests(comparison: Comparison, test: Rewiring, ids: np.ndarray, run: dict) -> pd.DataFrame:
    """Return the tests of the pairs that are an edge in some group or show a change, the clearest first."""
    edges = comparison.shape.index
    ends = [pd.Index(ids).get_indexer(edges.get_level_values(end)) for end in (0, 1)]
    linked = np.zeros((len(ids) + 1,) * 2, dtype=bool)  # the last row and column take the untested taxa
    linked[ends[0], ends[1]] = linked[ends[1], ends[0]] = True
    rows = np.flatnonzero(linked[test.ends] | (test.pairs.q_value <= max(_LISTED, run["significance"])))
    index = pair_index(*(ids[end[rows]] for end in test.ends))
    tested = pd.DataFrame(
        test.correlations[:, rows].T.astype(float).round(4), index, comparison.shape.columns
    )
    tests = by_network("partial_correlation" if run["edges"] == "direct" else "correlation", tested).assign(
        **{name: values[rows] for name, values in vars(test.pairs).items()}
    )
    tests = tests.reindex(index.append(edges[np.minimum(*ends) < 0]))
    return tests.sort_values(["q_value", "evidence"], ascending=[True, False], kind="stable")
