"""The table of a benchmark's trials: one row for each method on each simulated table."""

from os import PathLike

import numpy as np
import pandas as pd

from q2_micronet.errors import InputError, name_some
from q2_micronet.simulation.grid import METHODS, TOPOLOGIES

SETTING = {"conditions": str, "topology": str, "n_samples": int, "zero_inflation": float, "method": str}
MEASURES = (
    "auc",
    "average_precision",
    "mcc",
    "true_edges",
    "edges",
    "false_edges",
    "false_share",
    "recall",
    "sign_accuracy",
    "u_shaped_recall",
)
# A trial's ROC curve is kept as its true positive rates at these false positive rates.
ROC_RATES = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
ROC_COLUMNS = tuple(f"tpr_at_{rate:g}" for rate in ROC_RATES)
COLUMNS = {
    **SETTING,
    "replicate": int,
    "seed": int,
    **dict.fromkeys(MEASURES + ROC_COLUMNS, float),
    "error": str,
}

_ORDER = {name: place for place, name in enumerate(TOPOLOGIES + tuple(METHODS))}


def tidy(trials: pd.DataFrame) -> pd.DataFrame:
    """Return the trials with their proper types and in one order, however they were batched."""
    missing = [name for name in COLUMNS if name not in trials]
    if missing:
        raise InputError(f"The benchmark results lack the columns {name_some(missing)}.")
    if trials.empty:
        raise InputError("The benchmark results have no rows.")
    texts = {
        name: trials[name].astype(object).where(trials[name].notna(), "") for name in ("conditions", "error")
    }
    trials = trials[list(COLUMNS)].assign(**texts).astype(COLUMNS)
    trials = trials.sort_values([*SETTING, "replicate", "seed"], key=_place)
    return trials.set_axis(pd.Index([f"trial-{i + 1}" for i in range(len(trials))], name="id"))


def read_trials(path: str | PathLike) -> pd.DataFrame:
    # As text, since pandas' own parser may round a number's last digit.
    return tidy(pd.read_csv(path, sep="\t", dtype=object))


def merge_trials(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join tables. A trial that several hold counts once, and they must agree on its result."""
    trials = pd.concat(tables).drop_duplicates()
    conflicts = trials[trials.duplicated([*SETTING, "seed"])]
    if len(conflicts):
        raise InputError(
            f"{len(conflicts):,} trial(s) of {name_some(conflicts['method'].unique())} appear twice with "
            "different results, as happens with runs of different versions. Leave the older results out."
        )
    return tidy(trials)


def summarize(trials: pd.DataFrame) -> pd.DataFrame:
    """Return a row a setting and method: each measure's mean, with the ends of its 95% t interval."""
    from scipy.special import stdtrit

    # With no edges counted as no false share, the mean is the false discovery rate.
    trials = trials.assign(false_share=trials["false_share"].mask(trials["edges"] == 0, 0.0))
    groups = trials.assign(failed=trials["error"] != "").groupby(list(SETTING), sort=False)
    failed = groups["failed"].sum()
    columns = {"replicates": groups.size() - failed, "failed": failed}
    for name in MEASURES:
        mean, count = groups[name].mean(), groups[name].count()
        margin = stdtrit(np.maximum(count - 1, 1), 0.975) * groups[name].sem()
        least, most = -1 if name == "mcc" else 0, None if name.endswith("edges") else 1
        ends = {
            f"{name}_low": (mean - margin).clip(lower=least),
            f"{name}_high": (mean + margin).clip(upper=most),
        }
        columns |= {name: mean, **ends}
    return pd.DataFrame(columns).join(groups[list(ROC_COLUMNS)].mean()).reset_index()


def _place(column: pd.Series) -> pd.Series:
    if column.name not in ("topology", "method"):
        return column
    return column.map(lambda name: f"{_ORDER.get(name, len(_ORDER)):03}{name}")
