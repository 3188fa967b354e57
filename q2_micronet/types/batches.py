"""The `MicronetBatch` semantic type: what one step of `compare_groups` or `stability` hands to the last."""

import json

import numpy as np
from rachis.plugin import Plugin, SemanticType, ValidationError, model

from q2_micronet.types.formats import MicronetArraysFormat

MicronetBatch = SemanticType("MicronetBatch")


class MicronetRunFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        try:
            json.loads(self.path.read_bytes())["range"]
        except (ValueError, LookupError, TypeError) as error:
            raise ValidationError("This does not say which batch it is.") from error


class MicronetBatchDirectoryFormat(model.DirectoryFormat):
    run = model.File("run.json", format=MicronetRunFormat)
    arrays = model.File("arrays.npz", format=MicronetArraysFormat)


def register(plugin: Plugin) -> None:
    plugin.register_formats(MicronetRunFormat, MicronetBatchDirectoryFormat)
    plugin.register_semantic_types(MicronetBatch)
    plugin.register_artifact_class(
        MicronetBatch,
        MicronetBatchDirectoryFormat,
        description="Some of the permutations or splits of a study.",
    )

    @plugin.register_transformer
    def _write(batch: dict) -> MicronetBatchDirectoryFormat:
        folder = MicronetBatchDirectoryFormat()
        (folder.path / "run.json").write_text(json.dumps(batch["run"]))
        np.savez(folder.path / "arrays.npz", **batch["arrays"])
        return folder

    @plugin.register_transformer
    def _read(folder: MicronetBatchDirectoryFormat) -> dict:
        with np.load(str(folder.path / "arrays.npz")) as arrays:
            return {"run": json.loads((folder.path / "run.json").read_bytes()), "arrays": dict(arrays)}
