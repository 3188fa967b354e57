"""SparCC (Friedman and Alm 2012): correlations of hidden abundances from log-ratio variances."""

import numpy as np

from q2_micronet.core.edges import DEFAULT_FDR, Edges, benjamini_hochberg, cut_for
from q2_micronet.core.runtime import Workers, blocks, kernel, progress
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.errors import InputError

MAX_STORED = 1_000_000_000  # draws times pairs, of four bytes each

_EXCLUSIONS = 10
_EXCLUDE_ABOVE = 0.1
_LEAST_VARIANCE = 1e-10
_PAIRS_A_TASK = 50_000


def estimate(
    table: PreparedTable,
    rng: np.random.Generator,
    pool: Workers,
    min_correlation: float = 0.3,
    draws: int = 20,
    permutations: int = 0,
    max_fdr: float | None = None,
) -> Edges:
    """Score every pair by its absolute correlation. With `permutations`, also test it."""
    source, target = np.triu_indices(len(table.values), 1)
    if max_fdr is not None and not permutations:
        raise InputError(
            "The 'sparcc' method has q-values only with permutations. Set those, or drop max_fdr."
        )
    if draws * len(source) > MAX_STORED:
        raise InputError(
            f"With {len(table.values):,} features the limit is {MAX_STORED // len(source):,} draws, not "
            f"{draws:,}. Lower draws, or raise min_prevalence."
        )
    weight, failures = correlations(table.values, draws, rng, pool, "SparCC draw")
    score = np.abs(weight)
    selected, q_value, notes = score >= min_correlation, None, []
    if failures:
        notes.append(
            f"SparCC's assumption of few correlations failed in {failures} of {draws} draws, which used the "
            "Pearson correlation of centred log-ratios instead."
        )
    if permutations:
        cut = cut_for(DEFAULT_FDR if max_fdr is None else max_fdr)
        q_value = benjamini_hochberg(_p_values(table.values, score, draws, permutations, rng, pool))
        selected &= q_value <= cut
        notes.append(
            f"With {permutations:,} permutations the smallest p-value is {1 / (permutations + 1):.2g}, and "
            f"at least {np.ceil(len(score) / (permutations + 1) / cut):,.0f} pair(s) must reach it for any "
            "to pass max_fdr. More permutations lower both numbers."
        )
    return Edges(source, target, weight, score, selected, q_value=q_value, notes=tuple(notes))


def correlations(
    counts: np.ndarray, draws: int, rng: np.random.Generator, pool: Workers, label: str | None = None
) -> tuple[np.ndarray, int]:
    """Return the upper triangle's median over Dirichlet draws, and how many draws fell back on the CLR."""
    n_features, n_samples = counts.shape
    shapes = counts + 1
    seeds = rng.integers(2**63, size=draws)
    drawn = np.empty((draws, n_features * (n_features - 1) // 2), dtype=np.float32)

    def draw(index: int) -> bool:
        # Gamma variates are Dirichlet fractions up to a factor for each sample, which the CLR removes.
        clr = np.log(np.random.default_rng(seeds[index]).standard_gamma(shapes))
        clr -= clr.mean(axis=0)
        clr -= clr.mean(axis=1, keepdims=True)
        return _solve(clr @ clr.T / (n_samples - 1), drawn[index])

    def median(pairs: slice) -> np.ndarray:
        return np.median(drawn[:, pairs], axis=0)

    failures = draws - sum(pool.map(draw, range(draws), label))
    return np.concatenate(pool.map(median, blocks(drawn.shape[1], _PAIRS_A_TASK)), dtype=float), failures


def _p_values(
    counts: np.ndarray,
    score: np.ndarray,
    draws: int,
    permutations: int,
    rng: np.random.Generator,
    pool: Workers,
) -> np.ndarray:
    """Shuffle each feature on its own and rerun; the observed table counts as one arrangement."""
    as_extreme = np.ones(len(score))
    for _ in progress(range(permutations), permutations, "SparCC permutation"):
        as_extreme += np.abs(correlations(rng.permuted(counts, axis=1), draws, rng, pool)[0]) >= score
    return as_extreme / (permutations + 1)


@kernel
def _solve(covariance: np.ndarray, out: np.ndarray) -> bool:
    """Write one draw's correlations to `out`; return False if they are the CLR's own instead."""
    n = len(covariance)
    own = np.array([covariance[j, j] for j in range(n)])
    # M = (n - 2) I + 1 1' has this inverse, and the CLR's rows of covariances sum to zero.
    inverse_diagonal, inverse_all = 1 / (n - 2), -1 / ((n - 2) * (2 * n - 2))
    row_sums = n * own + own.sum()
    variance = inverse_diagonal * row_sums + inverse_all * row_sums.sum()

    # Excluding (j, k) takes u u' from M, with u = e_j + e_k, and t_jk u from the row sums. By
    # Sherman–Morrison, M's inverse then gains one term v v', and `variance` moves along v.
    terms = np.zeros((_EXCLUSIONS, n))
    excluded = np.zeros(len(out), dtype=np.bool_)
    for step in range(_EXCLUSIONS + 1):
        pair, j, k = _fill(covariance, own, variance, excluded, out)
        if step == _EXCLUSIONS or pair < 0:
            break
        v = np.full(n, 2 * inverse_all)
        v[j] += inverse_diagonal
        v[k] += inverse_diagonal
        for term in terms[:step]:
            v += (term[j] + term[k]) * term
        slack = 1 - v[j] - v[k]
        if slack < 1e-8:  # too few pairs would be left to determine the variances
            break
        excluded[pair] = True
        misfit = own[j] + own[k] - 2 * covariance[j, k] - variance[j] - variance[k]
        for i in range(n):
            variance[i] -= v[i] * misfit / slack
            terms[step, i] = v[i] / np.sqrt(slack)
    if np.abs(out).max() <= 1 and (step == _EXCLUSIONS or pair < 0):
        return True
    _fill(covariance, own, own, excluded, out)
    return False


@kernel
def _fill(
    covariance: np.ndarray, own: np.ndarray, variance: np.ndarray, excluded: np.ndarray, out: np.ndarray
) -> tuple[int, int, int]:
    """Write the correlations that `variance` implies; return the next pair to exclude, or -1."""
    floored = np.maximum(variance, _LEAST_VARIANCE)
    half_gap, scale = (floored - own) / 2, 1 / np.sqrt(floored)
    strongest, found, pair = _EXCLUDE_ABOVE, (-1, -1, -1), 0
    for j in range(len(own)):
        for k in range(j + 1, len(own)):
            rho = (covariance[j, k] + half_gap[j] + half_gap[k]) * scale[j] * scale[k]
            out[pair] = rho
            if abs(rho) > strongest and not excluded[pair]:
                strongest, found = abs(rho), (pair, j, k)
            pair += 1
    return found
