"""The semantic types beside `Network`: samples' properties, a benchmark's results, and a pipeline's batch."""

import json

import numpy as np
import pandas as pd
from q2_types.sample_data import SampleData
from rachis import Metadata
from rachis.metadata import MetadataFileError
from rachis.plugin import Plugin, SemanticType, ValidationError, model

from q2_micronet.simulation.results import read_trials, tidy
from q2_micronet.types.formats import MicronetArraysFormat, as_validation_error

NetworkProperties = SemanticType("NetworkProperties", variant_of=SampleData.field["type"])
SampleProperties = SampleData[NetworkProperties]
MicronetBenchmark = SemanticType("MicronetBenchmark")
MicronetBatch = SemanticType("MicronetBatch")


class NetworkPropertiesFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        with as_validation_error(MetadataFileError):
            Metadata.load(str(self))


class MicronetBenchmarkFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        with as_validation_error(ValueError):
            read_trials(str(self))


class MicronetRunFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        try:
            json.loads(self.path.read_bytes())["range"]
        except (ValueError, LookupError, TypeError) as error:
            raise ValidationError("This does not say which batch it is.") from error


class MicronetBatchDirectoryFormat(model.DirectoryFormat):
    run = model.File("run.json", format=MicronetRunFormat)
    arrays = model.File("arrays.npz", format=MicronetArraysFormat)


NetworkPropertiesDirectoryFormat = model.SingleFileDirectoryFormat(
    "NetworkPropertiesDirectoryFormat", "sample-properties.tsv", NetworkPropertiesFormat
)
MicronetBenchmarkDirectoryFormat = model.SingleFileDirectoryFormat(
    "MicronetBenchmarkDirectoryFormat", "trials.tsv", MicronetBenchmarkFormat
)
_CLASSES = (
    (SampleProperties, NetworkPropertiesDirectoryFormat, "What a network says of each sample."),
    (
        MicronetBenchmark,
        MicronetBenchmarkDirectoryFormat,
        "Scores on simulated tables, one row a run.",
    ),
    (MicronetBatch, MicronetBatchDirectoryFormat, "Some of the permutations or splits of a study."),
)


def register(plugin: Plugin) -> None:
    plugin.register_semantic_types(NetworkProperties, MicronetBenchmark, MicronetBatch)
    plugin.register_formats(NetworkPropertiesFormat, MicronetBenchmarkFormat, MicronetRunFormat)
    for kind, folder, description in _CLASSES:
        plugin.register_formats(folder)
        plugin.register_artifact_class(kind, folder, description)

    @plugin.register_transformer
    def _write_properties(properties: pd.DataFrame) -> NetworkPropertiesFormat:
        file = NetworkPropertiesFormat()
        Metadata(properties).save(str(file))
        return file

    @plugin.register_transformer
    def _properties_as_metadata(file: NetworkPropertiesFormat) -> Metadata:
        return Metadata.load(str(file))

    @plugin.register_transformer
    def _read_properties(file: NetworkPropertiesFormat) -> pd.DataFrame:
        return Metadata.load(str(file)).to_dataframe()

    @plugin.register_transformer
    def _write_trials(trials: pd.DataFrame) -> MicronetBenchmarkFormat:
        file = MicronetBenchmarkFormat()
        tidy(trials).to_csv(str(file), sep="\t")
        return file

    @plugin.register_transformer
    def _trials_as_metadata(file: MicronetBenchmarkFormat) -> Metadata:
        trials = read_trials(str(file))
        return Metadata(trials.mask(trials == ""))

    @plugin.register_transformer
    def _read_trials(file: MicronetBenchmarkFormat) -> pd.DataFrame:
        return read_trials(str(file))

    @plugin.register_transformer
    def _write_batch(batch: dict) -> MicronetBatchDirectoryFormat:
        folder = MicronetBatchDirectoryFormat()
        (folder.path / "run.json").write_text(json.dumps(batch["run"]))
        np.savez(folder.path / "arrays.npz", **batch["arrays"])
        return folder

    @plugin.register_transformer
    def _read_batch(folder: MicronetBatchDirectoryFormat) -> dict:
        with np.load(str(folder.path / "arrays.npz")) as arrays:
            return {"run": json.loads((folder.path / "run.json").read_bytes()), "arrays": dict(arrays)}
