"""Shows what each mechanism of the default method is worth, by turning it off.

Usage: .venv/bin/python benchmarks/ablation.py

It scores simulations of field_studies.py against their networks. Of the real tables of ../shared/data, it
infers from two thirds of the samples, and looks for each edge's sign in the rest.
"""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import field_studies
import numpy as np
import pandas as pd
from common import DATA, public_table
from sklearn.metrics import average_precision_score

from q2_micronet import MicroNet
from q2_micronet.core import adaptive, constants, precision, structure
from q2_micronet.core.mmia import prior
from q2_micronet.core.precision import moments


def without_second_scoring(*arguments, describe=adaptive.describe_hidden):
    return replace(describe(*arguments), whole=np.empty(0))


MECHANISMS = {
    "nothing": nullcontext(),
    "dropouts": patch.object(moments, "fit_shares", lambda readings, pool: np.zeros(len(readings.noise))),
    "clusters": patch.object(structure, "fit_mixtures", lambda scores: []),
    "links between samples": patch.object(constants, "LEAST_LINK", 1.0),
    "factors": patch.object(constants, "MOST_FACTORS", 0),
    "scoring again given factors": patch.object(adaptive, "describe_hidden", without_second_scoring),
    "the empirical null": patch.object(precision, "null_spread", lambda *arguments: 1.0),
    "the tails of rare taxa": patch.object(prior, "tail_odds", lambda r, *rest: np.ones(len(r))),
    "the directions' error": patch.object(constants, "DIRECTION_ERROR", 0),
    "the calibration": patch.object(constants, "CALIBRATION", (0, 1, 1, 0, 0, 0)),
}


def gradients(community, n):
    return community.case(community.hidden(n) + community.effects(3) @ community.rng.normal(size=(3, n)))


def simulations():
    sizes = [(20, 300), (60, 100), (100, 200), (120, 400)]
    for k, kind in enumerate((*field_studies.CLEAN, *field_studies.SPOILED, gradients)):
        for i, (p, n) in enumerate(sizes):
            yield kind(field_studies.Community(p, field_studies.GRAPHS[(i + k) % 4], 40_000 + 4 * k + i), n)


def on_simulations(cases):
    rows = []
    for case in cases:
        model, pairs = MicroNet().fit(case.counts.T), np.triu_indices(len(case.signs), 1)
        true, said = case.signs[pairs] != 0, model.weights_[pairs] != 0
        rows.append([average_precision_score(true, model.probabilities_[pairs]), sum(said & true), sum(said)])
    precision, true, edges = np.mean(rows, axis=0)
    return {"AP": precision, "true edges": true, "false": 1 - true / edges}


def on_real_tables(tables):
    along = []
    for counts in tables:
        first = np.random.default_rng(0).permutation(len(counts)) < 2 / 3 * len(counts)
        weights, logs = np.triu(MicroNet().fit(counts[first]).weights_), np.log(counts[~first] + 0.5)
        correlation = np.corrcoef((logs - logs.mean(axis=1, keepdims=True)).T)
        along += [*(np.sign(weights) * correlation * np.sqrt(len(logs)))[weights != 0]]
    return {"confirmed": np.sum(np.greater(along, 1.96)), "reversed": np.mean(np.less(along, 0))}


if __name__ == "__main__":
    names = ("amgut.tsv", "baxter_crc.tsv", "kim.tsv") if DATA.exists() else ()
    tables, cases, rows = [public_table(name).matrix_data.toarray().T for name in names], [*simulations()], {}
    for name, turned_off in MECHANISMS.items():
        with turned_off:
            rows[name] = on_simulations(cases) | (on_real_tables(tables) if tables else {})
    print(pd.DataFrame(rows).T.rename_axis("Without").round(3).to_string())
