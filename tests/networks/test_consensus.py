from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import comb

from q2_micronet import infer
from q2_micronet.networks.node_statistics import annotate


def modules(graph):
    return pd.Series(dict(graph.nodes(data="module"))).sort_index()


def adjusted_rand(one, other):
    table = pd.crosstab(np.asarray(one), np.asarray(other)).to_numpy()
    both, rows, columns = (comb(counts, 2).sum() for counts in (table, table.sum(0), table.sum(1)))
    chance = rows * columns / comb(len(one), 2)
    return (both - chance) / ((rows + columns) / 2 - chance)


@pytest.mark.parametrize("count", [6, 50])  # one block of nodes, and several
def test_planted_modules_are_found(count):
    graph = nx.planted_partition_graph(count, 20, 0.35, 0.03 / count, seed=0)
    nx.set_edge_attributes(graph, 0.8, "probability")
    annotate(graph)
    assert adjusted_rand(modules(graph), np.arange(len(graph)) // 20) > 0.95


def test_a_group_of_doubtful_pairs_is_a_module_and_one_such_pair_is_not():
    graph = nx.empty_graph(30)
    graph.add_edges_from([*combinations(range(6), 2), (10, 11)], probability=0.35, selected=False)
    annotate(graph)
    assert set(np.flatnonzero(modules(graph) == "1")) == set(range(6))
    assert modules(graph).nunique() == 25
    assert graph.nodes[10]["module_confidence"] == pytest.approx(0.65)


def test_confidence_is_low_between_two_modules_and_for_a_doubtful_hub():
    graph = nx.disjoint_union_all([nx.complete_graph(6)] * 2 + [nx.star_graph(12), nx.star_graph(7)])
    graph.add_edges_from([(40, 0), (40, 6)])
    nx.set_edge_attributes(graph, 0.99, "probability")
    graph.add_edges_from(graph.edges(25), probability=0.45)
    annotate(graph)
    nodes = graph.nodes
    assert nodes[40]["module"] in {nodes[0]["module"], nodes[6]["module"]}
    assert nodes[40]["module_confidence"] < 0.75 < nodes[1]["module_confidence"]
    assert nodes[12]["role"] == nodes[25]["role"] == "module hub"
    assert nodes[25]["role_confidence"] < 0.6 < 0.95 < nodes[12]["role_confidence"]


@pytest.mark.parametrize("size", [3, 6])
def test_taxa_that_move_almost_as_one_are_one_module(as_table, size):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(60, 33))
    hidden[:size] = 0.95**0.5 * rng.normal(size=33) + 0.05**0.5 * hidden[:size]
    found = modules(infer(as_table(rng.poisson(200 * np.exp(hidden)))))
    assert found.iloc[:size].nunique() == 1
    assert (found == found.iloc[0]).sum() <= size + 2


def test_two_seeds_agree_on_a_real_table(public_table):
    one, other = (modules(infer(public_table("baxter_crc.tsv"), random_seed=seed)) for seed in (0, 1))
    assert adjusted_rand(one, other) >= 0.85
    sizes = one.value_counts()
    assert sizes.max() < len(one) / 4 and (sizes == 1).sum() < len(one) / 5
