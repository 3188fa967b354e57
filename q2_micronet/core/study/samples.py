"""Matches the samples of the main table with those of other inputs, and says why they do not match."""

import json
import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from q2_micronet.core.study.limits import MIN_SAMPLES
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.errors import InputError, name_some

# The samples' dominance agrees at least this well between two versions of one table, filtered or rarefied.
_SAME_SAMPLES = 0.9


def require_listed(sample_ids: np.ndarray, listed: pd.Index) -> None:
    """Refuse metadata that lacks some of the samples."""
    unknown = sample_ids[~pd.Index(sample_ids).isin(listed)]
    if len(unknown):
        others = listed.difference(sample_ids)
        raise InputError(
            f"{len(unknown):,} sample(s) of the table are not in the metadata: {name_some(unknown)}. "
            + f"Its other IDs are {name_some(others)}. " * bool(len(others))
            + "Add them, or drop them with `qiime feature-table filter-samples`."
        )


def require_overlap(samples: set[str], listed: Iterable[str], what: str) -> None:
    """Refuse an input that has too few of the `samples`, or spells some of them in another way."""
    lacking, others = sorted(samples.difference(listed)), sorted(set(listed) - samples)
    spelled = {_spelling(id_): id_ for id_ in others}
    if twins := [(id_, spelled[_spelling(id_)]) for id_ in lacking if _spelling(id_) in spelled]:
        raise InputError(
            f"{len(twins):,} sample(s) are spelled differently in {what}: the main table's {twins[0][0]!r} "
            f"is {twins[0][1]!r} there. Make the IDs the same."
        )
    if lacking and len(samples) - len(lacking) < MIN_SAMPLES:
        raise InputError(
            f"Only {len(samples) - len(lacking)} of the main table's samples are in {what}, and "
            f"{MIN_SAMPLES} are needed. The main table has {name_some(lacking)}, and the other IDs in {what} "
            f"are {name_some(others) or 'none'}. Make the IDs the same, or transpose a table that is turned."
        )


def require_other_samples(table: PreparedTable, recorded: Mapping[str, str]) -> None:
    """Refuse a prior network, of which these are the graph attributes, if it was inferred from these samples.

    IDs alone do not tell, since two studies may both number their samples from 1, so the samples' dominance
    must agree too, if the network records it.
    """
    own = pd.Series(table.dominance(), table.sample_ids)
    ids, dominance = (json.loads(recorded.get(name, "[]")) for name in ("samples", "sample_dominance"))
    prior = pd.Series(dominance or np.nan, ids, dtype=float)
    shared = own.index.intersection(prior.index)
    if len(shared) < MIN_SAMPLES:
        return
    if prior.isna().all() or own[shared].rank().corr(prior[shared].rank()) > _SAME_SAMPLES:
        raise InputError(
            f"The prior network was inferred from {len(shared):,} of these very samples: "
            f"{name_some(shared)}. They would count twice, and false edges would confirm themselves. Give a "
            "network of other samples, or leave `prior` out."
        )


def _spelling(id_: str) -> str:
    """Return what is left of an ID after R or a spreadsheet has changed its marks, case or zeros."""
    return " ".join(
        part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", re.sub(r"^X(?=\d)", "", id_).casefold())
    )
