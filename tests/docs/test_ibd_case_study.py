import pandas as pd
import qiime2


def test_commands_work_and_give_what_the_page_reports(run_page, shared):
    # The downloads are stood in for by the same study already summed to genera, one species to each.
    data = shared / "data"
    genera = pd.read_csv(data / "hmp2_ibd_genus.proportions.tsv", sep="\t", index_col=0)
    genera.T.add_suffix(" sp").to_csv("HMP2_taxonomy.tsv", sep="\t")
    links = {path.name: path for path in (data / "published").glob("Table_S*.csv")}
    run_page("docs/ibd-case-study.md", links | {"HMP2_metadata.tsv": data / "hmp2_ibd_genus.metadata.tsv"})
    run_page("docs/compare.md")

    def table(page, name):
        qiime2.Visualization.load(f"{page}.qzv").export_data(page)
        return pd.read_csv(f"{page}/{name}.tsv", sep="\t")

    assert table("ibd", "networks")[["samples", "taxa"]].values.tolist() == [[1168, 38], [426, 38]]
    assert table("ibd", "global")["p_value"][0] > 0.005  # weak evidence at most
    assert 0.25 < table("stability", "splits")["jaccard"].median() < 0.6
    assert table("published", "overlap")[["shared_edges", "closeness_u"]].values.tolist() == [[16, 3739]]
