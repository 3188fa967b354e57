import numpy as np
import pytest

from q2_micronet import MicroNet


@pytest.mark.parametrize("kind", ["clean", "subjects"])
def test_the_intervals_of_true_edges_cover_the_weights_of_a_very_large_study(studies, kind):
    covered = []
    for seed in range(3):
        small, large = (
            getattr(studies, kind)(studies.Community(60, "random", seed), n) for n in (200, 3_000)
        )
        edges, weights = (
            MicroNet().fit(small.counts.T).edges_,
            MicroNet(max_fdr=1).fit(large.counts.T).weights_,
        )
        edges = edges.take(edges.selected & (small.signs[edges.source, edges.target] != 0))
        low, high = edges.attributes["weight_low"], edges.attributes["weight_high"]
        assert ((low < edges.weight) & (edges.weight < high)).all()
        assert np.median(high - low) < 0.4
        aim = weights[edges.source, edges.target]
        covered += [*((low <= aim) & (aim <= high))]
    assert len(covered) > 30
    assert np.mean(covered) >= 0.88
