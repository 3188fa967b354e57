"""The page of `evaluate`."""

import math
from dataclasses import asdict

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.errors import InputError, name_some
from q2_micronet.reports.page import write_page
from q2_micronet.simulation.scoring import Ranking, edges_of, features_of, score_edges

_STEPS = 1000  # finer than a chart's pixels


def write_evaluation(
    output_dir: str, truth: nx.Graph, networks: dict[str, nx.Graph], ignore_unknown_features: bool
) -> None:
    """Score each of the labelled `networks` over one set of pairs, and write the page."""
    known = set(features_of(truth).values())
    features = {label: set(features_of(network).values()) for label, network in networks.items()}
    for label, own in features.items():
        if len(own & known) < 2:
            raise InputError(
                f"Network {label!r} shares no pair of features with the truth. It has "
                f"{name_some(sorted(own)) or 'none'}; the truth has {name_some(sorted(known)) or 'none'}."
            )
    everything = known if ignore_unknown_features else known.union(*features.values())
    rows = {feature: row for row, feature in enumerate(sorted(everything))}
    real = edges_of(truth, rows)

    records, points, entries = [], [], []
    for label, network in networks.items():
        found = edges_of(network, rows)
        scores, curves = score_edges(real, found, len(rows))
        records.append({"network": label, **asdict(scores), "scored_pairs": len(found.score)})
        points.append(_points(curves))
        mismatches = {"missing": sorted(known - features[label]), "unknown": sorted(features[label] - known)}
        entries.append({"curves": points[-1].to_dict("list"), **mismatches})

    table = pd.DataFrame(records)
    data = {
        "scores": table,
        "networks": entries,
        "features": len(rows),
        "pairs": math.comb(len(rows), 2),
        "ignoresUnknown": ignore_unknown_features,
    }
    curve_table = pd.concat(points, keys=list(networks), names=["network"]).reset_index(level=0)
    downloads = {"scores.tsv": table, "curves.tsv": curve_table}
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
