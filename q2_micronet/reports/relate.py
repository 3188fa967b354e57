"""The page of `relate`."""

from base64 import b64encode

import numpy as np
import pandas as pd

from q2_micronet.reports.page import write_page
from q2_micronet.traits.relations import Relations

_MOST_POINTS = 2_000  # in one plot
_MOST_VALUES = 4_000_000  # in all plots
_MOST_LISTED = 5_000
_SCORE_STEP, _EFFECT_STEP = 0.05, 0.01


def write_relations(output_dir: str, relations: Relations, covariates: list[str], max_fdr: float) -> None:
    values, variables, cells = relations.values, relations.variables, relations.cells
    most = min(_MOST_POINTS, _MOST_VALUES // (len(relations.outcomes) + values.shape[1]))
    shown = np.sort(np.random.default_rng(0).permutation(len(values))[:most])
    measured = variables["kind"] == "measurement"
    files = {"taxon": "taxa.tsv", "module": "effects.tsv"}
    data = {
        "variables": variables,
        "outcomes": relations.outcomes,
        "members": relations.members,
        "listed": {kind: relations.strongest(kind, _MOST_LISTED).to_dict("list") for kind in files},
        "effects": _packed(cells["effect"], _EFFECT_STEP),
        "marks": _packed(cells["shortlist"] + np.int8(1) * (cells["q_value"] <= max_fdr), 1),
        "sampleCount": len(values),
        "samples": values.index[shown],
        "scores": _packed(relations.scores[shown].T, _SCORE_STEP),
        "measured": _packed(values[variables["column"][measured]].to_numpy(float)[shown].T, _SCORE_STEP),
        "columns": list(values[variables["column"][~measured].unique()].iloc[shown].items()),
        "covariates": covariates,
        "cut": max_fdr,
        "notes": relations.notes,
        "warnings": relations.warnings,
    }
    modules = relations.outcomes.query("kind == 'module'")["id"]
    scores = pd.DataFrame(relations.scores[:, : len(modules)].round(4), values.index, modules)
    downloads = {name: relations.strongest(kind) for kind, name in files.items()}
    downloads |= {
        "modules.tsv": relations.members,
        "scores.tsv": scores.rename_axis("sample-id").reset_index(),
    }
    write_page(output_dir, "relate", "Taxa, modules and what goes with them", data, downloads)


def _packed(matrix: np.ndarray, step: float) -> dict:
    """Return a matrix as one byte a cell, since it may have millions. -128 is a missing value."""
    steps = np.nan_to_num(np.rint(matrix / np.float32(step)).clip(-127, 127), nan=-128).astype(np.int8)
    return {"bytes": b64encode(steps.tobytes()).decode(), "width": matrix.shape[1], "step": step}
