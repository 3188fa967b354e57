"""The hidden values behind the counts: steps (iii) and (iv) of the paper's section 2.3."""

import numpy as np
import scipy.linalg
from scipy import sparse

from q2_micronet.core.runtime import blocks, progress

# The correlation between a U-shaped feature and the square of the feature that it follows.
CURVE_STRENGTH = 0.6
_FEW_FEATURES = 2_000  # up to which dense algebra is quick
_CELLS_A_BLOCK = 2_000_000


def draw_latent(
    precision: np.ndarray | sparse.sparray, n_samples: int, rng: np.random.Generator
) -> np.ndarray:
    """Return (features, samples) Gaussian values of covariance `precision`⁻¹, scaled to variance 1."""
    core, reduced, steps = _eliminate(sparse.csr_array(precision))
    # With Ω = UᵀU, U⁻¹ is a triangular (Cholesky) factor of Σ, so Σ itself is never formed.
    upper = scipy.linalg.cholesky(reduced.toarray("F"), overwrite_a=True, check_finite=False)
    factor, _ = scipy.linalg.lapack.dtrtri(upper, overwrite_c=True)

    def completed(values: np.ndarray) -> np.ndarray:
        """Turn the other features' noise into values that fit those of the core."""
        for features, regression in reversed(steps):
            values[features] = regression @ values
        return values

    p = precision.shape[0]
    width, variance = max(_CELLS_A_BLOCK // p, 1), np.zeros(p)
    for block in blocks(p, width):  # what each feature's noise adds to the variance of all
        unit, inside = (
            np.eye(p, block.stop - block.start, -block.start),
            (block.start <= core) & (core < block.stop),
        )
        unit[np.ix_(core, core[inside] - block.start)] = factor[:, inside]
        variance += np.square(completed(unit)).sum(axis=1)

    latent, parts = rng.standard_normal((p, n_samples)), blocks(n_samples, width)
    for block in progress(parts, len(parts), "Simulating, blocks of samples"):
        values = latent[:, block].copy()
        values[core] = scipy.linalg.blas.dtrmm(1.0, factor, values[core].T, side=1, trans_a=1).T
        latent[:, block] = completed(values) / np.sqrt(variance)[:, None]
    return latent


def _eliminate(precision: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array, list[tuple]]:
    """Integrate out features with few neighbours, which costs little, until a small or a dense core is left.

    Return the core, its own precision, and for each step its features and their regression on the later ones.
    A feature's entry for itself is the standard deviation that remains.
    """
    p, steps = precision.shape[0], []
    core = np.arange(p)
    while len(core) > _FEW_FEATURES:
        # A feature goes if it has fewer neighbours than any of them has, so no two that go are linked.
        rank = np.argsort(np.argsort(np.diff(precision.indptr), kind="stable"))
        going = rank == np.minimum.reduceat(rank[precision.indices], precision.indptr[:-1])
        going[rank.argmax()] = False  # the core is never empty
        if going.mean() < 0.02:
            break
        own, links = precision.diagonal()[going], precision[going][:, ~going]
        slopes, place = sparse.diags_array(-1 / own) @ links, sparse.eye_array(p, format="csr")
        regression = slopes @ place[core[~going]] + sparse.diags_array(own**-0.5) @ place[core[going]]
        steps.append((core[going], regression))
        core, precision = core[~going], precision[~going][:, ~going] + links.T @ slopes
    return core, precision, steps


def bend(latent: np.ndarray, curves: np.ndarray) -> None:
    """For each row (driver, follower) of `curves`, make the follower a U-shaped function of the driver.

    A follower must have no other edge: its partners would come to depend on the driver too.
    """
    drivers, followers = curves.T
    squares = (latent[drivers] ** 2 - 1) / np.sqrt(2)
    latent[followers] = CURVE_STRENGTH * squares + np.sqrt(1 - CURVE_STRENGTH**2) * latent[followers]
