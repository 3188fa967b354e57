"""`infer_dynamics` on simulated series with known drivers, beside lagged Spearman correlation.

Each case is also run without any edges between taxa. `--speed` times 500 taxa x 2,000 samples instead.
`--forecast DIR` compares held-out forecasts with ridge regression's, on the `mice_*.tsv` tables in DIR.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import biom
import numpy as np
import pandas as pd
import qiime2
from scipy.stats import norm, rankdata
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.metrics import average_precision_score

from q2_micronet import infer_dynamics
from q2_micronet.core.edges import benjamini_hochberg
from q2_micronet.simulation.series import Series, draw_series
from q2_micronet.simulation.study import table_of

LONG, MIDDLE = Series(n_subjects=1, n_visits=300), Series(n_subjects=20, n_visits=15)
SHORT = Series(n_subjects=40, n_visits=6, missed_visits=0)


def drift(rng, shape):
    return rng.normal(0, 0.06, shape).cumsum(axis=0)


def trend(rng, shape):
    return np.linspace(0, 1, shape[0])[:, None, None] * rng.normal(0, 0.8, (shape[1], 1))


def hidden_cause(rng, shape):
    cause = rng.normal(size=(shape[0] + 4, 1, shape[2]))
    return sum(cause[k : k + shape[0]] for k in range(5)) * rng.normal(0, 0.12, (shape[1], 1))


# Name -> (the series, what else moves the taxa).
CASES = {
    "1 x 300": (LONG, None),
    "3 x 100": (Series(n_subjects=3, n_visits=100), None),
    "150 x 3": (replace(SHORT, n_subjects=150, n_visits=3), None),
    "20 x 15": (MIDDLE, None),
    "40 x 6": (SHORT, None),
    "Lotka-Volterra, 1 x 300": (replace(LONG, dynamics="lotka-volterra"), None),
    "Lotka-Volterra, 20 x 15": (replace(MIDDLE, dynamics="lotka-volterra"), None),
    "hubs": (replace(LONG, topology="barabasi-albert"), None),
    "half of the visits missed": (replace(LONG, n_visits=600, missed_visits=0.5), None),
    "500 reads": (replace(LONG, depth=500), None),
    "500 reads, 300 x 5": (replace(SHORT, n_subjects=300, n_visits=5, depth=500), None),
    "seasons": (replace(LONG, season=0.8), None),
    "trend": (MIDDLE, trend),
    "drift": (LONG, drift),
    "hidden cause": (LONG, hidden_cause),
}


def lagged_spearman(study, samples):
    """Return each pair's z, [driver, follower], on log ratios centred by subject, and its selection."""
    logs = np.log(study.table.values.T + 0.5)
    ratios = pd.DataFrame(logs - logs.mean(axis=1, keepdims=True), samples.index)
    ratios = (ratios - ratios.groupby(samples["subject"]).transform("mean")).to_numpy()
    later, p = np.flatnonzero(samples.groupby("subject")["day"].diff() == 1), logs.shape[1]
    ranks = rankdata(np.hstack([ratios[later - 1], ratios[later]]), axis=0)
    z = np.corrcoef(ranks.T)[:p, p:] * np.sqrt(len(later)) * (1 - np.eye(p))
    return np.abs(z), np.sign(z) * (benjamini_hochberg(2 * norm.sf(np.abs(z)).ravel()) <= 0.1).reshape(p, p)


def ours(study, samples):
    graph = infer_dynamics(
        table_of(study), qiime2.Metadata(samples), "day", subject_column="subject", max_fdr=1
    )
    row = {id_: j for j, id_ in enumerate(study.table.feature_ids)}
    scores, signs = np.full((len(row), len(row)), -1e9), np.zeros((len(row), len(row)))
    for a, b, edge in graph.edges(data=True):
        scores[row[a], row[b]], signs[row[a], row[b]] = (
            edge["score"],
            np.sign(edge["weight"]) * edge["selected"],
        )
    return scores, signs


def trial(method, series, force, seed):
    shape = series.n_visits, series.n_features, series.n_subjects
    study, samples = draw_series(series, seed, force and force(np.random.default_rng(seed), shape))
    scores, signs = method(study, samples)
    truth = np.zeros(signs.shape)
    truth[study.truth.source, study.truth.target] = np.sign(study.truth.weight)
    precision = average_precision_score(truth.ravel() != 0, scores.ravel()) if truth.any() else np.nan
    return precision, np.count_nonzero(signs), np.count_nonzero((signs != 0) & (signs != truth))


def accuracy(names, seeds):
    rows = {}
    for name in names:
        series, force = CASES[name]
        for method in (ours, lagged_spearman):
            (precision, edges, false), (_, _, null) = (
                np.mean([trial(method, s, force, seed) for seed in seeds], axis=0)
                for s in (series, replace(series, mean_degree=0))
            )
            rows[name, method.__name__] = precision, edges, false / max(edges, 1), null
    columns = ["average precision", "edges", "false share", "edges where none is"]
    print(pd.DataFrame(rows, columns).T.round(2).to_string())


def speed():
    study, samples = draw_series(Series(n_subjects=20, n_visits=100, n_features=500, missed_visits=0), 0)
    table, metadata, times = table_of(study), qiime2.Metadata(samples), []
    for run in [lambda: infer_dynamics(table, metadata, "day", subject_column="subject")] * 2 + [
        lambda: lagged_spearman(study, samples)
    ]:
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    print(f"{times[1]:.1f} s of CPU ({times[0]:.1f} s at first), {times[1] / times[2]:.1f} times Spearman's")


def ridge_gain(logs, about, treatments):
    """Return the share of the error of each taxon's own past and the `treatments` that all taxa take away."""
    later = np.flatnonzero(about["subject"].duplicated())
    subjects, known = about["subject"].to_numpy()[later], about[treatments].to_numpy()[later - 1]
    past, errors = logs[later - 1], np.zeros(2)
    for held in (subjects == subject for subject in set(subjects)):
        for j, y in enumerate(logs[later].T):
            own = np.column_stack([past[:, j], known])
            left = y - LinearRegression().fit(own[~held], y[~held]).predict(own)
            others = past - LinearRegression().fit(own[~held], past[~held]).predict(own)
            guess = RidgeCV(np.logspace(-1, 5, 13)).fit(others[~held], left[~held]).predict(others[held])
            errors += np.array([np.sum((left[held] - guess) ** 2), np.sum(left[held] ** 2)]) / y.var()
    return 1 - errors[0] / errors[1]


def forecasts(folder):
    studies = {
        "cdiff": {"load_column": "biomass"},
        "diet": {"concentrations": True, "variables": ["low_fibre"]},
    }
    for name, options in studies.items():
        about = pd.read_csv(folder / f"mice_{name}.metadata.tsv", sep="\t", index_col=0)
        about = about.sort_values(["subject", "day"])
        values = pd.read_csv(folder / f"mice_{name}.tsv", sep="\t", index_col=0)[about.index]
        table = biom.Table(values.to_numpy(float), values.index, values.columns)
        graph = infer_dynamics(table, qiime2.Metadata(about), "day", subject_column="subject", **options)
        cells = values / values.sum() * about["biomass"] if "biomass" in about else values
        cells = cells.loc[cells.index.isin(list(graph))].T
        logs = np.log(cells + cells[cells > 0].min() / 2).to_numpy()
        ridge = ridge_gain(logs, about, options.get("variables", []))
        print(f"{name}: forecast_gain {graph.graph['forecast_gain']:.3f}, ridge {ridge:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--forecast", type=Path, metavar="DIR")
    options = parser.parse_args()
    if options.speed:
        speed()
    elif options.forecast:
        forecasts(options.forecast)
    else:
        accuracy(
            [name for name in CASES if name.startswith(tuple(options.only))], range(100, 100 + options.seeds)
        )
