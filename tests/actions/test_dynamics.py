import json
from dataclasses import replace

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet.actions.dynamics import infer_dynamics, simulate_series
from q2_micronet.errors import InputError
from q2_micronet.simulation.series import Series, draw_series
from q2_micronet.simulation.study import as_table, table_of

LONG, MIDDLE = Series(n_subjects=1, n_visits=300), Series(n_subjects=20, n_visits=15)


def run(table, samples, **options):
    return infer_dynamics(table, qiime2.Metadata(samples), "day", **{"subject_column": "subject"} | options)


def signed(graph):
    return {(a, b, weight > 0) for a, b, weight in graph.edges(data="weight")}


def scores(graph):
    return {(a, b): score for a, b, score in graph.edges(data="score")}


@pytest.fixture(scope="module")
def study():
    table, truth, samples = simulate_series(n_features=30)
    return table, samples, truth, run(table, samples)


@pytest.mark.parametrize(
    ("options", "least_found"),
    [
        ({"n_subjects": 1, "n_visits": 300}, 0.8),
        ({"n_subjects": 40, "n_visits": 6}, 0.2),
        ({"n_subjects": 400, "n_visits": 5, "missed_visits": 0}, 0.9),  # where edges would show reversed
        ({"n_subjects": 500, "n_visits": 3, "missed_visits": 0}, 0.5),
        ({"n_subjects": 1, "n_visits": 600, "missed_visits": 0.5}, 0.6),
        ({"n_subjects": 1, "n_visits": 300, "season": 0.8}, 0.7),
        ({"dynamics": "lotka-volterra"}, 0.2),
    ],
)
def test_finds_drivers_with_their_direction_and_sign(options, least_found):
    counts = np.zeros(3)
    for seed in range(2):
        table, truth, samples = simulate_series(**options, random_seed=seed)
        found, true = signed(run(table, samples)), signed(truth)
        counts += len(found & true), len(found), len(true)
    assert counts[0] >= 0.85 * counts[1] and counts[0] >= least_found * counts[2]


@pytest.mark.parametrize(
    ("series", "forcing"),
    [
        (replace(LONG, n_visits=2000, depth=500, same_day_share=1), None),
        (replace(LONG, season=1), None),
        (LONG, lambda rng: rng.normal(0, 0.1, (300, 50, 1)).cumsum(axis=0)),
        (MIDDLE, lambda rng: np.arange(15)[:, None, None] * rng.normal(0, 0.06, (50, 1))),
    ],
    ids=["noisy same-day partners", "seasons", "drift", "trends"],
)
def test_what_merely_moves_together_gets_no_edge(series, forcing):
    simulated, samples = draw_series(
        replace(series, mean_degree=0), 0, forcing and forcing(np.random.default_rng(0))
    )
    graph = run(table_of(simulated), samples)
    assert graph.number_of_edges() == 0 and abs(graph.graph["forecast_gain"]) < 0.005


def test_an_edge_has_what_a_reader_needs_and_the_network_forecasts(study):
    graph = study[3]
    assert graph.is_directed() and graph.graph["edge_type"] == "lagged"
    assert 0.03 < graph.graph["forecast_gain"] < 0.2
    for _, _, edge in graph.edges(data=True):
        assert edge["lag"] == 1 and edge["q_value"] <= 0.1 and 0.5 <= edge["probability"] <= 1
        assert edge["weight_low"] < edge["weight"] < edge["weight_high"]


def test_order_threads_and_the_unit_of_time_change_nothing(study):
    table, samples, _, graph = study
    rng = np.random.default_rng(0)
    table = table.sort_order(rng.permutation(table.ids()))
    dates = (pd.Timestamp("2020-02-01") + pd.to_timedelta(7 * samples["day"], "D")).dt.strftime("%Y-%m-%d")
    weekly = run(table, samples.assign(day=dates).iloc[::-1], threads=2)
    assert scores(weekly) == pytest.approx(scores(graph))
    assert set(nx.get_edge_attributes(weekly, "lag").values()) == {7}


@pytest.mark.parametrize("hours", [0, 1])
def test_a_second_sample_on_each_day_is_no_further_time_point(study, hours):
    table, samples, _, graph = study
    counts = table.matrix_data.toarray().astype(int)
    half = np.random.default_rng(0).binomial(counts, 0.5)
    both = pd.concat(
        [samples, samples.rename("{}b".format).assign(day=lambda frame: frame["day"] + hours / 24)]
    )
    twice = run(biom.Table(np.hstack([half, counts - half]), table.ids("observation"), both.index), both)
    assert len(signed(twice) & signed(graph)) >= 0.8 * max(len(signed(graph)), len(signed(twice)))
    assert next(iter(nx.get_edge_attributes(twice, "lag").values())) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("given_as", ["variables", "measurements"])
def test_a_treatment_drives_its_taxa_and_they_not_each_other(given_as, together):
    start = np.full(20, 5) if together else np.random.default_rng(0).integers(1, 10, 20)
    treated = (np.arange(15)[:, None] >= start) & (np.arange(15)[:, None] < start + 4)
    forcing = np.zeros((15, 50, 20))
    forcing[1:, :8] = -0.8 * treated[:-1, None]
    simulated, samples = draw_series(replace(MIDDLE, mean_degree=0), 0, forcing)
    subject = samples["subject"].str[1:].astype(int) - 1
    dose = treated[samples["day"].astype(int) - 1, subject]
    samples = samples.assign(drug=np.where(dose, "yes", "no"), arm=np.where(subject % 2, "a", "b"))
    measured = qiime2.Metadata(samples[[]].assign(drug=dose * 2.5))
    graph = run(
        table_of(simulated), samples, **{given_as: ["drug", "arm"] if given_as == "variables" else measured}
    )
    true = {("drug", f"F0{j}", False) for j in range(1, 9)}
    assert len(signed(graph) & true) >= 7 and len(signed(graph) - true) <= 3
    assert given_as != "variables" or graph.nodes["drug"]["role"] == "peripheral"
    assert ("'arm'" in graph.graph["notes"]) == (given_as == "variables")


def test_a_covariate_that_taxa_follow_in_turn_makes_no_edges():
    weather = np.random.default_rng(0).normal(size=301)
    forcing = np.zeros((300, 50, 1))
    forcing[:, :3, 0], forcing[:, 3:6, 0] = weather[1:, None], weather[:-1, None]
    simulated, samples = draw_series(replace(LONG, mean_degree=0), 0, forcing)
    day = samples["day"].astype(int)
    samples = samples.assign(today=weather[day], yesterday=weather[day - 1])
    assert run(table_of(simulated), samples).number_of_edges() >= 3
    assert run(table_of(simulated), samples, covariates=["today", "yesterday"]).number_of_edges() <= 1


def test_two_drivers_that_mask_each_other_are_both_found():
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(30, 300))
    logs[1] = 0.8 * logs[0] + 0.6 * logs[1]
    logs[2, 1:] += logs[0, :-1] - 0.8 * logs[1, :-1]  # so the second has no plain correlation with it
    table = as_table(rng.poisson(200 * np.exp(logs)))
    graph = run(
        table, pd.DataFrame({"day": np.arange(300)}, pd.Index(table.ids(), name="id")), subject_column=None
    )
    assert signed(graph) >= {("F01", "F03", True), ("F02", "F03", False)}


def test_monthly_visits_after_daily_ones_cost_no_edges():
    table, truth, samples = simulate_series(n_subjects=20, n_visits=620, n_features=30, missed_visits=0)
    found = []
    for months in (0, 6, 20):
        kept = samples[samples["day"].isin([*range(1, 15), *range(44, 44 + 30 * months, 30)])]
        found.append(len(signed(run(table.filter(kept.index, inplace=False), kept)) & signed(truth)))
    assert min(found[1:]) >= 0.9 * found[0] > 15


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("cause", ["age", "age, early or late", "runs"])
def test_age_and_sequencing_runs_make_no_edges(cause, seed):
    rng = np.random.default_rng(seed)
    subjects, visits = (3, 100) if cause == "runs" else (50, 8)
    simulated, samples = draw_series(Series(n_subjects=subjects, n_visits=visits, mean_degree=0), seed)
    day, who = samples["day"].to_numpy(), pd.factorize(samples["subject"])[0]
    if cause == "runs":
        shifts = rng.normal(0, 0.7, (50, 6))[:, day.astype(int) // 17]
    else:
        age = day + (cause != "age") * rng.normal(0, 0.75, subjects)[who]
        shifts = rng.normal(0, 1.5, (50, 1)) * np.tanh(age - rng.uniform(2, 7, (50, 1)))
    counts = rng.poisson(simulated.table.values * np.exp(shifts))
    table = biom.Table(counts, simulated.table.feature_ids, samples.index)
    assert run(table, samples).number_of_edges() <= 1


def test_a_taxon_foretells_a_yes_or_no_outcome(study):
    table, samples = study[:2]
    taxon = table.ids("observation")[table.sum("observation").argsort()[-4]]
    logs = pd.Series(np.log((table.data(taxon, "observation") + 0.5) / table.sum("sample")), samples.index)
    earlier = (logs - logs.groupby(samples["subject"]).transform("mean")).groupby(samples["subject"]).shift()
    risk = earlier.fillna(0) + np.random.default_rng(0).normal(0, 0.4, len(logs))
    graph = run(table, samples.assign(fever=np.where(risk > 0.3, "Yes", "No")), variables=["fever"])
    assert list(graph.predecessors("fever")) == [taxon] and graph[taxon]["fever"]["weight"] > 0


def test_with_loads_a_taxon_is_seen_to_inhibit_most_others():
    rng, logs = np.random.default_rng(0), np.zeros((300, 20))
    for day in range(1, 300):
        logs[day] = 0.4 * logs[day - 1] + rng.normal(0, 0.5, 20)
        logs[day, 1:13] -= 0.5 * logs[day - 1, 0]
    cells = np.exp(logs)
    table = as_table(rng.poisson(50_000 * cells.T / cells.sum(axis=1)))
    loads = 1e9 * cells.sum(axis=1) * rng.lognormal(0, 0.1, 300)
    samples = pd.DataFrame({"day": np.arange(300), "qpcr": loads}, pd.Index(table.ids(), name="id"))
    found = signed(run(table, samples, subject_column=None, load_column="qpcr"))
    true = {("F01", f"F{j:02}", False) for j in range(2, 14)}
    assert found >= true and len(found) <= 14


def test_a_season_is_named_by_its_period():
    table, _, samples = simulate_series(n_subjects=1, n_visits=300, season=0.5)
    note = json.loads(run(table, samples).graph["notes"])[-1]
    assert float(note.rpartition("periods of ")[2].rstrip(".")) == pytest.approx(30, abs=1)


@pytest.mark.parametrize(
    ("subjects", "visits", "column", "message"),
    [
        (1, 15, "subject", r"15 samples make 13 pair.*minimum is 20"),
        (30, 2, "subject", r"make 0 pair.*run `infer`"),
        (30, 6, None, r"make 4 pair.*give `subject_column`"),
        (30, 6, "tube", r"make 0 pair"),
    ],
)
def test_too_few_pairs_are_refused_with_their_number(subjects, visits, column, message):
    table, _, samples = simulate_series(n_subjects=subjects, n_visits=visits, missed_visits=0)
    with pytest.raises(InputError, match=message):
        run(table, samples.assign(tube=samples.index), subject_column=column)


@pytest.mark.parametrize("n_features", [5, 300])
def test_the_shortest_series_gives_a_network(n_features):
    table, _, samples = simulate_series(n_subjects=1, n_visits=22, n_features=n_features, missed_visits=0)
    graph = run(table, samples, max_fdr=1)
    edges = nx.to_pandas_edgelist(graph)
    assert np.isfinite(edges[["weight", "score", "q_value"]]).all(axis=None) and edges["selected"].sum() <= 1
