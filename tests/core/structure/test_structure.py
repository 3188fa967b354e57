"""What nobody declared: each kind of study gives the right network, and says what was found."""

import json

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from q2_micronet import MicroNet


def fit(counts, **given):
    return MicroNet().fit(counts.T, **given)


def found(model, name):
    return np.array(json.loads(model.edges_.facts[name]))


def true_and_false(model, case):
    edges = np.triu(model.weights_ != 0)
    return np.sum(edges & (case.signs != 0)), np.sum(edges & (case.signs == 0))


KINDS = ["batches", "gradient", "habitats", "subjects", "series", "replicates", "pasted"]


@pytest.mark.parametrize("kind", [*KINDS, "presence"])
def test_a_table_without_associations_stays_empty(studies, kind):
    cases = [getattr(studies, kind)(studies.Community(80, None, seed), 200) for seed in range(3)]
    assert np.median([np.count_nonzero(fit(case.counts).weights_) for case in cases]) == 0


def test_the_false_share_holds_where_it_would_not_without_the_search(studies):
    communities = (studies.Community(80, studies.GRAPHS[seed % 4], seed) for seed in range(3 * len(KINDS)))
    cases = [getattr(studies, KINDS[k // 3])(community, 300) for k, community in enumerate(communities)]
    true, false = np.transpose([true_and_false(fit(case.counts), case) for case in cases])
    blind = np.sum([true_and_false(MicroNet(find_structure=False).fit(c.counts.T), c) for c in cases], axis=0)

    assert true.reshape(-1, 3).sum(axis=1).min() > 30
    assert false.sum() <= 0.1 * (true + false).sum()
    assert blind[1] > 0.2 * blind.sum()


@pytest.mark.parametrize("graph", ["random", "hubs", "guilds"])
def test_hubs_and_guilds_are_no_factors(studies, graph):
    case = studies.clean(studies.Community(100, graph, 1), 300)
    model = fit(case.counts)
    assert found(model, "factor_shares").sum() < 0.5
    assert (found(model, "sample_groups") == -1).mean() > 0.95
    blind = true_and_false(MicroNet(find_structure=False).fit(case.counts.T), case)[0]
    assert true_and_false(model, case)[0] >= 0.8 * blind


@pytest.mark.parametrize("seed", range(4))
def test_a_taxon_that_drives_many_keeps_its_edges(sequence, seed):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(70, 250))
    hidden[1:25] += rng.choice([-0.8, 0.8], (24, 1)) * hidden[0]
    hidden[0] += 2
    assert np.count_nonzero(fit(sequence(hidden, rng)).weights_[0, 1:25]) >= 20


def test_runs_are_reported_by_sample_and_by_taxon(chain):
    run = np.arange(300) % 3 == 0
    effects = np.where(np.arange(60) < 30, chain.rng.choice([-2.5, 2.5], 60), 0)
    model = fit(chain.reads(chain.abundance * np.exp(np.outer(effects, run))))

    chain.check(model)
    np.testing.assert_array_equal(found(model, "factor_scores"), [run])
    loadings = model.edges_.node_attributes["factor_1"]
    assert np.mean(np.sign(loadings[:30]) == np.sign(effects[:30])) > 0.9


def test_a_gradient_is_recovered(chain):
    gradient = chain.rng.normal(size=300)
    model = fit(chain.shifted(gradient))
    chain.check(model)
    assert abs(np.corrcoef(found(model, "factor_scores")[0], gradient)[0, 1]) > 0.9


def test_several_strong_gradients_are_all_removed(studies):
    community = studies.Community(100, "random", 0)
    case = community.case(community.hidden(300) + community.effects(3) @ community.rng.normal(size=(3, 300)))
    model = fit(case.counts)
    true, false = true_and_false(model, case)
    assert found(model, "factor_shares").tolist()[:3] == [1, 1, 1]
    assert true > 40
    assert false <= 0.15 * (true + false)


def test_subjects_are_recovered(sequence):
    rng = np.random.default_rng(0)
    who = rng.permutation(240) // 4
    model = fit(sequence(0.85 * rng.normal(size=(100, 60))[:, who] + 0.53 * rng.normal(size=(100, 240)), rng))
    assert adjusted_rand_score(who, found(model, "sample_groups")) > 0.9


def test_a_sample_entered_twice_counts_once(chain):
    counts = chain.reads()[:, :150]
    once, twice = fit(counts), fit(np.hstack([counts, counts]))
    assert twice.edges_.facts["effective_samples"] == pytest.approx(150, rel=0.1)
    assert np.count_nonzero(twice.weights_) == pytest.approx(np.count_nonzero(once.weights_), rel=0.15)
    np.testing.assert_array_equal(*found(twice, "sample_groups").reshape(2, 150))


def test_declared_replicates_are_pooled_and_give_more_than_one_of_each(chain):
    tubes = np.arange(300) // 2
    counts = chain.reads(chain.abundance[:, tubes], depth=300)
    both, one = (
        np.diag(model.probabilities_, 1).sum() for model in (fit(counts, subjects=tubes), fit(counts[:, ::2]))
    )
    assert both > 1.1 * one


def test_times_order_a_series_that_is_too_narrow_to_discover(sequence):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(14, 400))
    hidden[1] = 0.7 * hidden[0] + 0.7 * hidden[1]
    for t in range(1, 400):
        hidden[:, t] = 0.9 * hidden[:, t - 1] + 0.44 * hidden[:, t]
    times = rng.permutation(400)
    counts = sequence(hidden[:, times], rng, 100_000)

    assert np.count_nonzero(fit(counts).weights_) > 6
    assert np.argwhere(np.triu(fit(counts, times=times).weights_)).tolist() == [[0, 1]]


def test_declared_habitats_make_no_edges_from_shared_absence(sequence):
    rng = np.random.default_rng(0)
    site = np.arange(300) % 3
    counts = sequence(rng.normal(size=(60, 300)) - 30 * (rng.random((60, 3)) < 0.45)[:, site], rng)
    assert not fit(counts, covariates=site.astype(str)).weights_.any()


@pytest.mark.parametrize("blanks", [3, 16])
def test_blanks_and_mock_communities_make_no_edges(chain, blanks):
    reagents = np.vstack([chain.abundance / chain.abundance.sum(axis=0), np.full((12, 300), 4e-5)])
    kit = np.vstack([np.full((60, blanks), 0.003), chain.rng.lognormal(0, 0.5, (12, blanks))])
    model = fit(np.hstack([chain.reads(reagents), chain.reads(kit, 2_000)]))
    chain.check(model)
    assert np.count_nonzero(model.weights_[60:, 60:]) <= 2
