"""The page of `benchmark`."""

import pandas as pd

from q2_micronet.reports.page import write_page
from q2_micronet.simulation.grid import METHODS
from q2_micronet.simulation.results import MEASURES, ROC_COLUMNS, ROC_RATES, SETTING, summarize


def write_benchmark(output_dir: str, trials: pd.DataFrame) -> None:
    """Write the summary of `trials`, with the errors of those that failed."""
    summary = summarize(trials)
    # A run may lack a measure, such as the sign accuracy of no edges. Its false share then counts as 0.
    counts = trials.groupby(list(SETTING))[list(MEASURES)].count().assign(false_share=lambda n: n["edges"])
    summary = summary.join(counts.add_suffix("_replicates"), on=list(SETTING))
    failures = trials[trials["error"] != ""].groupby(["method", "error"], sort=False).size()
    data = {
        "summary": summary,
        "roc": {"rates": ROC_RATES, "columns": ROC_COLUMNS},
        "methods": list(dict.fromkeys([*METHODS, *summary["method"]])),
        "failures": failures.reset_index(name="runs"),
    }
    write_page(output_dir, "benchmark", "Benchmark", data, {"summary.tsv": summary, "trials.tsv": trials})
