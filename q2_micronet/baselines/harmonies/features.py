"""The updates of HARMONIES' chain that concern one feature, given the size factors and pi."""

import math

import numpy as np

from q2_micronet.core.runtime import kernel

SWEEPS_A_ROUND = 10

_MEAN_PRIOR = 20.0  # m ~ N(0, 20 sigma^2)
_VARIANCE_SHAPE, _VARIANCE_SCALE = 2.0, 1.0  # sigma^2 ~ InvGamma(2, 1)
_DISPERSION_PRIOR = 0.001  # phi ~ Gamma(0.001, 0.001), and at least 1

# A cell's proposal and its acceptance each take 16 random bits.
_LEVELS = 2**16
_LOG_UNIFORM = np.log((np.arange(_LEVELS) + 0.5) / _LEVELS).astype(np.float32)
_MIDDLE = np.float32((_LEVELS - 1) / 2)
_WIDEST_STEP = 0.75
_ONE, _HALF = np.float32(1), np.float32(0.5)  # Python's own numbers would make the loops double precision

# The [4/4] Padé approximant of 2 atanh(x) / x in x^2, good to about 1e-6 up to the widest step. The
# denominator is the ninth Legendre polynomial, reversed. Highest power first.
_LEGENDRE = np.array([12155, -25740, 18018, -4620, 315]) / 12155
_TOP = tuple(np.convolve(_LEGENDRE, 2 / np.arange(1, 10, 2))[4::-1].astype(np.float32))
_BOTTOM = tuple(_LEGENDRE[::-1].astype(np.float32))


class FeatureBlock:
    """The chain's state and running sums for a few features."""

    def __init__(self, counts: np.ndarray, rng: np.random.Generator) -> None:
        self.rng = rng
        self.counts = counts.astype(np.float32, order="C")
        self.sorted_counts = np.ascontiguousarray(np.sort(counts, axis=1))
        self.log_mean = np.log(self.counts + 0.5)
        self.dispersion = np.full(len(counts), 10.0)
        self.abundance = np.zeros(counts.shape)
        self.extra_zero = np.zeros(counts.shape)

    def advance(self, log_size: np.ndarray, pi: float, record: bool) -> tuple[np.ndarray, float, int]:
        """Run one round. Return its terms of the normal equation of log s, and its extra zeros."""
        n_features, n_samples = self.counts.shape
        log_abundance = self.log_mean - log_size
        total, weight = log_abundance.sum(axis=1), n_samples + 1 / _MEAN_PRIOR
        scatter = np.einsum("ji,ji->j", log_abundance, log_abundance) - total**2 / weight
        precision = self.rng.gamma(_VARIANCE_SHAPE + n_samples / 2, 1 / (_VARIANCE_SCALE + scatter / 2))
        level = self.rng.normal(total / weight, (weight * precision) ** -0.5)

        mean = np.exp(self.log_mean)
        extra = _draw_zeros_and_dispersion(
            self.counts, self.sorted_counts, mean, self.dispersion, pi, self.rng
        )
        if record:
            # An extra zero's alpha follows its prior, whose mean is known without sampling noise.
            self.abundance += np.where(
                extra, np.exp(level + 0.5 / precision)[:, None], mean * np.exp(-log_size)
            )
            self.extra_zero += extra

        words = self.rng.bit_generator.random_raw(self.counts.size * SWEEPS_A_ROUND // 2)
        bits = words.view(np.uint16).reshape(n_features, SWEEPS_A_ROUND, 2, n_samples)
        centre = (level[:, None] + log_size).astype(np.float32)
        _move_means(
            self.counts, extra, self.log_mean, mean, centre, precision, self.dispersion, bits, _LOG_UNIFORM
        )
        return precision @ self.log_mean - precision @ level, precision.sum(), int(np.count_nonzero(extra))


@kernel
def _draw_zeros_and_dispersion(
    counts: np.ndarray,
    sorted_counts: np.ndarray,
    mean: np.ndarray,
    dispersion: np.ndarray,
    pi: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return a Gibbs draw of the extra zeros, and move each dispersion by a Metropolis step."""
    extra = np.zeros(counts.shape, dtype=np.bool_)
    for j in range(len(counts)):
        old = dispersion[j]
        # How sharply the counts fix phi varies, so the step's size varies too, from 0.05 to 2.
        step = (2 * rng.random() - 1) * 2 * 40 ** -rng.random()
        new = old * math.exp(step)
        gain = _DISPERSION_PRIOR * (step - new + old)
        for i in range(counts.shape[1]):
            y = counts[j, i]
            old_log = math.log(1 + mean[j, i] / old)
            if y == 0 and rng.random() * (pi + (1 - pi) * math.exp(-old * old_log)) < pi:
                extra[j, i] = True
            else:
                gain += (y + old) * old_log - (y + new) * math.log(1 + mean[j, i] / new) - y * step
        last = term = 0.0
        shared = math.lgamma(old) - math.lgamma(new)
        for y in sorted_counts[j]:
            if y != last:
                last, term = y, math.lgamma(y + new) - math.lgamma(y + old) + shared
            gain += term
        if new >= 1 and gain > math.log(rng.random()):
            dispersion[j] = new
    return extra


@kernel
def _log_ratio(x: np.float32) -> np.float32:
    """Return log((1 + x) / (1 - x)), which is 2 atanh(x)."""
    square = x * x
    top = bottom = np.float32(0)
    for k in range(len(_TOP)):
        top, bottom = top * square + _TOP[k], bottom * square + _BOTTOM[k]
    return x * top / bottom


@kernel
def _move_means(
    counts: np.ndarray,
    extra: np.ndarray,
    log_mean: np.ndarray,
    mean: np.ndarray,
    centre: np.ndarray,
    precision: np.ndarray,
    dispersion: np.ndarray,
    bits: np.ndarray,
    log_uniform: np.ndarray,
) -> None:
    """Run a round of Metropolis sweeps over the cells' means.

    A proposal multiplies a mean by (1 + t) / (1 - t), for a uniform t. Both logarithms in the
    acceptance ratio are then an atanh of at most |t|, so a sweep is plain arithmetic. It compiles to
    vector instructions only while each loop is a kernel of its own that writes to few arrays.
    """
    reach, work = np.empty_like(counts[0]), np.empty_like(counts[0])
    for j in range(len(counts)):
        phi, tau, y = np.float32(dispersion[j]), np.float32(precision[j]), counts[j]
        for i in range(len(y)):
            reach[i] = min(_WIDEST_STEP, 1.7 / np.sqrt(tau + y[i] * phi / (y[i] + phi))) / _MIDDLE
        for sweep in range(SWEEPS_A_ROUND):
            for i in range(len(y)):
                work[i] = log_uniform[bits[j, sweep, 1, i]]
            _decide(y, extra[j], log_mean[j], mean[j], centre[j], tau, phi, reach, bits[j, sweep, 0], work)
            _apply(work, log_mean[j], mean[j])


@kernel
def _decide(
    y: np.ndarray,
    extra: np.ndarray,
    log_mean: np.ndarray,
    mean: np.ndarray,
    centre: np.ndarray,
    tau: np.float32,
    phi: np.float32,
    reach: np.ndarray,
    proposals: np.ndarray,
    work: np.ndarray,
) -> None:
    """Replace each log-uniform number in `work` by the cell's t if it is accepted, and by 0 if not."""
    for i in range(len(y)):
        t = (np.float32(proposals[i]) - _MIDDLE) * reach[i]
        step = _log_ratio(t)
        fit = (y[i] + phi) * _log_ratio(phi * t / (phi + mean[i] * (_ONE + t))) - phi * step
        gain = np.float32(not extra[i]) * fit - tau * step * (log_mean[i] - centre[i] + _HALF * step)
        work[i] = t * np.float32(gain > work[i])


@kernel
def _apply(t: np.ndarray, log_mean: np.ndarray, mean: np.ndarray) -> None:
    for i in range(len(t)):
        log_mean[i] += _log_ratio(t[i])
        mean[i] *= (_ONE + t[i]) / (_ONE - t[i])
