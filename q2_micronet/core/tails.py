"""Chance correlations of rare taxa are lopsided: a few shared samples give a large one."""

import math

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.runtime import kernel


@kernel
def tail_factor(correlation: float, skew_product: float) -> float:
    """Return what to multiply a squared correlation by, for it to have a normal tail.

    Under independence the sum of cross-products has the skewness of a Poisson count, and this is the
    ratio of the Poisson deviance (Bennett's function) to its normal approximation.
    """
    x = max(correlation * skew_product, -0.7)
    if abs(x) < 0.05:
        return 1 - x / 3 + x * x / 6
    return 2 * ((1 + x) * math.log(1 + x) - x) / (x * x)


@kernel
def tail_odds(correlations: np.ndarray, skew_products: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return, for each pair, the factor on its odds that takes back what a normal tail overstates.

    The factor stops falling once the corrected evidence is decisive, so that a strong correlation is
    not charged for evidence that its taxa's other neighbors will explain anyway.
    """
    factors = np.empty(len(correlations))
    for pair in range(len(correlations)):
        r, n = correlations[pair], sizes[pair]
        for _ in range(8):
            tail = tail_factor(r, skew_products[pair])
            r = math.copysign(min(abs(correlations[pair]), math.sqrt(2 * const.DECISIVE / (n * tail))), r)
        factors[pair] = math.exp(max(-n / 2 * math.log1p(-min(r * r, 0.999)) * (tail - 1), -400.0))
    return factors
