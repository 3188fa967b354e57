"""The page of `relate`."""

from q2_micronet.reports.page import write_page
from q2_micronet.traits.relate import Relations

_MOST_POINTS = 2_000  # in one plot
_MOST_VALUES = 500_000  # in all plots


def write_relations(output_dir: str, relations: Relations, covariates: list[str], max_fdr: float) -> None:
    scores, columns = relations.scores, relations.columns
    most = min(_MOST_POINTS, _MOST_VALUES // (scores.shape[1] + columns.shape[1]))
    shown = scores.sample(min(most, len(scores)), random_state=0).sort_index()
    data = {
        "effects": relations.effects,
        "members": relations.members,
        "sampleCount": len(scores),
        "samples": shown.index,
        "scores": list(shown.round(3).items()),
        "columns": list(columns.loc[shown.index].items()),
        "covariates": covariates,
        "cut": max_fdr,
        "notes": relations.notes,
        "warnings": relations.warnings,
    }
    downloads = {
        "effects.tsv": relations.effects,
        "modules.tsv": relations.members,
        "scores.tsv": scores.round(4).rename_axis("sample-id").reset_index(),
    }
    write_page(output_dir, "relate", "Modules and variables", data, downloads)
