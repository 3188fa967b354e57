"""The page of `evaluate`."""

import numpy as np
import pandas as pd

from q2_micronet.reports.page import write_page
from q2_micronet.simulation.scoring import Ranking

_STEPS = 1000  # finer than a chart's pixels


def write_evaluation(
    output_dir: str,
    scores: dict[str, dict],
    rankings: list[Ranking],
    mismatches: list[dict[str, list[str]]],
    facts: dict,
) -> None:
    """Write the page of the labelled networks' `scores`. Each has a ranking, and its unmatched features."""
    table = pd.DataFrame([{"network": label, **own} for label, own in scores.items()])
    points = [_points(ranking) for ranking in rankings]
    entries = [{"curves": own.to_dict("list"), **rest} for own, rest in zip(points, mismatches, strict=True)]
    curves = pd.concat(points, keys=list(scores), names=["network"]).reset_index(level=0)
    data = {"scores": table, "networks": entries, **facts}
    downloads = {"scores.tsv": table, "curves.tsv": curves}
    write_page(output_dir, "evaluate", "Networks against the truth", data, downloads)


def _points(curves: Ranking) -> pd.DataFrame:
    """Thin the curves to the points on either side of each visible move."""
    points = pd.DataFrame(
        {name: getattr(curves, name) for name in ("false_positive_rate", "recall", "precision")}
    )
    if len(points) <= _STEPS:
        return points
    cells = np.floor(points[["false_positive_rate", "recall"]].fillna(0).to_numpy() * _STEPS)
    moves = np.diff(cells, axis=0).any(axis=1)
    return points[np.append(True, moves) | np.append(moves, True)]
