"""`infer_dynamics` on simulated series with known drivers, beside lagged Spearman correlation.

python benchmarks/dynamics.py [--seeds 4] [--only PREFIX ...] [--speed]
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from q2_micronet.core import dynamics
from q2_micronet.core.runtime import workers
from q2_micronet.core.study import prepare_study
from q2_micronet.simulation.series import Series, draw_series
from q2_micronet.simulation.study import table_of

LONG, SHORT = Series(n_subjects=1, n_visits=300), Series(n_subjects=40, n_visits=6, missed_visits=0)
MIDDLE = Series(n_subjects=20, n_visits=15)


def drift(rng, shape):
    return rng.normal(0, 0.06, shape).cumsum(axis=0)


def trend(rng, shape):
    return np.linspace(0, 1, shape[0])[:, None, None] * rng.normal(0, 0.8, (shape[1], 1)) * np.ones(shape)


def hidden_cause(rng, shape):
    cause = rng.normal(size=(shape[0] + 4, 1, shape[2]))
    return sum(cause[k : k + shape[0]] for k in range(5)) * rng.normal(0, 0.12, (shape[1], 1))


# Name -> (the series, what else moves the taxa).
CASES = {
    "1 x 300": (LONG, None),
    "20 x 15": (MIDDLE, None),
    "40 x 6": (SHORT, None),
    "Lotka-Volterra, 1 x 300": (replace(LONG, dynamics="lotka-volterra"), None),
    "Lotka-Volterra, 20 x 15": (replace(MIDDLE, dynamics="lotka-volterra"), None),
    "half of the visits missed": (replace(LONG, n_visits=600, missed_visits=0.5), None),
    "500 reads": (replace(LONG, depth=500), None),
    "500 reads, 200 x 6": (replace(SHORT, n_subjects=200, depth=500), None),
    "seasons": (replace(LONG, season=0.8), None),
    "trend": (MIDDLE, trend),
    "drift": (LONG, drift),
    "hidden cause": (LONG, hidden_cause),
}


def simulate(series, force, seed):
    shape = series.n_visits, series.n_features, series.n_subjects
    simulated, samples = draw_series(series, seed, force and force(np.random.default_rng(seed), shape))
    study = prepare_study([table_of(simulated)], 0, samples, [], "subject", time_column="day")
    return study, simulated.truth


def infer(study, threads=1):
    with workers(threads) as pool:
        return dynamics.estimate(study, pool, 0.1, np.random.default_rng(0))


def score(study, truth):
    edges, p = infer(study), study.shape()[0]
    signs, scores = np.zeros((p, p)), np.full((p, p), -1e9)
    signs[truth.source, truth.target], scores[edges.source, edges.target] = np.sign(truth.weight), edges.score
    wrong = signs[edges.source, edges.target] != np.sign(edges.weight)
    return {
        "ap": average_precision_score(signs.ravel() != 0, scores.ravel()) if signs.any() else np.nan,
        "edges": edges.selected.sum(),
        "false": (edges.selected & wrong).sum(),
        "gain": edges.facts["forecast_gain"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--only", nargs="+", default=[""])
    options, rows = parser.parse_args(), {}
    for name, (series, force) in CASES.items():
        if name.startswith(tuple(options.only)):
            real, null = (
                pd.DataFrame(score(*simulate(s, force, seed)) for seed in range(options.seeds)).mean()
                for s in (series, replace(series, mean_degree=0))
            )
            rows[name] = {**real, "null edges": null["edges"], "null gain": null["gain"]}
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    main()
