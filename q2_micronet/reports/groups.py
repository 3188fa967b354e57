"""The page of `compare_groups`."""

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.core.study import Study
from q2_micronet.networks.comparison import Comparison, compare, pair_index
from q2_micronet.networks.summary import SUMMARIES
from q2_micronet.reports.comparison import by_network, edge_table, taxon_table, with_notes, write_side_by_side
from q2_micronet.resampling.groups import GroupTest
from q2_micronet.resampling.groups.arrangements import members_of
from q2_micronet.resampling.groups.matching import LEAST_PRESENT
from q2_micronet.resampling.groups.rewiring import Rewiring
from q2_micronet.resampling.groups.summaries import Summaries


def write_groups(
    output_dir: str,
    study: Study,
    networks: dict[str, nx.Graph],
    test: GroupTest,
    rewiring: Rewiring,
    summaries: Summaries,
    run: dict,
) -> None:
    """Write the groups' `networks` side by side, with their tests. `run` is from `describe_run`."""
    comparison, names, arrangements = compare(networks, None), list(networks), test.arrangements
    ids = study.joined()[0].feature_ids
    tested = ids[test.tested]
    taxon_tests = pd.DataFrame(vars(rewiring.taxa), tested)
    prevalence = pd.DataFrame(
        {name: dict(graph.nodes(data="prevalence")) for name, graph in networks.items()}
    )
    whole = {
        "evidence": rewiring.totals[0],
        "p_value": rewiring.p_value,
        "smallest_possible_p": arrangements.smallest_p(),
        "arrangements": len(arrangements.groups),
        "all_enumerated": arrangements.exhaustive,
    }
    tables = {
        "taxa": taxon_table(comparison).join(by_network("prevalence", prevalence).join(taxon_tests), on="id"),
        "edges": edge_table(comparison, _pair_tests(comparison, rewiring, tested)),
        "global": pd.DataFrame([whole]),
        "statistics": _statistics(summaries, names),
    }
    run = with_notes(run, networks)
    if not test.tested.all():
        reason = f"drawn but not tested, for want of {LEAST_PRESENT} samples that hold them in every group"
        run["left_out"] = [*run["left_out"], {"kind": "features", "reason": reason, "ids": ids[~test.tested]}]
    subjects = study.design.subjects
    members = members_of(arrangements.groups[0])
    facts = {
        "permuted": rewiring.totals[1:],
        "wholeSubjects": arrangements.whole_subjects,
        "splitSubjects": arrangements.split_subjects,
        "subjects": None if subjects is None else [len(np.unique(subjects[samples])) for samples in members],
    }
    data = {"run": run, "test": facts}
    write_side_by_side(output_dir, "compare/groups", "Groups compared", networks, comparison, tables, data)


def _pair_tests(comparison: Comparison, rewiring: Rewiring, ids: np.ndarray) -> pd.DataFrame:
    """Return the tests of the pairs that are an edge in some group or show a change, the clearest first."""
    edges = comparison.shape.index
    ends = [pd.Index(ids).get_indexer(edges.get_level_values(end)) for end in (0, 1)]
    linked = np.zeros((len(ids) + 1,) * 2, dtype=bool)  # the last row and column take the untested taxa
    linked[ends[0], ends[1]] = linked[ends[1], ends[0]] = True
    rows = np.flatnonzero(linked[rewiring.ends] | (rewiring.pairs.q_value < 1))
    index = pair_index(*(ids[end[rows]] for end in rewiring.ends))
    partial = pd.DataFrame(rewiring.partial[:, rows].T.astype(float), index, comparison.shape.columns)
    tests = by_network("partial_correlation", partial).assign(
        **{name: values[rows] for name, values in vars(rewiring.pairs).items()}
    )
    tests = tests.reindex(index.append(edges[np.minimum(*ends) < 0]))
    return tests.sort_values(["q_value", "evidence"], ascending=[True, False], kind="stable")


def _statistics(summaries: Summaries, names: list[str]) -> pd.DataFrame:
    columns = [
        pd.DataFrame({"statistic": SUMMARIES}),
        by_network("observed", pd.DataFrame(summaries.observed.T, columns=names)),
        by_network("expected", pd.DataFrame(summaries.expected.T, columns=names)),
        pd.DataFrame({"p_value": summaries.p_value, "q_value": summaries.q_value}),
    ]
    return pd.concat(columns, axis=1)
