"""U-shaped associations, to which correlations are blind.

What a taxon's neighbors leave unexplained is tested against the square of every other taxon's score.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse
from scipy.special import expit

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.scores import standardize
from q2_micronet.core.ordering import evenly
from q2_micronet.core.regression import effect_to_noise, strongest
from q2_micronet.core.runtime import Workers, blocks, fast_kernel, row_blocks
from q2_micronet.core.study import Study


@dataclass(frozen=True)
class Curves:
    """Pairs in which `follower` is high, or low, at both extremes of `driver`."""

    follower: np.ndarray
    driver: np.ndarray
    weight: np.ndarray  # the correlation with the square: positive for a U, negative for a hump
    log_odds: np.ndarray


def find_curves(
    study: Study, values: np.ndarray, sizes: np.ndarray, coefficients: scipy.sparse.csr_matrix, pool: Workers
) -> Curves:
    """Return each taxon's likeliest driver, where it has any."""
    p, n = values.shape
    squares, detected = np.empty_like(values), np.empty(values.shape, dtype=bool)
    stride = evenly(n, const.PILOT_SAMPLES).step
    some = squares if stride == 1 else np.empty_like(values[:, ::stride])

    for table, part in zip(study.tables, study.parts(), strict=True):
        pool.map(partial(table.detect, detected[part]), row_blocks(table.values))

    def fill(rows: slice) -> None:
        squares[rows] = _squares(values[rows])
        some[rows] = squares[rows, ::stride]

    pool.map(fill, row_blocks(values))

    def test(rows: slice) -> np.ndarray:
        residuals = standardize(values[rows] - coefficients[rows].astype(np.float32) @ values)[0]
        products = np.ascontiguousarray(residuals[:, ::stride]) @ some.T
        shortlist = strongest(products, rows.start, min(3 * stride, p - 1))
        return _best_curves(values[rows], residuals, shortlist, values, squares, detected)

    chi2, driver, weight = np.vstack(pool.map(test, blocks(p, 256), "U-shaped pairs, blocks of features")).T
    g = effect_to_noise(sizes)
    log_bayes = (chi2 * sizes / n * g / (1 + g) - np.log1p(g)) / 2
    log_odds = np.full(p, -np.inf)
    for _ in range(20):
        log_odds = log_bayes + np.log((expit(log_odds).sum() + const.PRIOR_CURVES) / p**2)
    found = np.flatnonzero((expit(log_odds) > 0.01) & (chi2 > 0))
    return Curves(found, driver[found].astype(np.int64), weight[found].clip(-0.999, 0.999), log_odds[found])


def curvature(values: np.ndarray, follower: np.ndarray, driver: np.ndarray) -> np.ndarray:
    """Return the correlation of each follower with its driver's square."""
    return _slope(values[follower], _squares(values[driver]))[:, 0]


def straighten(
    covariance: np.ndarray, values: np.ndarray, follower: np.ndarray, driver: np.ndarray
) -> np.ndarray:
    """Return the `covariance` of `values` without these curves, lest a driver's followers seem linked."""
    squares, straight, covariance = _squares(values[driver]), values.copy(), covariance.copy()
    straight[follower] = standardize(values[follower] - _slope(values[follower], squares) * squares)[0]
    covariance[follower] += (straight[follower] @ straight.T - values[follower] @ values.T) / values.shape[1]
    covariance[:, follower] = covariance[follower].T
    return covariance


def _squares(values: np.ndarray) -> np.ndarray:
    """Return the part of each row's square that is not a straight line in the row."""
    squares = values**2
    return standardize(squares - squares.mean(axis=1, keepdims=True) - _slope(squares, values) * values)[0]


@fast_kernel
def _best_curves(
    followers: np.ndarray,
    residuals: np.ndarray,
    shortlist: np.ndarray,
    values: np.ndarray,
    squares: np.ndarray,
    detected: np.ndarray,
) -> np.ndarray:
    """Return the chi-square, driver and correlation of each follower's strongest curve that turns."""
    n = values.shape[1]
    best = np.zeros((len(followers), 3))
    for j in range(len(followers)):
        for k in shortlist[j]:
            total = squared = 0.0
            for i in range(n):
                product = residuals[j, i] * squares[k, i]
                total += product
                squared += product * product
            # Self-normalised, since squares have heavy tails that would flatter n * r**2.
            chi2 = total * total / (squared + 1e-12)
            if chi2 > best[j, 0] and _turns(followers[j], values[k], detected[k], total):
                best[j, 0], best[j, 1], best[j, 2] = chi2, k, total / n
    return best


@fast_kernel
def _turns(follower: np.ndarray, driver: np.ndarray, detected: np.ndarray, bend: float) -> bool:
    """Say whether the follower clearly moves one way before the parabola's vertex, and back after it.

    A square also fits a threshold or a plateau. Each arm must hold real counts of the driver as well,
    since the order among its zeros is only that of the samples' depths.
    """
    n = len(driver)
    skew = kurtosis = linear = quadratic = 0.0
    for i in range(n):
        x = driver[i]
        skew, kurtosis = skew + x**3 / n, kurtosis + x**4 / n
        linear, quadratic = linear + follower[i] * x / n, quadratic + follower[i] * x * x / n
    curvature = (quadratic - skew * linear) / max(kurtosis - 1 - skew * skew, 1e-9)
    if abs(curvature) < 1e-9:
        return False
    vertex = (skew - linear / curvature) / 2
    for side in (-1.0, 1.0):
        size = seen = sum_x = sum_y = sum_xx = sum_xy = sum_yy = 0.0
        for i in range(n):
            x, y = side * (driver[i] - vertex), follower[i]
            if x > 0:
                size, seen, sum_x, sum_y = size + 1, seen + detected[i], sum_x + x, sum_y + y
                sum_xx, sum_xy, sum_yy = sum_xx + x * x, sum_xy + x * y, sum_yy + y * y
        spread = math.sqrt(max((size * sum_xx - sum_x**2) * (size * sum_yy - sum_y**2), 1e-30))
        z = math.sqrt(size) * (size * sum_xy - sum_x * sum_y) / spread
        if seen < const.LEAST_ARM * n or not (z if bend > 0 else -z) > const.LEAST_Z:
            return False
    return True


def _slope(response: np.ndarray, standardized: np.ndarray) -> np.ndarray:
    return np.einsum("ji,ji->j", response, standardized)[:, None] / np.float32(response.shape[1])
