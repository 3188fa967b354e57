import qiime2


def test_the_commands_run(run_page, shared, public_table, tmp_path):
    table = qiime2.Artifact.import_data("FeatureTable[Frequency]", public_table("baxter_crc.tsv"))
    table.save(str(tmp_path / "table.qza"))
    run_page("docs/modules.md", {"metadata.tsv": shared / "data" / "baxter_crc.metadata.tsv"})
    properties = qiime2.Artifact.load(str(tmp_path / "samples.qza")).view(qiime2.Metadata)
    assert properties.id_count == 490 and "module_1" in properties.columns
