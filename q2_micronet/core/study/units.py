"""What one read is worth in each sample, which sets how little a zero can hide."""

import numpy as np

from q2_micronet.core.runtime import Workers, blocks, kernel, row_blocks

# A sample's least value is taken for at most this many reads.
_MOST_READS = 2_000
# This many of a sample's least distinct values must be whole numbers of reads, to within the tolerance.
_WITNESSES = 12
_TOLERANCE = 0.02


def read_units(values: np.ndarray, pool: Workers) -> np.ndarray:
    """Return, for each column of `values`, a unit in which every value above zero is at least 1.

    Proportions that were made from counts give their reads back, and so the network of those counts.
    """
    if all(pool.map(lambda rows: np.array_equal(values[rows], np.rint(values[rows])), row_blocks(values))):
        return np.ones(values.shape[1])
    halves = [np.min(half, axis=0, where=half > 0, initial=np.inf) for half in (values[::2], values[1::2])]
    least = np.minimum(*halves)
    least[np.isinf(least)] = least.min()
    reads = np.concatenate(
        pool.map(
            lambda columns: _reads_in_least(np.sort(values[:, columns].T.copy())), blocks(len(least), 256)
        )
    )
    if np.mean(reads > 0) > 0.9:
        return least / np.maximum(reads, 1)

    # Otherwise a sample's least value shows its detection limit only as far as two halves of the
    # features agree on it: with few features it is just the rarest one's abundance.
    logs = np.log(halves)[:, np.isfinite(halves).all(axis=0)]
    agreement = np.corrcoef(logs)[0, 1] if logs.shape[1] > 2 and np.ptp(logs, axis=1).all() else 0.0
    unit = least ** max(agreement, 0.0)
    return unit * (least / unit).min()


@kernel
def _reads_in_least(samples: np.ndarray) -> np.ndarray:
    """Return the fewest reads that each sorted row's least value can be, or 0 if there are none."""
    reads = np.zeros(len(samples))
    ratios = np.empty(_WITNESSES)
    for i in range(len(samples)):
        count, least, last = 0, 0.0, 0.0
        for value in samples[i]:
            if value > last and count < _WITNESSES:
                least, last = (least if count else value), value
                ratios[count] = value / least
                count += 1
        # An exact fit is sought first: among few values a rough one comes by chance.
        for tolerance, most in ((1e-6, _MOST_READS), (_TOLERANCE, count)):
            for guess in range(1, most + 1):
                fits = 0
                while fits < count and abs(guess * ratios[fits] - round(guess * ratios[fits])) < tolerance:
                    fits += 1
                if fits == count and reads[i] == 0:
                    reads[i] = guess
                    break
    return reads
