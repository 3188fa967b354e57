import json

import numpy as np
import pandas as pd
import pytest
from rachis import Metadata

from q2_micronet import infer
from q2_micronet.core.pairs.cohorts import _pool
from q2_micronet.errors import InputError


@pytest.fixture
def run(sequence, as_table):
    """Taxa 0-1 to 8-9 are linked in every cohort, and 10-11 to 18-19 strongly in the first alone."""

    def run(sizes, change=lambda counts, cohort: None, linked=True, **options):
        rng, cohort = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
        hidden = rng.normal(size=(50, len(cohort)))
        hidden[1:10:2] += 0.6 * linked * hidden[:10:2]
        hidden[11:20:2] += 1.2 * linked * hidden[10:20:2] * (cohort == 0)
        counts = sequence(hidden + 0.7 * rng.normal(size=(50, len(sizes)))[:, cohort], rng, 50_000)
        change(counts, cohort)
        table = as_table(counts)
        frame = pd.DataFrame({"site": [f"c{c + 1}" for c in cohort]}, pd.Index(table.ids(), name="id"))
        graph = infer(table, metadata=Metadata(frame), **{"cohort_column": "site"} | options)
        number = {id_: j for j, id_ in enumerate(table.ids("observation"))}
        return graph, {(number[a], number[b]): edge for a, b, edge in graph.edges(data=True)}

    return run


COMMON, LOCAL = ({(j, j + 1) for j in range(start, start + 10, 2)} for start in (0, 10))


@pytest.mark.parametrize("edges", ["direct", "associated"])
@pytest.mark.parametrize("sizes", [(200, 100), (200, 60, 40, 30), (100, *[15] * 29)])
def test_an_edge_of_one_strong_cohort_is_not_reported(run, sizes, edges):
    found = set(run(sizes, edges=edges)[1])
    assert found >= COMMON
    assert len(found - COMMON) <= 1


def test_pooling_would_report_it(run):
    assert set(run((200, 100), cohort_column=None, covariates=["site"])[1]) >= LOCAL


@pytest.mark.parametrize("edges", ["direct", "associated"])
def test_cohorts_that_only_differ_make_no_edges(run, edges):
    assert not run((80, 60, 40, 20), linked=False, edges=edges)[1]


def test_a_cohort_says_nothing_of_a_taxon_that_it_lacks_and_a_tiny_one_is_named(run):
    def lose_a_taxon(counts, cohort):
        counts[0, cohort == 1] = 0

    graph, edges = run((150, 80, 100, 4), lose_a_taxon)

    assert [json.loads(graph.graph[name]) for name in ("cohorts", "cohort_samples", "small_cohorts")] == [
        ["c1", "c2", "c3"],
        [150, 80, 100],
        ["c4"],
    ]
    weights = np.array(edges[0, 1]["cohort_weights"].split(";"), dtype=float)
    np.testing.assert_allclose(weights, [0.51, np.nan, 0.51], atol=0.2)
    assert (edges[0, 1]["cohorts_agreeing"], edges[2, 3]["cohorts_agreeing"]) == (2, 3)
    assert edges[0, 1]["weight_low"] < 0.51 < edges[0, 1]["weight_high"]


def test_one_usable_cohort_is_refused(run):
    with pytest.raises(InputError, match=r"at least 2 cohorts.*c2 \(5\)"):
        run((100, 5))


def test_heterogeneity_is_that_of_dersimonian_and_laird():
    """By hand: Q = 8 on 2 degrees of freedom, so I² = 0.75 and the variance between cohorts is 0.03."""
    weights, precisions = np.array([0.1, 0.3, 0.5]), np.full(3, 100.0)
    sums = [3, precisions.sum(), precisions @ precisions, precisions @ weights, precisions @ weights**2]
    np.testing.assert_allclose(_pool(*sums), [0.3, 0.04 / 3, 0.75])
