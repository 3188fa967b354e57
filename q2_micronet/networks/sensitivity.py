"""How strong an association a study could have shown, by Fisher's z for a correlation."""

import math
from statistics import NormalDist

POWER = 0.8


def detectable_correlation(n_samples: float, n_features: int, fdr: float) -> float:
    """Return the weakest correlation that would be found with `POWER`, were it the only one."""
    return math.tanh(_needed_z(n_features, fdr) / math.sqrt(max(n_samples - 3, 1)))


def samples_needed(correlation: float, n_features: int, fdr: float) -> int:
    """Return the number of independent samples at which `correlation` is detectable."""
    return math.ceil((_needed_z(n_features, fdr) / math.atanh(correlation)) ** 2 + 3)


def _needed_z(n_features: int, fdr: float) -> float:
    # The first discovery must pass the false discovery rate divided by the number of pairs.
    pairs = max(math.comb(n_features, 2), 1)
    return NormalDist().inv_cdf(POWER) - NormalDist().inv_cdf(max(fdr, 1e-100) / pairs / 2)
