"""Weighs one arrangement of the groups: its evidence of change in each pair, taxon and module."""

import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.core.runtime import Workers
from q2_micronet.resampling import Batch
from q2_micronet.resampling.groups.arrangements import Arrangements
from q2_micronet.resampling.groups.contrasts import Correlations, bayes_factor, capped_sums, inflation
from q2_micronet.resampling.groups.matching import Matched

# The prior odds that all links of a taxon or module change as one, against that one of them does.
_AS_ONE = 0.1
# How much more than its estimate is allowed for, of a weakening or of a group's noise. Both vary by pair.
_ALLOWANCE = 1.5
_MOST_IN_TOTAL = 16  # of one pair's squared z-score

# For each contrast: the pairs' tested and plain correlations, the ties between modules, how strong each
# taxon's links are, and each module's cohesion.
type Statistics = list[np.ndarray]


class Evidence:
    """For `partial` or plain correlations, and for the modules whose `members` are (modules, features)."""

    def __init__(
        self, matched: Matched, plan: Arrangements, members: np.ndarray, partial: bool, pool: Workers
    ) -> None:
        scores, samples, own = matched.scores, plan.weights().sum(), plan.contrasts(0)
        self._matched, self._plan, self._columns = matched, plan, scores.T.copy()
        self._members, self.lower = scipy.sparse.csr_matrix(members), np.tri(len(scores), k=-1, dtype=bool)
        self.plain = Correlations(scores, samples, False, pool)
        self.pairs = Correlations(scores, samples, True, pool) if partial else self.plain
        self._ties = Correlations(members @ scores, samples, False, pool)
        self._inner = self.plain.links * (members.T @ members)

        squares = np.vstack([np.full(own.shape[1], 1 / own.shape[1], np.float32), own**2])
        sums = self.pairs.influences(self.pairs.links), members @ self.plain.influences(self._inner)
        variances = [view.variances(plan.units, squares) for view in (self.pairs, self.plain, self._ties)]
        variances += [squares @ pd.DataFrame(own.T).groupby(plan.units).sum().to_numpy() ** 2 for own in sums]
        self._precisions = [(variance[0] > 0) / (variance[0] + 1e-14) for variance in variances]
        self._own_variances = [variance[1:] for variance in variances]

    def permuted(self, row: int) -> Batch:
        """Return the evidence of an arrangement in which every group is a mix of the true ones."""
        z2 = self._squared_z(self._shifts(self._products(self._plan.contrasts(row))))
        return self._weigh(z2, z2)

    def own(self, members: list[np.ndarray]) -> Batch:
        """Return the evidence of the true groups: what no plausible weakening of one network accounts for."""
        plan, contrasts, weights = self._plan, self._plan.contrasts(0), self._plan.weights()
        mass = np.array([weights[own].sum() for own in members], np.float32)
        along = np.array([contrasts[:, plan.units[own]] @ weights[own] for own in members], np.float32).T
        found = self._shifts(self._products(contrasts))
        best, worst = (
            self._shifts(np.tensordot(along, self._matched.expected(members, mass, at_worst), 1))
            for at_worst in (False, True)
        )
        # The linked pairs together show how much of the worst weakening there is.
        weight = (worst[1] - best[1]) * self.plain.linked * self._precisions[1]
        share = np.vdot(weight, found[1] - best[1]) / (np.vdot(weight, worst[1] - best[1]) + 1e-14)
        allowed = [(b - a) * np.clip(_ALLOWANCE * share, 0, 1) for a, b in zip(best, worst, strict=True)]
        # Permuted groups differ in their zeros too, so a weakening within the noise is left to chance.
        allowed = [x * z2 / (z2 + 1) for x, z2 in zip(allowed, self._squared_z(allowed), strict=True)]
        beyond = [
            x - x.clip(np.minimum(a, a + more), np.maximum(a, a + more))
            for x, a, more in zip(found, best, allowed, strict=True)
        ]
        if len(contrasts) > 1:  # each is of one group, which says nothing of the pairs that it lacks
            seen = self._matched.reliability > 0
            for pairs in (*beyond[:2], *found[:2]):
                pairs *= seen[:, :, None] & seen[:, None]
        return self._weigh(self._own_squared_z(beyond), self._own_squared_z(found))

    def _products(self, contrasts: np.ndarray) -> np.ndarray:
        """Return (contrasts, features, features). A constant shifts nothing, so the lowest units drop out."""
        weights = (contrasts - contrasts.min(axis=1, keepdims=True))[:, self._plan.units]
        products = np.empty((len(weights), *self.lower.shape), dtype=np.float32)
        for own, out in zip(weights, products, strict=True):
            part = self._columns[own > 0] * np.sqrt(own[own > 0, None])
            np.matmul(part.T, part, out=out)
        return products

    def _shifts(self, products: np.ndarray) -> Statistics:
        plain = self.plain.shift(products)
        pairs = plain if self.pairs is self.plain else self.pairs.shift(products)
        ties = self._ties.shift(np.array([self._members @ (self._members @ own).T for own in products]))
        cohesion = np.vecdot(plain, self._inner) @ self._members.T
        return [pairs, plain, ties, np.vecdot(pairs, self.pairs.links), cohesion]

    def _squared_z(self, shifts: Statistics) -> Statistics:
        """The variance is that of all units: a group's own would be near 0 where it lacks two rare taxa."""
        return [x * x * precision for x, precision in zip(shifts, self._precisions, strict=True)]

    def _own_squared_z(self, shifts: Statistics) -> Statistics:
        """A small group may truly be the noisier one, which the variance of all units would hide."""
        allowance = _ALLOWANCE if self._matched.known.all() else 1  # missing values are sure to add noise
        return [
            np.minimum(z2, allowance * x**2 / (variance + 1e-14))
            for z2, x, variance in zip(self._squared_z(shifts), shifts, self._own_variances, strict=True)
        ]

    def _weigh(self, z2: Statistics, found: Statistics) -> Batch:
        """The spread of the z-scores is that of those `found` before any weakening was allowed for."""
        spread, plain_spread = inflation(found[0]), inflation(found[1])
        for own, scale in zip(z2, (spread, plain_spread, plain_spread, spread, plain_spread), strict=True):
            np.divide(own.T, scale, out=own.T)
        tested, plain, ties, strength, cohesion = z2
        totals = [
            sum(capped_sums(own, _MOST_IN_TOTAL, view.prior)[0] for own in scaled)
            / (sum(capped_sums(own, _MOST_IN_TOTAL, view.prior)[1] for own in heard) + 1e-14)
            for scaled, heard, view in ((tested, found[0], self.pairs), (plain, found[1], self.plain))
        ]
        # One changed edge shows best in its plain correlation, but so do the pairs around it. That counts
        # only between two taxa that are each other's clearest change, and at most doubles the z-score.
        partner = plain.argmax(axis=2)
        contrast, first = np.nonzero(np.take_along_axis(partner, partner, 1) == np.arange(partner.shape[1]))
        mutual = contrast, first, partner[contrast, first]
        tested[mutual] = plain[mutual].clip(tested[mutual], 4 * tested[mutual])

        pairs, ties = bayes_factor(tested) * self.pairs.prior, bayes_factor(ties) * self._ties.prior
        taxa = pairs.sum(axis=1) / (len(pairs) - 1) + _AS_ONE * bayes_factor(strength)
        # A module may have changed its cohesion, its ties to another module, or some of its taxa.
        size = self._members.getnnz(axis=1)
        ways = [
            _AS_ONE * bayes_factor(cohesion),
            _AS_ONE * ties.sum(axis=1) / max(len(ties) - 1, 1),
            self._members @ taxa / size,
        ]
        return {
            "totals": 100 * np.array(totals, dtype=float),
            "modules": sum(ways) * size * len(size) / max(size.sum(), 1),
            "ways": np.array(ways),
            "ties": ties,
            "taxa": taxa,
            "pairs": pairs[self.lower],
        }
