"""Types and help text that several actions share."""

import tomllib
from importlib.resources import files

from q2_types.feature_table import FeatureTable, Frequency, RelativeFrequency
from rachis.plugin import CitationRecord, Float, Int, Range, Threads

_ENTRIES = tomllib.loads((files("q2_micronet") / "citations.toml").read_text("utf-8"))
citations = {key: CitationRecord(fields.pop("type"), fields) for key, fields in _ENTRIES.items()}

Table = FeatureTable[Frequency | RelativeFrequency]
Count = Int % Range(1, None)

# Name -> (type, help text).
SHARED = {
    "max_fdr": (
        Float % Range(0, 1, inclusive_start=False, inclusive_end=True),
        "The share of false edges that you accept. 1 keeps every pair that was scored, for ROC "
        "curves or later filtering.",
    ),
    "min_prevalence": (
        Float % Range(0, 1, inclusive_end=True),
        "Leave out features found in less than this share of the samples.",
    ),
    "random_seed": (Int % Range(0, None), "The same seed and input give the same result."),
    "threads": (Threads, "How many processor cores to use; 0 uses all. The result does not depend on it."),
}


def parameters(*shared: str, **own: tuple[object, str]) -> dict[str, dict]:
    """Return the `parameters` and `parameter_descriptions` arguments of `register_function`.

    `shared` names entries of `SHARED`; `own` gives (type, help text) for the others.
    """
    entries = {**own, **{name: SHARED[name] for name in shared}}
    return {
        "parameters": {name: kind for name, (kind, _) in entries.items()},
        "parameter_descriptions": {name: text for name, (_, text) in entries.items()},
    }
