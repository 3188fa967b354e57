"""Which samples must stay together when a study is permuted or split."""

from dataclasses import replace

import numpy as np
import pandas as pd

from q2_micronet.core.hidden import find_sample_kinds
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import Design

_LONGEST_CHAIN = 0.25


def with_found_structure(study: Study, pool: Workers) -> Design:
    """Return the design in which repeated samples, batches and habitats that were found are declared."""
    design, (kinds, groups) = study.design, find_sample_kinds(study, pool)
    sizes, declared = np.bincount(groups)[groups], subjects_of(design)
    # Samples that each resemble the next can chain up into most of a study, which could then not be divided.
    chained = sizes > _LONGEST_CHAIN * len(sizes)
    pieces = design.subjects
    if pieces is None:
        pieces = stretches(groups, design.times, np.sqrt(sizes).astype(int))
    found = np.unique(np.where(chained, -1 - pieces, groups), return_inverse=True)[1]
    if found.max() < declared.max():
        design = replace(design, subjects=found)
    return design.given(kinds)


def subjects_of(design: Design) -> np.ndarray:
    """Return each sample's subject. Without any, a sample is its own, unless all are of one time series."""
    n = len(design.covariates)
    if design.subjects is not None:
        return design.subjects
    return np.arange(n) if design.times is None else np.zeros(n, dtype=np.int64)


def stretches(codes: np.ndarray, times: np.ndarray | None, lengths: np.ndarray) -> np.ndarray:
    """Cut the samples of each code into stretches of their `lengths`, in the order of time, or else of ID."""
    place = pd.Series(np.arange(len(codes)) if times is None else times).groupby(codes).rank(method="first")
    return np.unique(codes * len(codes) + (place.to_numpy() - 1) // lengths, return_inverse=True)[1]
