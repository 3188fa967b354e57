"""Decides what each taxon's zeros mean: low abundance, a dropout, or something between.

One taxon's counts cannot tell the two apart, but its relations to the others can. Zeros that mean
"low" follow its partners as its counts do; dropouts do not.
"""

import math

import numpy as np
from scipy.special import softmax

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.composition import Directions
from q2_micronet.core.discretize.scores import Readings, blend
from q2_micronet.core.ordering import evenly
from q2_micronet.core.regression import effect_to_noise, nominees, strongest
from q2_micronet.core.runtime import Workers, blocks, fast_kernel, kernel
from q2_micronet.core.tails import tail_factor

# The readings tried, from 0 (every zero is low) to 1 (zeros that depth does not explain are dropouts).
_SHARES = np.linspace(0, 1, 5)
# What the table's own mix of readings starts from: a few imagined taxa, most without dropouts.
_PRIOR_TAXA = 4 * softmax(-3 * _SHARES)


def fit_shares(scores: Readings, pool: Workers) -> np.ndarray:
    """Return each feature's posterior mean share."""
    some = evenly(scores.values.shape[2], const.PILOT_SAMPLES)
    readings, samples = scores.values[:, :, some], scores.freedom / some.step
    _, p, n = readings.shape
    tasks, partners = blocks(p, 128), np.empty((p, n), dtype=np.float32)
    moments = np.vstack(pool.map(lambda rows: _moments(np.ascontiguousarray(readings[:, rows])), tasks))

    def spread_and_skew(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return both for `shares` (features, any), from the moments of the readings and their difference."""
        powers = shares[:, :, None] ** np.arange(4)
        spread = np.sqrt(np.einsum("jmk,jk->jm", powers[:, :, :3], moments[:, :3] * [1, 2, 1]) + 1e-12)
        return spread, np.einsum("jmk,jk->jm", powers, moments[:, 3:] * [1, 3, 3, 1]) / spread**3

    def evidence(shares: np.ndarray, chosen: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        spread, skew = (column[:, 0].copy() for column in spread_and_skew(shares[:, None]))
        directions = scores.directions(shares, spread)
        _fill(partners, readings, shares, spread, directions, pool)
        if chosen is None:
            count = nominees(p)
            chosen = np.vstack(
                pool.map(lambda rows: strongest(partners[rows] @ partners.T, rows.start, count), tasks)
            )

        def of_block(rows: slice) -> np.ndarray:
            products = _products(np.ascontiguousarray(readings[:, rows]), partners, chosen[rows])
            basis = directions.basis
            induced = np.einsum("jk,jck->jc", basis[rows] * directions.removed, basis[chosen[rows]])
            others = spread[chosen[rows]], skew[chosen[rows]]
            return _evidence(
                products, induced, own[0][rows], own[1][rows], *others, p, samples, effect_to_noise(samples)
            )

        return np.vstack(pool.map(of_block, tasks, "Kinds of zero, blocks of features")), chosen

    own = spread_and_skew(np.tile(_SHARES, (p, 1)))
    first, chosen = evidence(np.full(p, const.FIRST_DROPOUT_SHARE), None)
    return _posterior(evidence(_posterior(first) @ _SHARES, chosen)[0]) @ _SHARES


def _fill(
    partners: np.ndarray,
    readings: np.ndarray,
    shares: np.ndarray,
    spread: np.ndarray,
    directions: Directions,
    pool: Workers,
) -> None:
    """Fill in the standardized scores at `shares`, without the missing directions."""
    tasks, basis = blocks(len(partners), 64), directions.basis.astype(np.float32)

    def standardize(rows: slice) -> np.ndarray:
        partners[rows] = blend(readings[:, rows], shares[rows]) / spread[rows, None].astype(np.float32)
        return basis[rows].T @ partners[rows]

    along = np.sum(pool.map(standardize, tasks), axis=0) * directions.removed[:, None].astype(np.float32)
    pool.map(lambda rows: np.subtract(partners[rows], np.dot(basis[rows], along), out=partners[rows]), tasks)


def _posterior(evidence: np.ndarray) -> np.ndarray:
    """Weigh each taxon's log evidence (features, shares) by how common each share is in the table."""
    likelihood, common = softmax(evidence, axis=1), np.ones(len(_SHARES))
    for _ in range(50):
        common = common * (1 / (likelihood @ common) @ likelihood) + _PRIOR_TAXA
    return likelihood * common / (likelihood @ common)[:, None]


@fast_kernel
def _moments(readings: np.ndarray) -> np.ndarray:
    """Return the means of a², ad, d², a³, a²d, ad² and d³, for a low reading a and the difference d."""
    _, p, n = readings.shape
    moments = np.empty((p, 7))
    for j in range(p):
        aa = ad = dd = aaa = aad = add = ddd = 0.0
        for i in range(n):
            a = readings[0, j, i] * 1.0
            d = readings[1, j, i] - a
            aa, ad, dd = aa + a * a, ad + a * d, dd + d * d
            aaa, aad, add, ddd = aaa + a * a * a, aad + a * a * d, add + a * d * d, ddd + d * d * d
        for k, total in enumerate((aa, ad, dd, aaa, aad, add, ddd)):
            moments[j, k] = total / n
    return moments


@fast_kernel
def _products(readings: np.ndarray, partners: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Return the mean product of each of the two readings with each chosen partner."""
    products, n = np.empty((len(chosen), chosen.shape[1], 2)), partners.shape[1]
    for j in range(len(chosen)):
        for c in range(chosen.shape[1]):
            partner, low, dropped = partners[chosen[j, c]], np.float32(0), np.float32(0)
            for i in range(n):
                low += readings[0, j, i] * partner[i]
                dropped += readings[1, j, i] * partner[i]
            products[j, c, 0], products[j, c, 1] = low / n, dropped / n
    return products


@kernel
def _evidence(
    products: np.ndarray,
    induced: np.ndarray,
    spreads: np.ndarray,
    skews: np.ndarray,
    partner_spread: np.ndarray,
    partner_skew: np.ndarray,
    p: int,
    n: float,
    effect: float,
) -> np.ndarray:
    """Return the log evidence that each taxon, under each reading, has some partners.

    A score's variance is the share of the hidden value that it recovers. The expected correlation
    shrinks with it, so a reading that leaves nothing of a taxon earns nothing by chance.
    """
    rows, count = induced.shape
    chance, evidence = min(0.3, const.EXPECTED_PARTNERS / p), np.zeros((rows, len(_SHARES)))
    for j in range(rows):
        for m in range(len(_SHARES)):
            share, spread, product = _SHARES[m], spreads[j, m], 1.0
            for c in range(count):
                r = (products[j, c, 0] + share * (products[j, c, 1] - products[j, c, 0])) / spread + induced[
                    j, c
                ]
                chi2 = n * r * r
                if chi2 > 3:
                    chi2 *= tail_factor(r, skews[j, m] * partner_skew[j, c])
                g = effect * (spread * partner_spread[j, c]) ** 2
                exponent = 0.5 * chi2 * g / (1 + g)
                capped = min(exponent, 100.0)
                evidence[j, m] += exponent - capped
                product *= 1 - chance + chance * math.exp(capped) / math.sqrt(1 + g)
                if product > 1e200:
                    evidence[j, m] += math.log(product)
                    product = 1.0
            # The other taxa count as the unrelated ones that they nearly all are.
            unrelated = (p - 1 - count) * chance * (1 / math.sqrt(1 + effect * spread**2 / 3) - 1)
            evidence[j, m] += math.log(product) + unrelated
    return evidence
