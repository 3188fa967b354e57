import networkx as nx
import pandas as pd
import pytest

from q2_micronet.errors import InputError
from q2_micronet.networks.taxonomy import add_taxonomy, labels, parse_lineage


@pytest.mark.parametrize(
    ("lineage", "rank", "name"),
    [
        ("k__Bacteria; p__Firmicutes; f__Lachnospiraceae; g__; s__", "family", "Lachnospiraceae"),
        ("k__Bacteria; g__[Ruminococcus]; s__gnavus", "species", "[Ruminococcus] gnavus"),
        ("d__Bacteria; g__Blautia; s__uncultured_bacterium", "genus", "Blautia"),
        ("d__Bacteria; g__Blautia; s__gut_metagenome", "genus", "Blautia"),
        ("g__Faecalibacterium; s__Clostridiales_bacterium", "genus", "Faecalibacterium"),
        ("D_0__Bacteria;D_1__Firmicutes;D_2__Bacilli;Ambiguous_taxa", "class", "Bacilli"),
        ("d__Bacteria;p__Bacillota_A;s__Blautia_A sp900066165", "species", "Blautia_A sp900066165"),
        ("k__Bacteria|g__Alistipes|s__Alistipes_dispar", "species", "Alistipes_dispar"),
        ("k__Fungi;g__Candida;s__Candida_sp;sh__SH123.09FU", "genus", "Candida"),
        ('Root;Bacteria(100);"Bacteroidetes"(99);Bacteroidetes_unclassified(99);', "phylum", "Bacteroidetes"),
        ("Bacteria;Firmicutes;NA;__;unclassified", "phylum", "Firmicutes"),
    ],
)
def test_most_specific_known_rank(lineage, rank, name):
    assert list(parse_lineage(lineage).items())[-1] == (rank, name)


def test_namesakes_stay_apart_and_unknown_features_keep_their_id():
    graph = nx.empty_graph(["a", "b", "007", "NA"])
    nx.set_node_attributes(graph, {"a": 0.1, "b": 0.2}, "mean_abundance")
    add_taxonomy(graph, pd.Series({"a": "g__Blautia", "b": "g__Blautia", "NA": "Unassigned", "z": "g__X"}))
    assert labels(graph) == {"a": "Blautia #2", "b": "Blautia #1", "007": "007", "NA": "NA"}
    assert graph.nodes["a"].items() >= {"taxon": "g__Blautia", "genus": "Blautia"}.items()


def test_lineages_as_ids():
    graph = nx.empty_graph(
        ["k__Bacteria|g__Alistipes|s__Alistipes_dispar|t__SGB1", "Bacteria;Firmicutes;__", "a|b"]
    )
    add_taxonomy(graph)
    assert set(labels(graph).values()) == {"Alistipes dispar", "Firmicutes", "a|b"}


def test_a_new_taxonomy_replaces_the_old():
    graph = nx.empty_graph(["a"])
    add_taxonomy(graph, pd.Series({"a": "f__Old; g__Older"}))
    add_taxonomy(graph, pd.Series({"a": "f__New"}))
    assert graph.nodes["a"] == {"taxon": "f__New", "family": "New", "label": "New"}


def test_an_id_in_two_tables_is_the_main_tables():
    graph = nx.Graph(main_table="16S")
    for table in ("16S", "ITS"):
        graph.add_node(f"{table}:otu1", table=table, original_id="otu1")
    add_taxonomy(graph, pd.Series({"otu1": "g__Blautia"}))
    assert labels(graph) == {"16S:otu1": "Blautia", "ITS:otu1": "ITS:otu1"}


def test_a_taxonomy_of_other_features_is_refused():
    with pytest.raises(InputError, match=r"none of the network's features.*'x'.*'a'"):
        add_taxonomy(nx.empty_graph(["a"]), pd.Series({"x": "g__Blautia"}))
