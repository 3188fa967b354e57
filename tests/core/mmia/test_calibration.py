import numpy as np
import pandas as pd
import pytest
import scipy.stats

from q2_micronet import MicroNet


def test_in_each_fifth_of_its_range_a_probability_is_the_share_that_is_true(studies):
    """On seeds that the calibration was not fitted to."""
    pairs = []
    for seed in range(5_000, 5_048):
        community = studies.Community(60 + 20 * (seed % 3), studies.GRAPHS[seed % 4], seed)
        case = studies.CLEAN[seed // 4 % 4](community, (60, 120, 300)[seed // 16 % 3])
        edges = MicroNet(sweeps=40).fit(case.counts.T).edges_
        pairs.append(
            pd.DataFrame({"said": edges.probability, "true": case.signs[edges.source, edges.target] != 0})
        )
    pairs = pd.concat(pairs)
    fifths = pairs.groupby(np.minimum(pairs.said * 5, 4).astype(int)).agg(["mean", "size"])

    assert fifths["said", "size"].min() > 150
    np.testing.assert_allclose(fifths["said", "mean"], fifths["true", "mean"], atol=0.1)


def test_the_q_value_alone_decides_and_the_score_ranks_by_sureness(chain):
    counts = chain.reads()[:, :100].T
    edges = [MicroNet(max_fdr=rate).fit(counts).edges_ for rate in (0.05, 0.2, 0.4, 0.6)]
    assert (np.diff([e.selected.sum() for e in edges]) > 5).all()
    order = np.argsort(edges[0].score)
    assert (np.diff(edges[0].probability[order]) >= 0).all()
    assert (np.diff(edges[0].q_value[order]) <= 1e-12).all()


def test_a_curve_keeps_its_straight_part(sequence):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(40, 600))
    hidden[1] = -0.7 * hidden[0] + 0.4 * (hidden[0] ** 2 - 1) + 0.45 * hidden[1]
    edges = MicroNet().fit(sequence(hidden, rng, 100_000).T).edges_
    edge = edges.take((edges.source == 0) & (edges.target == 1))

    assert edge.weight[0] < -0.5
    assert edge.attributes["curved_weight"][0] > 0.4
    # The pair shares as much as a parabola through its normal scores explains, and more than a line does.
    x, y = scipy.stats.norm.ppf(scipy.stats.rankdata(hidden[:2], axis=1) / 601)
    line, parabola = (-np.log(np.std(y - np.polyval(np.polyfit(x, y, degree), x))) for degree in (1, 2))
    assert edge.mutual_information[0] == pytest.approx(parabola, abs=0.08)
    assert parabola > line + 0.16
