"""The `SampleData[NetworkProperties]` semantic type: a file of sample metadata."""

import pandas as pd
import qiime2
from q2_types.sample_data import SampleData
from qiime2.metadata import MetadataFileError
from qiime2.plugin import Plugin, SemanticType, ValidationError, model

NetworkProperties = SemanticType("NetworkProperties", variant_of=SampleData.field["type"])
SampleProperties = SampleData[NetworkProperties]


class NetworkPropertiesFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        try:
            qiime2.Metadata.load(str(self))
        except MetadataFileError as error:
            raise ValidationError(str(error)) from error


NetworkPropertiesDirectoryFormat = model.SingleFileDirectoryFormat(
    "NetworkPropertiesDirectoryFormat", "sample-properties.tsv", NetworkPropertiesFormat
)


def register(plugin: Plugin) -> None:
    plugin.register_formats(NetworkPropertiesFormat, NetworkPropertiesDirectoryFormat)
    plugin.register_semantic_types(NetworkProperties)
    plugin.register_artifact_class(
        SampleProperties,
        NetworkPropertiesDirectoryFormat,
        description="What a network says of each sample: its subnetwork, cohesion and module scores.",
    )

    @plugin.register_transformer
    def _write(properties: pd.DataFrame) -> NetworkPropertiesFormat:
        file = NetworkPropertiesFormat()
        qiime2.Metadata(properties).save(str(file))
        return file

    @plugin.register_transformer
    def _as_metadata(file: NetworkPropertiesFormat) -> qiime2.Metadata:
        return qiime2.Metadata.load(str(file))

    @plugin.register_transformer
    def _read(file: NetworkPropertiesFormat) -> pd.DataFrame:
        return qiime2.Metadata.load(str(file)).to_dataframe()
