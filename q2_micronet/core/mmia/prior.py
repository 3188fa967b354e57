"""The odds of each edge before its neighbors are considered."""

from typing import NamedTuple

import numpy as np
from scipy.special import erf, erfinv

from q2_micronet.core import constants as const
from q2_micronet.core.mmia.neighborhoods import Search
from q2_micronet.core.precision.errors import Errors
from q2_micronet.core.regression import effect_to_noise
from q2_micronet.core.relations import PairClasses
from q2_micronet.core.runtime import Workers
from q2_micronet.core.tails import tail_odds


class EdgePrior(NamedTuple):
    """Edges of each kind are present at a rate of their own, which is learned: there is no penalty to set."""

    kinds: np.ndarray  # (edges,), twice the class of `PairClasses`, and 1 more for a positive correlation
    chances: np.ndarray  # (kinds,), the pairs of each kind, plus some imagined absent ones
    factors: np.ndarray  # (edges,), on the odds: below 1 where chance gives such a correlation too easily


def edge_prior(search: Search, errors: Errors, relations: PairClasses, pool: Workers) -> EdgePrior:
    """Return the prior over the candidates.

    The other pairs are not searched, but a small study cannot show them to be absent either. Each
    counts as absent only as far as the mean Bayes factor of so weak a correlation falls short of 1.
    """
    p, marginal = len(search.correlation), search.marginal()
    earlier = relations.prior_signs(search.pairs)
    classes = np.where(earlier == 0, relations.classes(*search.pairs.T), relations.count - 1)
    # In the prior network's class, "positive" is the sign that it had there.
    kinds = 2 * classes + (marginal * np.where(earlier == 0, 1, earlier) > 0)
    totals = relations.totals(pool)
    searched = np.minimum(np.bincount(classes, minlength=relations.count) / np.maximum(totals, 1), 1)
    scale = 1 + const.MOMENT_SCALE * effect_to_noise(errors.samples)
    weak = erfinv(np.minimum(1 - searched, 1 - 1e-9)) / np.sqrt(scale)
    undecided = totals * (erf(weak) - 2 / np.sqrt(np.pi) * (1 - 1 / scale) * weak * np.exp(-(weak**2)))
    imagined = np.minimum(const.IMAGINED_ABSENCES * p, totals / 4) + 4
    chances = np.repeat((totals - undecided) / 2 + imagined, 2)
    chances = np.maximum(chances, np.bincount(kinds, minlength=len(chances)) + 1)

    factors = tail_odds(marginal, errors.skew[search.pairs].prod(axis=1), search.samples)
    return EdgePrior(kinds.astype(np.int64), chances, factors * ~relations.exclusive(*search.pairs.T))
