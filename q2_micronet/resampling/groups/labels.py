"""Reads the metadata column that says which group each sample is in."""

import numpy as np
import pandas as pd

from q2_micronet.core.study.columns import read_column
from q2_micronet.errors import InputError, name_some

MAX_GROUPS = 10
MIN_GROUP_SAMPLES = 4


def read_groups(metadata: pd.DataFrame, name: str, sample_ids: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return each sample's group as 0, 1, ..., and the groups' names in sorted order."""
    groups, values = pd.factorize(read_column(metadata, name, sample_ids), sort=True)
    names = [str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in values]
    if not 2 <= len(names) <= MAX_GROUPS:
        raise InputError(
            f"Column {name!r} must divide the samples into 2 to {MAX_GROUPS} groups, but it has "
            f"{len(names):,} value(s) among the table's usable samples: {name_some(names)}."
        )
    small = [
        label for label, size in zip(names, np.bincount(groups), strict=True) if size < MIN_GROUP_SAMPLES
    ]
    if small:
        raise InputError(
            f"A group needs at least {MIN_GROUP_SAMPLES} usable samples, but in column {name!r} these have "
            f"fewer: {name_some(small)}. Merge them, or drop them with `qiime feature-table filter-samples`."
        )
    return groups, names
