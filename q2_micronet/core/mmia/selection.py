"""From each candidate's odds to ranked edges with a false discovery rate."""

import numpy as np
from scipy.special import expit, logit

from q2_micronet.core import constants as const
from q2_micronet.core.edges import DEFAULT_FDR, Edges, cut_for
from q2_micronet.core.precision import Precision
from q2_micronet.core.relations import PairClasses


def select_edges(
    precision: Precision, relations: PairClasses, log_odds: np.ndarray, weight: np.ndarray, max_fdr: float
) -> Edges:
    """Merge the straight associations, the U-shaped ones and the copies into one list of pairs."""
    curves, p = precision.curves, len(precision.correlation)
    bent, copies = np.sort([curves.follower, curves.driver], axis=0).T, np.sort(precision.copies, axis=1)
    keys, place = np.unique(np.vstack([precision.candidates, bent, copies]) @ [p, 1], return_inverse=True)
    of_line, of_curve, of_copy = np.split(place, np.cumsum([len(weight), len(bent)]))
    score, line, curve = np.full(len(keys), -np.inf), np.zeros(len(keys)), np.zeros(len(keys))
    score[of_line], line[of_line] = log_odds, weight

    # Of a pair's two possible curves, the likelier is written last. A doubtful one leaves a line as it is.
    order = np.argsort(curves.log_odds)
    order = order[curves.log_odds[order] > np.minimum(score[of_curve[order]], 0)]
    curve[of_curve[order]] = curves.weight[order]
    np.maximum.at(
        score,
        of_curve,
        const.CALIBRATION[0] + curves.log_odds * np.where(curves.log_odds > 0, *const.CALIBRATION[1:3]),
    )
    line[of_copy] = precision.copy_correlations.clip(max=0.9999)
    score[of_copy] = max(score.max(initial=0), logit(1 - 1e-15))

    shared = np.minimum(line**2 + curve**2 * (1 - line**2), 1 - 1e-6)
    turns = curve**2 * (1 - line**2) > line**2
    # Copies are no findings, and so must not buy room for doubtful edges.
    is_copy, q_value = np.isin(np.arange(len(keys)), of_copy), np.zeros(len(keys))
    q_value[~is_copy] = q_values(score[~is_copy], relations.families(*np.divmod(keys[~is_copy], p)))
    return Edges(
        *np.divmod(keys, p),
        weight=np.where(turns, np.sign(curve) * np.sqrt(shared), line),
        score=score,
        selected=q_value <= cut_for(max_fdr),
        q_value=q_value,
        probability=expit(score),
        mutual_information=-0.5 * np.log1p(-shared),
        non_monotonic=turns,
        attributes={
            "linear_weight": np.where(curve != 0, line, np.nan),
            "curved_weight": np.where(curve != 0, curve, np.nan),
            "within": np.where(is_copy, "genome", ""),
        },
    )


def q_values(log_odds: np.ndarray, families: np.ndarray) -> np.ndarray:
    """Return, for each edge, the expected false share of the edges of its family that are as probable.

    Sure edges must not buy room for one that is more likely false than true: it fails the default cut.
    """
    order, rates = np.lexsort([-log_odds, families]), np.empty(len(log_odds))
    for family in np.split(order, np.flatnonzero(np.diff(families[order])) + 1):
        against = -log_odds[family]
        means = np.cumsum(expit(against)) / np.arange(1, len(against) + 1)
        rates[family] = means[np.searchsorted(against, against, side="right") - 1]
    return np.maximum(rates, 2 * DEFAULT_FDR * expit(-log_odds))
