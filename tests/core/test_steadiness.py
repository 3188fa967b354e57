"""The same study gives the same network, and a slightly different one a similar network."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from q2_micronet import MicroNet

KINDS = st.sampled_from(["clean", "batches", "gradient", "habitats", "subjects", "series", "presence"])
SEEDS = st.integers(0, 1_000)


def counts_of(studies, kind, seed):
    return getattr(studies, kind)(studies.Community(70, "random", seed), 300).counts.T


@settings(max_examples=12)
@given(KINDS, SEEDS)
def test_names_order_and_threads_change_nothing(studies, kind, seed):
    counts, rng = counts_of(studies, kind, seed), np.random.default_rng(seed)
    samples, features = rng.permutation(300), rng.permutation(70)
    renamed = pd.DataFrame(counts[np.ix_(samples, features)], rng.permutation(300), rng.permutation(70))

    expected = MicroNet().fit(counts).probabilities_[np.ix_(features, features)]

    np.testing.assert_allclose(MicroNet(threads=3).fit(renamed).probabilities_, expected, atol=1e-6)


@settings(max_examples=12)
@given(KINDS, SEEDS, st.integers(0, 299))
def test_dropping_a_sample_keeps_the_sure_edges_and_adds_no_unlikely_one(studies, kind, seed, sample):
    counts = counts_of(studies, kind, seed)
    whole, less = MicroNet().fit(counts), MicroNet().fit(np.delete(counts, sample, axis=0))

    for first, second in ((whole, less), (less, whole)):
        lost = (first.probabilities_ > 0.95) & (second.weights_ == 0)
        assert lost.sum() <= 0.05 * np.count_nonzero(first.weights_) + 2
