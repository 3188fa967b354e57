"""Which samples belong together: subjects, the cages or families above them, and stretches of a series."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.core.study.columns import read_column, read_times
from q2_micronet.errors import InputError, name_some
from q2_micronet.traits.samples import found_by_inference

# With fewer, there is no telling how groups vary, and each gets a term of its own.
_FEWEST_GROUPS = 6


@dataclass(frozen=True)
class Dependence:
    levels: list[np.ndarray]  # each sample's label at each level, of which each lies within the next
    times: np.ndarray | None
    notes: list[str]

    def among(self, known: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """Return the levels that have enough groups among some samples, and terms for one that has not."""
        levels = [pd.factorize(labels[known])[0] for labels in self.levels]
        many = [groups for groups in levels if groups.max() + 1 >= _FEWEST_GROUPS]
        few = levels[len(many)] if len(many) < len(levels) else np.zeros(known.sum(), dtype=int)
        if not many and self.times is not None:
            # Stretches of a series stand in for subjects: they are nearly independent of each other.
            place = pd.Series(self.times[known]).groupby(few).rank(pct=True).to_numpy()
            stretch = np.ceil(place * -(-2 * _FEWEST_GROUPS // (few.max() + 1)))
            many = [pd.factorize(stretch * _FEWEST_GROUPS + few)[0]]
        return many or [np.arange(len(few))], few[:, None] == np.arange(1, few.max() + 1)


def subject_column_of(graph: nx.Graph, metadata: pd.DataFrame | None, named: str | None) -> str | None:
    """Return the column of subjects: the one named, or else the one that the network records."""
    recorded = graph.graph.get("subject_column")
    if named is None and recorded is not None and (metadata is None or recorded not in metadata):
        raise InputError(
            f"The network was inferred with the subjects in {recorded!r}, and the metadata has no such "
            "column. Give `metadata`, and name the column that holds them in `subject_column`."
        )
    return named or recorded


def read_dependence(
    graph: nx.Graph,
    metadata: pd.DataFrame | None,
    samples: np.ndarray,
    subject: str | None,
    cluster: str | None,
) -> Dependence:
    """Read the named columns. Without one of subjects, take the dependent samples that `infer` found."""
    columns = [read_column(metadata, name, samples) for name in (subject, cluster) if name]
    notes = [
        f"The tests allow for the {column.nunique():,} group(s) of {column.name!r}." for column in columns
    ]
    if subject and cluster and (moved := columns[1].groupby(columns[0]).nunique() > 1).any():
        raise InputError(
            f"Each subject must belong to one {cluster!r}, but these are in several: "
            f"{name_some(moved.index[moved])}. Give different subjects different IDs, and one {cluster!r} to "
            "all those that ever shared one."
        )
    found = found_by_inference(graph).reindex(samples)
    if not columns and "sample_group" in found and found["sample_group"].notna().any():
        columns = [found["sample_group"].fillna(pd.Series(samples, samples))]
        notes = ["The tests allow for the samples that `infer` found not to be independent."]
    time = graph.graph.get("time_column")
    times = read_times(metadata, time, samples) if metadata is not None and time in metadata else None
    return Dependence([column.to_numpy() for column in columns], times, notes)
