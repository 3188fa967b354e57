import biom
import networkx as nx
import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.traits.observations import observe


@given(st.permutations(range(4)), st.permutations(range(3)))
def test_values_are_matched_by_id_and_are_shares_of_the_whole_sample(features, samples):
    counts = pd.DataFrame(
        [[1, 2, 9], [3, 0, 9], [4, 8, 9], [2, 0, 9]], list("abcz"), ["s1", "s2", "left out"]
    )
    counts = counts.iloc[features, samples]
    graph = nx.Graph([("a", "b"), ("b", "diet=vegan")], samples='["s1", "s2"]')
    graph.nodes["diet=vegan"]["kind"] = "variable"
    table = biom.Table(counts.to_numpy(), counts.index, counts.columns)
    observed = observe(graph, table, pd.DataFrame({"diet": ["vegan"], "age": [3]}, ["s2"]))
    assert observed.shares.to_dict("list") == {"a": [0.1, 0.2], "b": [0.3, 0]}
    assert observed.measured.replace(np.nan, "").to_dict("list") == {"diet=vegan": ["", "vegan"]}
