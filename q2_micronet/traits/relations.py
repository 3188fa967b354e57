"""The results of `relate` as a whole: their q-values, the shortlists, and tables of the strongest."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage

from q2_micronet.core.edges import benjamini_hochberg
from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.taxonomy import labels
from q2_micronet.traits.members import Members
from q2_micronet.traits.scores import Outcomes

_MOST_ROWS, _HOPELESS_Q = 200_000, 0.25
_MOST_CLUSTERED = 300
_ESTIMATES = ("effect", "effect_low", "effect_high", "slope", "slope_low", "slope_high")
_OF_VARIABLE = {"variable": "variable", "variable_label": "label", "column": "column", "samples": "samples"}
_OF_OUTCOME = {"feature": "id", "label": "label", "module": "module"}
_COLUMNS = {
    "taxon": [
        *(
            "feature",
            "variable",
            "effect",
            "effect_low",
            "effect_high",
            "q_value",
            "shortlist",
            "alternatives",
        ),
        *(
            "shape",
            "samples",
            "slope",
            "slope_low",
            "slope_high",
            "p_value",
            "label",
            "variable_label",
            "module",
        ),
    ],
    "module": [
        *("module", "variable", "column", "samples", "effect", "slope", "slope_low", "slope_high", "p_value"),
        *("q_value", "effect_low", "effect_high", "shape", "variable_label"),
    ],
}
_NODE_FACTS = [
    "kind",
    "table",
    "degree",
    "role",
    "module_confidence",
    "prevalence",
    "mean_abundance",
    "taxon",
]


@dataclass(frozen=True)
class Relations:
    """In both lists, `rank` orders by the least p-value, and `place` puts similar effects side by side."""

    variables: pd.DataFrame  # a row for each measurement, number or category that was tested
    outcomes: pd.DataFrame  # a row for each module, and then for each taxon
    cells: dict[str, np.ndarray]  # (variables, outcomes), for each result
    alternatives: dict[tuple[int, int], str]  # for a cell of a shortlist, the taxa that would do as well
    members: pd.DataFrame  # a row for each node of a module
    scores: np.ndarray  # (samples, outcomes)
    values: pd.DataFrame  # by sample: the metadata's columns, and the measurements' normal scores
    notes: list[str]  # how the samples were treated
    warnings: list[str]  # what was left out

    def strongest(self, kind: str, most: int = _MOST_ROWS) -> pd.DataFrame:
        """Return a row for each test of a "module" or of a "taxon", the surest first.

        Of more than `most`, the rest and the hopeless are left out, but for each variable's best and its
        shortlist.
        """
        own = np.flatnonzero(self.outcomes["kind"] == kind)
        q_values, p_values, kept = (self.cells[name][:, own] for name in ("q_value", "p_value", "shortlist"))
        if len(own):
            kept[np.arange(len(kept)), p_values.argmin(axis=1)] = True
        order = q_values + p_values
        kept |= order.size <= most or (order < np.partition(order, most, axis=None)[most]) & (
            q_values <= _HOPELESS_Q
        )
        row, column = np.argwhere(kept)[np.argsort(order[kept], kind="stable")].T
        column = own[column]
        cells = pd.DataFrame({name: values[row, column] for name, values in self.cells.items()})
        for source, at, names in ((self.variables, row, _OF_VARIABLE), (self.outcomes, column, _OF_OUTCOME)):
            cells = cells.assign(
                **{new: source[old].astype("category").array[at] for new, old in names.items()}
            )
        shape = np.where(cells["bend"] == 0, cells["effect"] < 0, 2 + (cells["bend"] > 0))
        cells["shape"] = pd.Categorical.from_codes(shape, ["positive", "negative", "peak", "trough"])
        cells["alternatives"] = {
            k: self.alternatives[row[k], column[k]] for k in np.flatnonzero(cells["shortlist"])
        }
        return cells[_COLUMNS[kind]]


def with_names(relations: Relations, metadata: pd.DataFrame) -> Relations:
    """Label measurements and taxa by the column "name" of feature metadata, or else by its first of text."""
    text = metadata.select_dtypes(exclude="number")
    if text.empty:
        raise InputError("`feature_metadata` needs a column of text, with a name for each feature.")
    names = text[min(text, key=lambda column: column.casefold() != "name")].dropna()
    variables, outcomes = relations.variables, relations.outcomes
    if not names.index.isin([*variables["variable"], *outcomes["id"]]).any():
        raise InputError(
            f"`feature_metadata` names no measurement or taxon. It lists {name_some(names.index)}, but the "
            f"variables are {name_some(variables['variable'])}."
        )
    return replace(
        relations,
        variables=variables.assign(label=[names.get(id_, id_) for id_ in variables["variable"]]),
        outcomes=outcomes.assign(label=list(map(names.get, outcomes["id"], outcomes["label"]))),
    )


def gather(
    rows: list[dict],
    members: Members,
    scores: Outcomes,
    values: pd.DataFrame,
    max_fdr: float,
    notes: list[str],
    warnings: list[str],
) -> Relations:
    """Put together the results of each variable, as `Tests` gives them."""
    variables = pd.DataFrame(rows, columns=["variable", "column", "kind", "samples"])
    variables["label"] = variables["variable"]
    label, ids = labels(members.graph), np.array([*scores.modules, *scores.taxa], dtype=object)
    nodes = [
        {**members.graph.nodes[node], "module": module, "id": node, "label": label[node]}
        | {"scored": node in members.rows}
        for module in scores.modules
        for node in sorted(members.modules[module], key=lambda n: -members.graph.nodes[n].get("degree", 0))
    ]
    facts = [name for name in _NODE_FACTS if any(name in node for node in nodes)]
    module_of = {node["id"]: node["module"] for node in nodes}
    outcomes = pd.DataFrame(
        [(id_, "module", id_, id_) for id_ in scores.modules]
        + [(id_, "taxon", label[id_], module_of.get(id_)) for id_ in scores.taxa],
        columns=["id", "kind", "label", "module"],
    )

    cells = {name: np.array([row.pop(name) for row in rows], np.float32) for name in (*_ESTIMATES, "bend")}
    p_values, given = (np.array([row.pop(name) for row in rows]) for name in ("p_value", "p_given_others"))
    modules, taxa = slice(len(scores.modules)), slice(len(scores.modules), None)
    q_values = np.hstack([_q_values(p_values[:, part], variables) for part in (modules, taxa)])
    shortlist = np.zeros(given.shape, dtype=bool)
    shortlist[:, taxa] = _shortlists(given[:, taxa], q_values[:, taxa] <= max_fdr, variables, max_fdr)
    cells |= {"p_value": p_values, "q_value": q_values, "shortlist": shortlist}
    alternatives = {(v, k): ";".join(ids[rows[v]["alternatives"][k]]) for v, k in np.argwhere(shortlist)}

    by_kind = [_orders(cells["effect"].T[part], p_values.T[part]) for part in (modules, taxa)]
    outcomes[["rank", "place"]] = np.vstack(by_kind)
    variables[["rank", "place"]] = _orders(cells["effect"], p_values)
    named = variables.index[variables["kind"] == "variable"]  # these come first, in the order given
    variables.loc[named, "place"] = named - len(named)
    table = pd.DataFrame(nodes, columns=["module", "id", "label", "scored", *facts])
    return Relations(variables, outcomes, cells, alternatives, table, scores.values, values, notes, warnings)


def _q_values(p_values: np.ndarray, variables: pd.DataFrame) -> np.ndarray:
    """Hold the false discovery rate over the measurements, over the variables, and within each variable."""
    q_values = np.zeros(p_values.shape)
    families = [*variables.groupby("kind").groups.values()]
    families += variables[variables["kind"] == "variable"].groupby("column").groups.values()
    for rows in families:
        own = benjamini_hochberg(p_values[rows].ravel()).reshape(len(rows), p_values.shape[1])
        q_values[rows] = np.maximum(q_values[rows], own)
    return q_values


def _shortlists(given: np.ndarray, found: np.ndarray, variables: pd.DataFrame, max_fdr: float) -> np.ndarray:
    """Mark the pairs that are `found` alone, and whose p-values `given` the other taxa pass too.

    A taxon that goes with many other measurements is likelier to go with this one, and gets more of the
    level (Genovese, Roeder and Wasserman 2006).
    """
    measured, weights = (variables["kind"] == "measurement").to_numpy(), np.ones(given.shape)
    others = found[measured].sum(axis=0) - found[measured] + 1
    weights[measured] = others / others.mean(axis=1, keepdims=True)
    selected = found & (given < 1)
    return selected & (_q_values(np.where(selected, given / weights, 1), variables) <= max_fdr)


def _orders(effects: np.ndarray, p_values: np.ndarray) -> np.ndarray:
    """Return each row's rank, and its place once the first rows are clustered by their effects."""
    ranked = np.argsort(p_values.min(axis=1, initial=1), kind="stable")
    placed, first = ranked.copy(), ranked[:_MOST_CLUSTERED]
    if len(first) > 2:
        placed[: len(first)] = first[leaves_list(linkage(effects[first], "average", optimal_ordering=True))]
    return np.column_stack([np.argsort(ranked), np.argsort(placed)])
