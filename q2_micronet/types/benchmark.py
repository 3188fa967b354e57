"""The `MicronetBenchmark` semantic type: a benchmark's results, as one table."""

import pandas as pd
import rachis
from rachis.plugin import Plugin, SemanticType, ValidationError, model

from q2_micronet.simulation.results import read_trials, tidy

MicronetBenchmark = SemanticType("MicronetBenchmark")


class MicronetBenchmarkFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        try:
            read_trials(str(self))
        except ValueError as error:
            raise ValidationError(str(error)) from error


MicronetBenchmarkDirectoryFormat = model.SingleFileDirectoryFormat(
    "MicronetBenchmarkDirectoryFormat", "trials.tsv", MicronetBenchmarkFormat
)


def register(plugin: Plugin) -> None:
    plugin.register_formats(MicronetBenchmarkFormat, MicronetBenchmarkDirectoryFormat)
    plugin.register_semantic_types(MicronetBenchmark)
    plugin.register_artifact_class(
        MicronetBenchmark,
        MicronetBenchmarkDirectoryFormat,
        description="The scores of network methods on simulated tables, one row a run.",
    )

    @plugin.register_transformer
    def _write(trials: pd.DataFrame) -> MicronetBenchmarkFormat:
        file = MicronetBenchmarkFormat()
        tidy(trials).to_csv(str(file), sep="\t")
        return file

    @plugin.register_transformer
    def _read(file: MicronetBenchmarkFormat) -> pd.DataFrame:
        return read_trials(str(file))

    @plugin.register_transformer
    def _as_metadata(file: MicronetBenchmarkFormat) -> rachis.Metadata:
        trials = read_trials(str(file))
        return rachis.Metadata(trials.mask(trials == ""))
