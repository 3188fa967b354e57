"""One variable's effects on the modules and taxa, and the taxa that go with it given each other."""

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from q2_micronet.core.regression import select_for_first
from q2_micronet.traits.regression import Fit, Regression
from q2_micronet.traits.scores import Outcomes

_MOST_CANDIDATES, _LONGEST_LIST = 200, 20
# The share of a number's level that goes to the test for a peak or a trough.
_CURVED_SHARE = 0.2


class Tests:
    """Tests variables on the samples that are `known`, which `covariates` and `levels` describe."""

    def __init__(
        self, outcomes: Outcomes, known: np.ndarray, covariates: np.ndarray, levels: list, max_fdr: float
    ) -> None:
        values = np.column_stack([outcomes.values, outcomes.depth])[known]
        self._model, self._outcomes = Regression(values, covariates, levels), outcomes
        self._taxa = np.arange(len(outcomes.taxa)) + len(outcomes.modules)
        lengths = np.linalg.norm(self._model.outcomes, axis=0).clip(1e-6)
        self._unit_rows = (self._model.outcomes / lengths).T.astype(np.float32, order="C")
        # No larger p-value could pass, even if the list were as long as it can be.
        self._entry = max_fdr * min(_LONGEST_LIST / len(self._taxa), 1)

    def straight(self, variable: np.ndarray) -> dict | None:
        """Return an array over the outcomes for each result, or None if there is nothing to test.

        A gap in `variable` is filled with its mean, where it says nothing.
        """
        gaps = np.isnan(variable)
        if (fit := self._model.fit(np.where(gaps, np.nanmean(variable), variable))) is None:
            return None
        effect, outcomes = fit.effect[:-1], self._outcomes
        # What the variable's link with depth, beyond chance, could have done counts as error.
        with_depth = max(fit.effect[-1] ** 2 - fit.error[-1] ** 2, 0)
        error = np.sqrt(fit.error[:-1] ** 2 + with_depth * outcomes.leak**2)
        # Where many taxa rise, the others seem to fall. So an effect is measured against the median taxon as
        # well as against the mean, which the scores are relative to, and the smaller of the two counts.
        shifted = effect
        if (response := outcomes.response) is not None:
            shifted = effect - np.median(effect[self._taxa] / response[self._taxa]) * response
        low, high = np.minimum(effect, shifted), np.maximum(effect, shifted)
        own, margin = np.clip(0, low, high), stdtrit(fit.degrees, 0.975)
        found = {"p_value": 2 * stdtr(fit.degrees, -np.abs(own) / error)}
        for name, value in (("", own), ("_low", low - margin * error), ("_high", high + margin * error)):
            found[f"effect{name}"] = value / np.sqrt(value**2 + fit.unexplained[:-1] * (1 - gaps.mean()))
            found[f"slope{name}"] = value / fit.unit
        return found | self._given_others(fit, found["p_value"]) | {"bend": np.zeros(len(own), np.int8)}

    def curved(self, variable: np.ndarray, ranks: np.ndarray) -> dict | None:
        """Return the results of `straight`, with p-values that a peak or a trough can lower too."""
        bend = (ranks - ranks.mean()) ** 2
        line = self.straight(variable)
        curve = line and self.straight(bend - np.polynomial.Polynomial.fit(variable, bend, 1)(variable))
        if not (line and curve):
            return line
        for name in ("p_value", "p_given_others"):
            line[name] = np.minimum(line[name] / (1 - _CURVED_SHARE), curve[name] / _CURVED_SHARE).clip(max=1)
        bent = (curve["p_value"] / _CURVED_SHARE <= line["p_value"]) * np.sign(curve["effect"])
        return line | {"bend": bent, "alternatives": curve["alternatives"] | line["alternatives"]}

    def _given_others(self, fit: Fit, p_values: np.ndarray) -> dict:
        """Select taxa forward, and return each one's p-value beside the others, and its alternatives.

        The others are those selected before it, and any later one that is sure. The path's doubtful end is
        mostly noise, which would only hide the taxa before it.
        """
        found, alternatives, freedom = np.ones(len(p_values)), {}, self._model.freedom
        taxa = self._taxa[np.argsort(p_values[self._taxa], kind="stable")[:_MOST_CANDIDATES]]
        taxa = taxa[p_values[taxa] <= max(self._entry, 0.05)]
        rows = np.vstack([fit.direction.astype(np.float32), self._unit_rows[taxa]])
        correlation = rows @ rows.T
        path = select_for_first(correlation, freedom, ndtri(self._entry / 2) ** 2 / 2)
        sure = len(select_for_first(correlation, freedom, np.log(len(self._taxa)) + 2))
        correlation = correlation.astype(float) + 1e-4 * np.eye(len(rows))
        for step, taxon in enumerate(taxa[path - 1]):
            others = np.delete(path[: max(step + 1, sure)], step)
            slopes = np.linalg.solve(correlation[np.ix_(others, others)], correlation[others])
            # The covariances that the others leave: of the variable, of the taxon, and of each candidate.
            both = correlation[[0, path[step]]]
            with_variable, with_taxon = both - both[:, others] @ slopes
            left = (np.diag(correlation) - np.sum(correlation[others] * slopes, axis=0)).clip(1e-6)
            shared, own = with_variable[path[step]], left[path[step]]
            # The test is as much more cautious than plain least squares as the taxon's own was.
            caution = fit.error[taxon] ** 2 * freedom / fit.unexplained[taxon]
            noise = caution * max(left[0] - shared**2 / own, 1e-9) / max(freedom - len(others), 1)
            found[taxon] = 2 * stdtr(
                fit.degrees, min(-np.sign(fit.effect[taxon]) * shared, 0) / np.sqrt(noise * own)
            )
            # An alternative shares most of the taxon's variance, and in its place is over 1/20 as likely.
            loss = (shared**2 / own - with_variable**2 / left) / noise / 2
            replaces = (with_taxon**2 > own * left / 2) & (loss < np.log(20))
            replaces[[0, path[step], *others]] = False
            alternatives[taxon] = taxa[replaces[1:]]
        return {"p_given_others": found, "alternatives": alternatives}
