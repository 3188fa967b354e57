"""Fits the constants of core/constants.py that are marked as fitted, on simulations of field_studies.py.

Usage: .venv/bin/python benchmarks/fit_constants.py

`CALIBRATION` is a logistic regression of whether a candidate is a true edge, with the right sign, on the
terms that the search gives it. `DIRECTION_ERROR` is the least value at which at most a tenth of the edges
among 8 to 24 taxa are false. No yardstick and no real table enters. Each depends a little on the other, so
run it again after a change.
"""

from itertools import product
from unittest.mock import patch

import field_studies
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from q2_micronet.core import adaptive, constants, mmia
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.mmia.calibration import calibration_terms

SIZES = [(40, 60), (60, 100), (100, 200), (150, 120), (120, 400), (80, 800)]
# A pair less likely than this is never near a cut, and so many of them would decide the fit.
LEAST_LOG_ODDS = -5


def candidates(case):
    """Return the terms of the case's candidates, and whether each is true."""
    with (
        patch.object(mmia, "calibrate", wraps=mmia.calibrate) as calibrate,
        patch.object(adaptive, "with_feature_order", wraps=adaptive.with_feature_order) as reorder,
    ):
        MicroNet(min_prevalence=0).fit(case.counts.T)
    study, order = reorder.call_args.args
    search, log_odds, weight, _ = calibrate.call_args.args
    first, second = study.feature_ids()[order].astype(int)[search.pairs.T]
    near = log_odds > LEAST_LOG_ODDS
    return calibration_terms(*calibrate.call_args.args)[near], (case.signs[first, second] == np.sign(weight))[
        near
    ]


def studies():
    """Studies without hidden structure, from empty networks to dense ones, each kind twice."""
    graphs = (*field_studies.GRAPHS, "sparse", None)
    for seed, (kind, graph, (p, n), _) in enumerate(
        product(field_studies.CLEAN, graphs, SIZES, range(2)), 20_000
    ):
        yield kind(field_studies.Community(p, graph, seed), n)


def logistic(cases):
    terms, true = map(np.concatenate, zip(*cases, strict=True))

    def loss(coefficients):
        log_odds = terms @ coefficients
        return -log_expit(np.where(true, log_odds, -log_odds)).mean(), terms.T @ (
            expit(log_odds) - true
        ) / len(true)

    return minimize(loss, np.zeros(terms.shape[1]), jac=True).x


def false_share_among_few_taxa(error):
    found = false = 0
    for seed in range(144):
        p, n = (8, 14, 24)[seed % 3], (100, 500)[seed // 3 % 2]
        case = field_studies.clean(
            field_studies.Community(p, field_studies.GRAPHS[seed // 6 % 4], 30_000 + seed), n
        )
        with patch.object(constants, "DIRECTION_ERROR", error):
            edges = MicroNet().fit(case.counts.T).weights_
        found, false = (
            found + np.count_nonzero(edges),
            false + np.count_nonzero(edges * (np.sign(edges) != case.signs)),
        )
    return false / found


if __name__ == "__main__":
    print("CALIBRATION =", tuple(logistic([*map(candidates, studies())]).round(2).tolist()), flush=True)
    print(
        "DIRECTION_ERROR =", next(e / 10 for e in range(5, 40) if false_share_among_few_taxa(e / 10) <= 0.1)
    )
