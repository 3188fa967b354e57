"""Says of each associated pair whether it is direct, indirect or undetermined."""

import numpy as np
from scipy.special import logit

from q2_micronet.core import constants as const
from q2_micronet.core.edges import Edges
from q2_micronet.core.pairs.mediators import find_mediators
from q2_micronet.core.runtime import Workers


def with_links(
    associated: Edges,
    direct: Edges,
    correlation: np.ndarray,
    loadings: np.ndarray,
    samples: float,
    feature_ids: np.ndarray,
    pool: Workers,
) -> Edges:
    """Return the `associated` pairs with `link` and `via`, and the U shapes that no correlation shows."""
    p = len(correlation)
    bent = direct.take(direct.selected & direct.non_monotonic)
    keys = direct.keys(p)
    straight = associated.take(~np.isin(associated.keys(p), bent.keys(p)))
    at = np.minimum(np.searchsorted(keys, straight.keys(p)), len(keys) - 1)
    searched = keys[at] == straight.keys(p)
    log_odds = np.where(searched, direct.score[at], -np.inf)

    mediator, doubted = np.full(len(at), -1), log_odds < logit(const.UNLIKELY_DIRECT)
    pairs = np.column_stack([straight.source, straight.target])[doubted]
    mediator[doubted] = find_mediators(pairs, correlation, loadings, samples, pool)
    names = np.array([*feature_ids, *(f"factor {k + 1}" for k in range(loadings.shape[1])), ""], dtype=object)
    link = np.where(
        direct.selected[at] & (log_odds > 0), "direct", np.where(mediator >= 0, "indirect", "undetermined")
    )

    def joined(name: str) -> np.ndarray:
        return np.append(getattr(straight, name), getattr(bent, name))

    arrays = ("source", "target", "weight", "selected", "q_value", "probability", "mutual_information")
    return Edges(
        **{name: joined(name) for name in arrays},  # type: ignore[arg-type]
        # Log odds, less those of a pair picked at random, are on the scale of minus a log p-value.
        score=np.append(straight.score, bent.score + 2 * np.log(p)),
        non_monotonic=np.arange(len(at) + len(bent.weight)) >= len(at),
        attributes={
            "link": np.append(link, ["direct"] * len(bent.weight)),
            "via": names[np.append(mediator, np.full(len(bent.weight), -1))],
            "within": np.append(
                np.where(searched, direct.attributes["within"][at], ""), bent.attributes["within"]
            ),
        },
    )
