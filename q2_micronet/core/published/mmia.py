"""Stage 3: mutual information (equations 3 to 5) and its annealing (Algorithm 1)."""

from typing import Any, cast

import numpy as np
import scipy.special
from numba.extending import intrinsic

from q2_micronet.core.runtime import Workers, blocks, inline_kernel, kernel, lean_kernel, progress
from q2_micronet.core.schedule import Schedule

_WORD = 64
_ROWS_A_TASK = 64


def mutual_information(states: np.ndarray, pool: Workers) -> np.ndarray:
    """Return the mutual information, in nats, between the rows of a binary matrix; 0 on the diagonal."""
    n_features, n_samples = states.shape
    rows, ones, n_log_n = _pack(states), states.sum(axis=1), _n_log_n(n_samples)
    bits = rows.T.copy()
    information = np.empty((n_features, n_features))

    def fill(block: slice) -> None:
        for j in range(block.start, block.stop):
            _fill_row(rows[j], bits, ones, n_log_n, information[j])

    pool.map(fill, blocks(n_features, _ROWS_A_TASK))
    np.fill_diagonal(information, 0)
    return information / n_samples


def anneal(
    states: np.ndarray,
    information: np.ndarray,
    redraw: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the annealed matrix D*, given the mutual `information` of `states`.

    A proposal for a taxon is its row of `states`, with each cell set to one with probability `redraw`.
    """
    n_features, n_samples = states.shape
    features, samples = np.nonzero(redraw)
    starts, chances = np.searchsorted(features, np.arange(n_features + 1)), redraw[features, samples]
    observed, n_log_n = _pack(states), _n_log_n(n_samples)
    cells, bits, ones = (starts, samples.astype(np.uint32), chances), observed.T.copy(), states.sum(axis=1)
    temperatures, partners = schedule.temperatures(), information.argmax(axis=1)
    for temperature in progress(temperatures, len(temperatures), "MMIA sweep"):
        _sweep(observed, *cells, partners, bits, ones, n_log_n, temperature, rng)
    return np.unpackbits(bits.T.copy().view(np.uint8), axis=1, count=n_samples, bitorder="little").view(bool)


def _pack(states: np.ndarray) -> np.ndarray:
    """Return each row as words whose bit i % 64 of word i // 64 is sample i."""
    padded = np.pad(states, ((0, 0), (0, -states.shape[1] % _WORD)))
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view("<i8")


def _n_log_n(n_samples: int) -> np.ndarray:
    counts = np.arange(n_samples + 1.0)
    return scipy.special.xlogy(counts, counts)


@cast(Any, intrinsic)  # numba supplies the first argument
def _popcount(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@lean_kernel
def _add_common(word: int, others: np.ndarray, common: np.ndarray) -> None:
    for k in range(len(others)):
        common[k] += _popcount(word & others[k])


@lean_kernel
def _count_common(row: np.ndarray, bits: np.ndarray, common: np.ndarray) -> int:
    """Count the ones that `row` shares with each taxon, and return its own.

    `bits` is (words, taxa), so that a word meets all taxa in a loop of vector instructions.
    """
    own = 0
    for k in range(len(common)):
        common[k] = 0
    for w in range(len(row)):
        own += _popcount(row[w])
        _add_common(row[w], bits[w], common)
    return own


@inline_kernel
def _information(own: int, other: int, both: int, n_log_n: np.ndarray) -> float:
    """Return n * (H(J) - H(J|K)). Times n it is a log-likelihood ratio, so T = 1 means something at any n."""
    n = len(n_log_n) - 1
    where_one = n_log_n[other] - n_log_n[both] - n_log_n[other - both]
    where_zero = n_log_n[n - other] - n_log_n[own - both] - n_log_n[n - other - own + both]
    return max(n_log_n[n] - n_log_n[own] - n_log_n[n - own] - where_one - where_zero, 0.0)


@kernel
def _fill_row(
    row: np.ndarray, bits: np.ndarray, ones: np.ndarray, n_log_n: np.ndarray, out: np.ndarray
) -> None:
    common = np.empty(len(ones), np.int64)
    own = _count_common(row, bits, common)
    for k in range(len(ones)):
        out[k] = _information(own, ones[k], common[k], n_log_n)


@lean_kernel
def _largest(
    row: np.ndarray,
    j: int,
    bits: np.ndarray,
    ones: np.ndarray,
    n_log_n: np.ndarray,
    floor: float,
    common: np.ndarray,
) -> float:
    """Return the most information that `row` shares with a taxon other than j, or `floor` if that is more."""
    n, own = len(n_log_n) - 1, _count_common(row, bits, common)
    bounds = 0
    for k in range(len(ones)):  # mostly no taxon passes, which vector instructions find out faster
        bounds += _may_exceed(floor, own, ones[k], common[k], n) & (k != j)
    for k in range(len(ones) if bounds else 0):
        if _may_exceed(floor, own, ones[k], common[k], n) and k != j:
            floor = max(floor, _information(own, ones[k], common[k], n_log_n))
    return floor


@inline_kernel
def _may_exceed(floor: float, own: int, other: int, both: int, n: int) -> np.bool_:
    """The information is at most Pearson's chi-square, which takes no logarithms."""
    ones, shared = np.float64(np.int32(other)), np.float64(np.int32(both))
    return (n * shared - own * ones) ** 2 > floor * own * (n - own) / n * ones * (n - ones)


@kernel
def _sweep(
    observed: np.ndarray,
    starts: np.ndarray,
    samples: np.ndarray,
    chances: np.ndarray,
    partners: np.ndarray,
    bits: np.ndarray,
    ones: np.ndarray,
    n_log_n: np.ndarray,
    temperature: float,
    rng: np.random.Generator,
) -> None:
    """Propose a new row for each taxon in turn, and accept it by the Metropolis rule."""
    common = np.empty(len(ones), np.int64)
    for j in range(len(ones)):
        if starts[j] == starts[j + 1]:
            continue
        row = observed[j].copy()
        for cell in range(starts[j], starts[j + 1]):
            row[samples[cell] >> 6] |= np.int64(rng.random() < chances[cell]) << (samples[cell] & 63)
        own = both = 0
        for w in range(len(row)):
            own += _popcount(row[w])
            both += _popcount(row[w] & bits[w, partners[j]])
        # The rule lets the largest information fall by `allowance`. What the proposal shares with the
        # taxon's usual partner is mostly enough, so that it need not meet the others.
        allowance = -temperature * np.log(rng.random())
        enough = allowance + _information(own, ones[partners[j]], both, n_log_n) * (partners[j] != j)
        now = _largest(bits[:, j].copy(), j, bits, ones, n_log_n, enough, common)
        needed = now - allowance
        if now == enough or _largest(row, j, bits, ones, n_log_n, needed, common) > needed:
            ones[j] = own
            for w in range(len(row)):
                bits[w, j] = row[w]
