import biom
import networkx as nx
import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet import simulate
from q2_micronet.errors import InputError
from q2_micronet.simulation import counts
from q2_micronet.simulation.latent import draw_latent
from q2_micronet.simulation.precision import draw_precision, partial_correlations
from q2_micronet.simulation.study import as_table
from q2_micronet.simulation.topologies import draw_graph

TOPOLOGIES = ["erdos-renyi", "watts-strogatz", "barabasi-albert"]


def dense(table):
    return table.matrix_data.toarray()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("topology", "edges"), list(zip(TOPOLOGIES, [122.5, 100, 96], strict=True)))
def test_default_graphs_have_the_papers_density(topology, edges, rng):
    assert np.mean([len(draw_graph(topology, 50, rng)) for _ in range(100)]) == pytest.approx(edges, abs=3)


def test_large_graphs_stay_sparse_and_keep_their_kind(rng):
    random, ring, hubs = (nx.Graph(draw_graph(name, 2000, rng).tolist()) for name in TOPOLOGIES)
    assert 4500 < random.number_of_edges() < 5300
    assert nx.transitivity(ring) > 0.3 > 0.02 > nx.transitivity(random)
    assert max(dict(hubs.degree).values()) > 3 * max(dict(random.degree).values())


def test_both_diagonals(rng):
    pairs = draw_graph("erdos-renyi", 50, rng)
    unit, tight = (draw_precision(pairs, 50, rng, diagonal=value).toarray() for value in (1, None))
    assert (np.diag(unit) == 1).all()
    assert np.linalg.eigvalsh(tight)[0] == pytest.approx(0.1)
    assert np.array_equal(np.argwhere(np.triu(tight, 1)), pairs)
    assert scipy.stats.kstest(tight[tuple(pairs.T)], "uniform", (-0.1, 0.2)).pvalue > 0.01
    assert np.abs(draw_precision(pairs, 50, rng, min_strength=0.8)[tuple(pairs.T)]).min() >= 0.08


@pytest.mark.parametrize(("dense_features", "degree"), [(12, 3), (1, 3), (1, 0)])
def test_latent_values_have_the_partial_correlations_of_the_precision(
    rng, dense_features, degree, monkeypatch
):
    monkeypatch.setattr("q2_micronet.simulation.latent._FEW_FEATURES", dense_features)
    monkeypatch.setattr("q2_micronet.simulation.latent._CELLS_A_BLOCK", 100)
    precision = draw_precision(draw_graph("barabasi-albert", 12, rng, degree), 12, rng)
    latent = draw_latent(precision, 100_000, rng)
    every = np.column_stack(np.triu_indices(12, 1))
    found = partial_correlations(np.linalg.inv(np.cov(latent)), every)
    assert found == pytest.approx(partial_correlations(precision, every), abs=0.012)
    assert latent.std(axis=1) == pytest.approx(1, abs=0.01)


def test_zero_inflation_takes_its_share_mostly_from_low_counts(rng):
    values = np.repeat([[1.0], [99.0]], 50_000, axis=1)
    counts.inflate_zeros(values, 0.01, rng)
    low, high = (values == 0).sum(axis=1)
    assert low + high == 1000
    assert 30 < low / high < 80


def test_the_network_describes_the_table():
    table, truth = simulate(
        n_samples=3000, n_features=20, zero_inflation=0, min_strength=1, u_shaped=0.2, abundance_spread=0
    )
    normal = scipy.stats.norm.ppf(scipy.stats.rankdata(dense(table), axis=1) / 3001)
    row = dict(zip(table.ids("observation"), normal, strict=True))
    shapes = [shape for *_, shape in truth.edges(data="shape")]
    assert shapes.count("non-monotonic") / len(shapes) == pytest.approx(0.2, abs=0.04)
    for a, b, shape in truth.edges(data="shape"):
        linear = np.corrcoef(row[a], row[b])[0, 1]
        if shape == "non-monotonic":
            assert abs(linear) < 0.1
            assert max(np.corrcoef(row[x] ** 2, row[y])[0, 1] for x, y in [(a, b), (b, a)]) > 0.35
    precision = np.linalg.inv(np.cov(normal))
    for a, b, edge in truth.edges(data=True):
        if edge["shape"] != "non-monotonic":
            assert (
                -precision[table.index(a, "observation"), table.index(b, "observation")] * edge["weight"] > 0
            )


def test_depths_are_uneven():
    table, _ = simulate(depth=5000, depth_spread=1.0, zero_inflation=0, n_samples=2000)
    assert np.median(table.sum("sample")) == pytest.approx(5000, rel=0.1)
    assert np.log(table.sum("sample")).std() == pytest.approx(1.0, abs=0.05)


def test_a_seed_fixes_the_network_whatever_the_sampling():
    table, truth = simulate(random_seed=3)
    assert table == simulate(random_seed=3)[0] != simulate(random_seed=4)[0]
    other = simulate(random_seed=3, n_samples=20, depth=100, zero_inflation=0)[1]
    assert list(other.edges(data=True)) == list(truth.edges(data=True))


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_mean_degree_zero_gives_a_null_table(topology):
    _, truth = simulate(topology=topology, mean_degree=0, u_shaped=0.3)
    assert (len(truth), truth.number_of_edges()) == (50, 0)


def test_a_template_is_copied_whatever_its_order(rng):
    ids = ["007", "1e5", "NA", "<b>", "=1+1"]
    template = biom.Table(rng.negative_binomial(0.5, 0.02, (5, 80)), ids, [f"s{i}" for i in range(80)])
    template = template.filter(lambda values, *_: values.sum() > 30, inplace=False)
    table, truth = simulate(template)
    assert sorted(truth) == sorted(ids)
    for name in ids:
        assert sorted(table.data(name, "observation")) == sorted(template.data(name, "observation"))
    assert simulate(template.sort_order(ids[::-1], "observation"))[0] == table
    assert simulate(template, n_samples=300, n_features=3)[0].shape == (3, 300)


def test_a_template_of_proportions_needs_a_depth(rng):
    template = as_table(rng.dirichlet(np.ones(6), 40).T)
    with pytest.raises(InputError, match="set depth"):
        simulate(template)
    assert (dense(simulate(template, depth=1000)[0]) % 1 == 0).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"diagonal": 0.05}, "must exceed 0.2"),
        ({"n_features": 8, "mean_degree": 8}, "between 0 and 7"),
        ({"topology": "ring"}, "Unknown topology 'ring'"),
        ({"n_features": 10**6}, "10,000 features"),
        ({"n_features": 10**4, "mean_degree": 5000}, "1,000,000 edges"),
        ({"template": as_table(np.arange(100.0).reshape(5, 20)), "n_features": 6}, "only 5 usable"),
        ({"template": as_table(np.arange(100.0).reshape(5, 20) - 1)}, "'F1' has -1 in sample 'S01'"),
        ({"template": as_table(np.arange(15.0).reshape(5, 3))}, "at least 4 features and 10 samples"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        simulate(**arguments)


@given(
    topology=st.sampled_from(TOPOLOGIES),
    n_features=st.integers(2, 12),
    n_samples=st.integers(1, 30),
    zero_inflation=st.floats(0, 0.99),
    u_shaped=st.floats(0, 0.5),
    depth=st.none() | st.integers(1, 10**6),
    random_seed=st.integers(0, 2**40),
)
def test_any_small_study_is_valid(**arguments):
    table, truth = simulate(**arguments)
    values = dense(table)
    assert values.shape == (arguments["n_features"], arguments["n_samples"])
    assert ((values >= 0) & (values % 1 == 0)).all()
    assert (values == 0).sum() >= round(arguments["zero_inflation"] * values.size)
    assert list(truth) == list(table.ids("observation"))
    assert nx.number_of_selfloops(truth) == 0
    assert all(0 < abs(weight) < 1 for *_, weight in truth.edges(data="weight"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_features": 20_000}, "2 to 10,000 features"),
        ({"n_features": 2, "n_samples": 2_000_000}, "1 to 1,000,000 samples"),
        ({"mean_degree": float("nan")}, "mean_degree must be a finite number"),
        ({"diagonal": float("inf")}, "diagonal must be a finite number"),
    ],
)
def test_a_simulation_past_a_limit_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        simulate(**options)
