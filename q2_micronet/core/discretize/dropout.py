"""Decides what each taxon's zeros mean: low abundance, a dropout, or something between.

One taxon's counts cannot tell the two apart, but its relations to the others can. Zeros that mean
"low" follow its partners as its counts do; dropouts do not.
"""

import math

import numpy as np
from scipy.special import softmax

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.composition import Composition
from q2_micronet.core.discretize.scores import Readings, blend
from q2_micronet.core.discretize.tails import skewness, tail_factor
from q2_micronet.core.regression import effect_to_noise
from q2_micronet.core.runtime import Workers, blocks, kernel

# The readings tried, from 0 (every zero is low) to 1 (zeros that depth does not explain are dropouts).
_SHARES = np.linspace(0, 1, 5)
# What the table's own mix of readings starts from: a few imagined taxa, most without dropouts.
_PRIOR_TAXA = 4 * softmax(-3 * _SHARES)
_ROUNDS = 2
_MOST_SAMPLES = 2_000


def fit_shares(scores: Readings, composition: Composition, n_effective: float, pool: Workers) -> np.ndarray:
    """Return each feature's posterior mean share."""
    stride = -(-scores.values.shape[2] // _MOST_SAMPLES)
    readings = np.ascontiguousarray(scores.values[:, :, ::stride])
    _, p, n = readings.shape
    tasks = blocks(p, 256)

    def moments(rows: slice) -> np.ndarray:
        mixes = (blend(readings[:, rows], np.array([share])) for share in _SHARES)
        return np.array([_spread_and_skew(mix) for mix in mixes])

    spreads, skews = np.concatenate(pool.map(moments, tasks), axis=2).transpose(1, 2, 0).copy()

    def evidence(shares: np.ndarray) -> np.ndarray:
        partners = blend(readings, shares)
        spread, skew = _spread_and_skew(partners)
        partners /= spread[:, None]
        directions = scores.directions(composition, shares, spread)
        partners = directions.remove_from(partners)

        def of_block(rows: slice) -> np.ndarray:
            low, dropped = (reading[rows] @ partners.T / n for reading in readings)
            own = (spreads[rows], skews[rows], directions.induced(rows))
            return _evidence(
                low,
                dropped,
                *own,
                spread,
                skew,
                rows.start,
                n_effective / stride,
                effect_to_noise(n_effective / stride),
            )

        return np.vstack(pool.map(of_block, tasks, "Kinds of zero, blocks of features"))

    shares = np.full(p, const.FIRST_DROPOUT_SHARE)
    for _ in range(_ROUNDS):
        shares = _posterior(evidence(shares)) @ _SHARES
    return shares


def _spread_and_skew(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spread = np.sqrt(np.einsum("ji,ji->j", scores, scores).astype(float) / scores.shape[1] + 1e-12)
    return spread, skewness(scores) / spread**3


def _posterior(evidence: np.ndarray) -> np.ndarray:
    """Weigh each taxon's log evidence (features, shares) by how common each share is in the table."""
    likelihood = softmax(evidence, axis=1)
    common = np.ones(len(_SHARES))
    for _ in range(50):
        posterior = likelihood * common
        posterior /= posterior.sum(axis=1, keepdims=True)
        common = posterior.sum(axis=0) + _PRIOR_TAXA
    return posterior


@kernel
def _evidence(
    low: np.ndarray,
    dropped: np.ndarray,
    spreads: np.ndarray,
    skews: np.ndarray,
    induced: np.ndarray,
    partner_spread: np.ndarray,
    partner_skew: np.ndarray,
    first_row: int,
    n: float,
    effect: float,
) -> np.ndarray:
    """Return the log evidence that each taxon, under each reading, has some partners.

    A score's variance is the share of the hidden value that it recovers. The expected correlation
    shrinks with it, so a reading that leaves nothing of a taxon earns nothing by chance.
    """
    rows, p = low.shape
    chance = min(0.3, const.EXPECTED_PARTNERS / p)
    evidence = np.zeros((rows, len(_SHARES)))
    for j in range(rows):
        for m in range(len(_SHARES)):
            share, spread = _SHARES[m], spreads[j, m]
            product = 1.0
            for k in range(p):
                if k == first_row + j:
                    continue
                r = (low[j, k] + share * (dropped[j, k] - low[j, k])) / spread + induced[j, k]
                chi2 = n * r * r
                if chi2 > 3:
                    chi2 *= tail_factor(r, skews[j, m] * partner_skew[k])
                g = effect * (spread * partner_spread[k]) ** 2
                exponent = 0.5 * chi2 * g / (1 + g)
                capped = min(exponent, 100.0)
                evidence[j, m] += exponent - capped
                product *= 1 - chance + chance * math.exp(capped) / math.sqrt(1 + g)
                if product > 1e200:
                    evidence[j, m] += math.log(product)
                    product = 1.0
            evidence[j, m] += math.log(product)
    return evidence
