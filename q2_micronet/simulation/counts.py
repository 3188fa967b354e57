"""From hidden values to reads: steps (iv) and (v) of the paper's section 2.3.

Every array is (features, samples).
"""

import numpy as np

_TYPICAL_COUNT = 20


def log_normal(latent: np.ndarray, rng: np.random.Generator, spread: float = 1.0) -> np.ndarray:
    """Return abundances exp(level + latent); the features' levels have standard deviation `spread`."""
    logs = latent + rng.normal(np.log(_TYPICAL_COUNT), spread, (len(latent), 1))
    return np.exp(logs, out=logs)


def copy_margins(latent: np.ndarray, template: np.ndarray) -> np.ndarray:
    """Give each row the distribution of the same row of `template`, in the order of `latent`."""
    n_samples = latent.shape[1]
    quantiles = ((np.arange(n_samples) + 0.5) * template.shape[1] / n_samples).astype(int)
    values = np.empty(latent.shape)
    np.put_along_axis(values, np.argsort(latent, axis=1), np.sort(template, axis=1)[:, quantiles], axis=1)
    return values


def sequence(
    abundances: np.ndarray, rng: np.random.Generator, depth: float, spread: float = 0.7
) -> np.ndarray:
    """Return reads that show only each sample's proportions, at log-normal depths of median `depth`."""
    depths = rng.lognormal(np.log(depth), spread, abundances.shape[1])
    totals = abundances.sum(axis=0)
    return rng.poisson(abundances * (depths / np.where(totals > 0, totals, 1)))


def inflate_zeros(counts: np.ndarray, share: float, rng: np.random.Generator) -> None:
    """Set `share` of the cells to zero, drawn without replacement with weight 1 / (1 + count)."""
    n_cells = round(share * counts.size)
    if n_cells:
        # The cells whose exponential clocks ring first are such a weighted draw.
        clocks = rng.standard_exponential(counts.shape)
        for clock, count in zip(clocks, counts, strict=True):
            clock *= count + 1
        counts[clocks <= np.partition(clocks, n_cells - 1, axis=None)[n_cells - 1]] = 0
