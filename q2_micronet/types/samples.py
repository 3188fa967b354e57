"""The `SampleData[NetworkProperties]` semantic type: a file of sample metadata."""

import pandas as pd
import rachis
from q2_types.sample_data import SampleData
from rachis.metadata import MetadataFileError
from rachis.plugin import Plugin, SemanticType, ValidationError, model

NetworkProperties = SemanticType("NetworkProperties", variant_of=SampleData.field["type"])
SampleProperties = SampleData[NetworkProperties]


class NetworkPropertiesFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        try:
            rachis.Metadata.load(str(self))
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
        rachis.Metadata(properties).save(str(file))
        return file

    @plugin.register_transformer
    def _as_metadata(file: NetworkPropertiesFormat) -> rachis.Metadata:
        return rachis.Metadata.load(str(file))

    @plugin.register_transformer
    def _read(file: NetworkPropertiesFormat) -> pd.DataFrame:
        return rachis.Metadata.load(str(file)).to_dataframe()
