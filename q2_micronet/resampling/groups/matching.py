"""Makes every group see each taxon equally well.

Counting noise and zeros weaken correlations. Where a taxon is rarer or the sequencing shallower, its
edges would look weaker although nothing was rewired. So each taxon is measured down, in every group, to
the group that shows it worst.
"""

from dataclasses import replace

import numpy as np

from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import MIN_FEATURES
from q2_micronet.core.study.units import read_units
from q2_micronet.errors import InputError
from q2_micronet.resampling.groups.arrangements import members_of
from q2_micronet.resampling.groups.zeros import match_zeros

# A taxon is tested only if every group has it in this many samples.
LEAST_PRESENT = 3

_THINNING_ROUNDS = 6
_MOST_READS = 1e15


def match_groups(study: Study, groups: np.ndarray, rng: np.random.Generator) -> tuple[Study, np.ndarray]:
    """Return the study of the features that all groups show, and which of the features these are."""
    members = members_of(groups)
    units = np.arange(len(groups)) if study.design.subjects is None else study.design.subjects
    subjects = [np.unique(units[samples], return_inverse=True)[1] for samples in members]
    tables, tested = [], []
    for table in study.tables:
        kept = (
            np.min([np.count_nonzero(table.values[:, m], axis=1) for m in members], axis=0) >= LEAST_PRESENT
        )
        kept &= kept.sum() >= MIN_FEATURES
        tested.append(kept)
        if kept.any():
            reads = table.values[kept] / read_units(table.values, SERIAL)
            counts = np.rint(np.minimum(reads, _MOST_READS)).astype(np.int64)
            parts = match_zeros(_thin([counts[:, m] for m in members], rng), subjects, rng)
            for samples, part in zip(members, parts, strict=True):
                counts[:, samples] = part
            tables.append(replace(table, values=counts.astype(float), feature_ids=table.feature_ids[kept]))
    if not tables:
        raise InputError(
            f"The groups have too little in common to compare. The test needs {MIN_FEATURES} features "
            f"that are each found in at least {LEAST_PRESENT} samples of every group. Compare fewer "
            "groups, lower min_prevalence, or merge features with `qiime taxa collapse`."
        )
    return Study(tuple(tables), study.design), np.concatenate(tested)


def _thin(parts: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Drop reads at random until each taxon's counts are no higher in any group than in the lowest."""
    prevalence = np.min([(part > 0).mean(axis=1) for part in parts], axis=0)
    target = np.min([_level(part, prevalence) for part in parts], axis=0)
    for _ in range(_THINNING_ROUNDS):
        shares = [np.exp(np.minimum(target - _level(part, prevalence), 0)) for part in parts]
        parts = [rng.binomial(part, share[:, None]) for part, share in zip(parts, shares, strict=True)]
    return parts


def _level(counts: np.ndarray, prevalence: np.ndarray) -> np.ndarray:
    """Return each row's mean log count over its highest samples, which are `prevalence` of all."""
    top = np.arange(counts.shape[1]) < np.maximum(np.rint(prevalence * counts.shape[1]), 1)[:, None]
    return np.mean(np.log(0.5 - np.sort(-counts)), axis=1, where=top)
