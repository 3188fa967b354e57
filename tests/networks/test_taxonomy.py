import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
    add_taxonomy(graph, pd.Series({"a": "g__Blautia", "b": "g__Blautia", "NA": "Unassigned", "z": "g__X"}))
    assert labels(graph) == {"a": "Blautia (a)", "b": "Blautia (b)", "007": "007", "NA": "NA"}
    assert graph.nodes["a"].items() >= {"taxon": "g__Blautia", "genus": "Blautia"}.items()


@pytest.mark.parametrize(
    ("feature", "lineage", "label"),
    [
        ("4b5eeb300368260019c1fbc7a3c718fc", "g__Bacteroides", "Bacteroides (4b5eeb3)"),
        ("The quick brown fox jumps over the lazy dog", "g__Vulpes", "Vulpes (9e107d9)"),
        ("Blautia", "g__Blautia", "Blautia"),
        ("k__Bacteria|g__Alistipes|s__Alistipes_dispar", None, "Alistipes dispar"),
        ("k__Bacteria|g__Alistipes|s__Alistipes_dispar|t__SGB1", None, "Alistipes dispar (SGB1)"),
        ("k__Bacteria;f__Lachnospiraceae;g__Clostridium", None, "Clostridium (Lachnospiraceae)"),
        ("a|b", None, "a|b"),
    ],
)
def test_labels(feature, lineage, label):
    graph = nx.empty_graph([feature])
    add_taxonomy(graph, lineage and pd.Series({feature: lineage}))
    assert labels(graph) == {feature: label}


ENDS = ["", ";g__", ";__", ";g__A", ";g__A;s__", ";g__A;s__b", ";g__B;s__b"]
LINEAGES = st.sampled_from(["k__K;f__G;g__A", *(f"k__K;f__F{end}" for end in ENDS)])


@given(st.dictionaries(st.text("ab1_", min_size=1, max_size=40) | LINEAGES, LINEAGES, min_size=1))
def test_a_label_is_distinct_and_the_same_in_any_company(lineages):
    taxonomy = pd.Series({key: key if ";" in key else lineage for key, lineage in lineages.items()})
    whole = nx.empty_graph(lineages)
    add_taxonomy(whole, taxonomy)
    assert len(set(labels(whole).values())) == len(whole)
    for feature in lineages:
        alone = nx.empty_graph([feature])
        add_taxonomy(alone, taxonomy)
        assert labels(alone)[feature] == labels(whole)[feature]


def test_pr2_ranks_also_of_a_shortened_lineage():
    start = "Eukaryota;TSAR;Alveolata;Dinoflagellata;Dinophyceae;"
    taxonomy = {"a": start + "Peridiniales;Heterocapsaceae;Heterocapsa;Heterocapsa_rotundata;"}
    graph = nx.empty_graph("ab")
    add_taxonomy(graph, pd.Series(taxonomy | {"b": start + "Dinophyceae_X"}))
    assert graph.nodes["a"].items() >= {"supergroup": "TSAR", "genus": "Heterocapsa"}.items()
    assert graph.nodes["b"]["class"] == "Dinophyceae"
    assert labels(graph) == {"a": "Heterocapsa rotundata (a)", "b": "Dinophyceae (b)"}


def test_pr2_ranks_of_the_shared_file(shared):
    def read(name):
        return pd.read_csv(shared / "foreign" / "tables" / name, sep="\t", index_col=0)

    parsed = {feature: parse_lineage(lineage) for feature, lineage in read("pr2.taxonomy.tsv").Taxon.items()}
    assert parsed == read("pr2.expected-taxonomy.tsv").to_dict("index")


def test_a_new_taxonomy_replaces_the_old():
    graph = nx.empty_graph(["a"])
    add_taxonomy(graph, pd.Series({"a": "f__Old; g__Older"}))
    add_taxonomy(graph, pd.Series({"a": "f__New"}))
    assert graph.nodes["a"] == {"taxon": "f__New", "family": "New", "label": "New (a)"}


def test_an_id_in_two_tables_is_the_main_tables():
    graph = nx.Graph(main_table="16S")
    for table in ("16S", "ITS"):
        graph.add_node(f"{table}:otu1", table=table, original_id="otu1")
    add_taxonomy(graph, pd.Series({"otu1": "g__Blautia"}))
    assert labels(graph) == {"16S:otu1": "Blautia (16S:otu1)", "ITS:otu1": "ITS:otu1"}


def test_a_taxonomy_of_other_features_is_refused():
    with pytest.raises(InputError, match=r"none of the network's features.*'x'.*'a'"):
        add_taxonomy(nx.empty_graph(["a"]), pd.Series({"x": "g__Blautia"}))
