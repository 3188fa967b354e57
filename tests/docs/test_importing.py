import re
import shutil
import subprocess
from pathlib import Path

import biom
import pandas as pd
import pytest
import qiime2

from q2_micronet.networks.taxonomy import parse_lineage

PAGE = (Path(__file__).parents[2] / "docs/importing.md").read_text("utf-8")
GENUS = "k__Bacteria|g__Blautia"
CLADES = [
    (GENUS, "100.0\t100.0"),
    (f"{GENUS}|s__Blautia_obeum", "75.54321\t0.0"),
    (f"{GENUS}|s__Blautia_obeum|t__SGB4811", "75.54321\t0.0"),
    (f"{GENUS}|s__Blautia_luti", "24.45679\t100.0"),
]
ROWS = "".join(f"{clade}\t{shares}\n" for clade, shares in CLADES)
METAPHLAN = {
    2: f"ID\t01\t02\n#SampleID\tMetaphlan2_Analysis\tMetaphlan2_Analysis\n{ROWS}",
    3: "#mpa_v30\nclade_name\tNCBI_tax_id\t01\t02\n" + "".join(f"{c}\t2|57\t{s}\r\n" for c, s in CLADES),
    4: f"#mpa_vJan21\nclade_name\t01\t02\n{ROWS}",
}
FILES = {
    "table.tsv": "#OTU ID\t01\t02\n007\t1204\t88\nPrevotella\t0\t2310\n",
    "taxonomy.tsv": "Feature ID\tTaxon\n007\tk__Bacteria; g__Blautia\n",
    "merged.txt": METAPHLAN[4],
    "kraken-mpa.txt": f"#Classification\t01\t02\n{GENUS}\t99999999\t9\n{GENUS}|s__luti\t12345678\t3\n",
    "seqtab.csv": '"","TACG","TACT"\n"01",579,345\n"02",405,0\n',
    "taxa.csv": '"","Kingdom","Phylum","Class"\n"TACG","Bacteria",NA,"Bacilli"\n',
    "mothur.shared": "label\tGroup\tnumOtus\tOtu1\tOtu2\t\n0.03\t01\t2\t14\t38\t\n0.03\t02\t2\t12\t7\t\n",
    "mothur.cons.taxonomy": "OTU\tSize\tTaxonomy\nOtu1\t26\tBacteria(100);Bacillota(85);\n",
    "bracken.txt": (
        "name\ttaxonomy_id\ttaxonomy_lvl\t01_num\t01_frac\t02_num\t02_frac\nB. luti\t9\tS\t24\t1.0\t0\t0.0\n"
    ),
    "otu_table.txt": "# Constructed from biom file\n#OTU ID\t01\t02\ttaxonomy\n49\t12.0\t6.0\tk__Bacteria\n",
}


def frame(table):
    return pd.DataFrame(table.matrix_data.toarray(), table.ids("observation"), table.ids())


def first_sample(name):
    table = qiime2.Artifact.load(name).view(biom.Table) if name.endswith("qza") else biom.load_table(name)
    assert table.ids().tolist() == ["01", "02"]
    return frame(table)["01"].to_dict()


def lineages(name):
    return qiime2.Artifact.import_data("FeatureData[Taxonomy]", name).view(pd.Series).to_dict()


@pytest.fixture
def run_recipes(tmp_path, monkeypatch):
    """A function that runs the page's recipes on the files in `tmp_path`, up to their import."""
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def run():
        for kind, code in re.findall(r"^```(sh|python)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE):
            if kind == "python":
                exec(code, {})
            else:
                subprocess.run(["bash", "-ec", re.sub(r"(?m)^(biom|qiime) .*", "", code)], check=True)

    return run


@pytest.mark.usefixtures("run_recipes")
def test_each_kind_of_table_imports(run_page):
    run_page("docs/importing.md")
    assert first_sample("table.qza") == {"007": 1204, "Prevotella": 0}
    assert first_sample("species.qza") == {"Blautia_obeum": 0.7554321, "Blautia_luti": 0.2445679}
    assert first_sample("kraken.tsv") == {"luti": 12345678}
    assert first_sample("dada2.tsv") == {"TACG": 579, "TACT": 345}
    assert first_sample("mothur.tsv") == {"Otu1": 14, "Otu2": 38}
    assert first_sample("bracken.tsv") == {"B. luti": 24}
    assert first_sample("otu_table.txt") == {"49": 12}
    assert lineages("species-taxonomy.tsv")["Blautia_luti"] == "k__Bacteria; g__Blautia; s__Blautia_luti"
    assert parse_lineage(lineages("dada2-taxonomy.tsv")["TACG"]) == {
        "kingdom": "Bacteria",
        "class": "Bacilli",
    }
    assert lineages("mothur-taxonomy.tsv") == {"Otu1": "Bacteria(100);Bacillota(85);"}
    assert lineages("otu-taxonomy.tsv") == {"49": "k__Bacteria"}


@pytest.mark.parametrize("version", [2, 3])
def test_earlier_versions_of_metaphlan_give_the_same_table(run_recipes, version):
    Path("merged.txt").write_text(METAPHLAN[version])
    run_recipes()
    assert first_sample("species.tsv") == {"Blautia_obeum": 0.7554321, "Blautia_luti": 0.2445679}


@pytest.mark.parametrize(
    ("file", "given_as", "result"),
    [
        *((f"metaphlan{version}.txt", "merged.txt", "species.tsv") for version in METAPHLAN),
        ("kraken-mpa.txt", "kraken-mpa.txt", "kraken.tsv"),
        ("dada2-seqtab.csv", "seqtab.csv", "dada2.tsv"),
        ("mothur.shared", "mothur.shared", "mothur.tsv"),
        ("bracken.tsv", "bracken.txt", "bracken.tsv"),
        ("qiime1-taxonomy-column.txt", "otu_table.txt", "otu_table.txt"),
        ("pr2.table.tsv", "table.tsv", "table.tsv"),
    ],
)
def test_the_tables_that_the_tools_wrote_give_their_expected_reading(
    shared, run_recipes, file, given_as, result
):
    folder, stem = shared / "foreign/tables", file.partition(".")[0]
    shutil.copyfile(folder / file, given_as)
    shutil.copyfile(folder / "mothur.cons.taxonomy", "mothur.cons.taxonomy")
    run_recipes()
    expected = frame(biom.load_table(str(folder / f"{stem}.expected.tsv")))
    pd.testing.assert_frame_equal(frame(biom.load_table(result)), expected, check_like=True, rtol=1e-9)
    taxonomies = {"mothur": "mothur-taxonomy.tsv", "qiime1-taxonomy-column": "otu-taxonomy.tsv"}
    if stem in taxonomies:
        genera = pd.read_table(folder / f"{stem}.expected-taxonomy.tsv", dtype=str).set_index("Feature ID")
        found = {
            id_: parse_lineage(text).get("genus", "") for id_, text in lineages(taxonomies[stem]).items()
        }
        assert found == genera["genus"].fillna("").to_dict()
