"""From `infer`'s arguments to a study, and from its edges to a network."""

import json
from collections.abc import Callable
from dataclasses import fields, replace
from itertools import zip_longest
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import biom
import numpy as np
import pandas as pd
from networkx import Graph

from q2_micronet.core.edges import Edges
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.study import Study, prepare_study
from q2_micronet.core.study.lineages import at_rank, number_lineages
from q2_micronet.core.study.loads import read_loads
from q2_micronet.core.study.samples import require_other_samples
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.ranks import ranks_of

if TYPE_CHECKING:
    from q2_micronet.core.runtime import Workers

_COLUMNS = ("subject_column", "time_column", "cohort_column", "load_column")


class Inference(SimpleNamespace):
    """The arguments of `infer`, each an attribute: a study as the user gave it, and how to analyse it."""

    @property
    def estimator(self) -> MicroNet:
        settings = {field.name for field in fields(MicroNet)}
        return MicroNet(**{name: value for name, value in vars(self).items() if name in settings})

    def arguments(self) -> dict[str, Any]:
        """Return the arguments by name, to hand on to another action, which may lack the unset ones."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def uses_metadata(self) -> bool:
        """Return whether any column of the metadata is named."""
        return any(vars(self)[name] for name in ("covariates", "variables", *_COLUMNS))

    def refuse_idle_metadata(self) -> None:
        """Refuse metadata of which no column is named: the user would think it adjusted for."""
        if self.metadata is not None and not self.uses_metadata():
            raise InputError(
                "`metadata` was given, but nothing would be adjusted for. Name its columns in `covariates`, "
                "`subject_column`, `time_column`, `cohort_column`, `load_column` or `variables`, or leave "
                "it out."
            )

    def study(self, each: Callable = map) -> Study:
        """Return the checked and filtered study, if the method can honour all of it."""
        design = ("covariates", *_COLUMNS, "spike_ins", "concentrations", "extra_tables", "variables")
        given = {name: vars(self)[name] is not None for name in ("measurements", "prior")}
        self.estimator.check(**{name: vars(self)[name] for name in design}, **given)
        metadata = None if self.metadata is None else self.metadata.to_dataframe()
        main, loads = read_loads(self.table, metadata, self.load_column, self.spike_ins, self.concentrations)
        tables: list[biom.Table] = []
        members, taxonomy = [], self.all_taxonomies()
        for table in (main, *(self.extra_tables or [])):
            ranks = ranks_of(table.ids("observation"), taxonomy)
            # An extra table without lineages, such as one of genes, has no rank to be summed to.
            table, summed = at_rank(
                table, ranks, None if tables and ranks.isna().all(axis=None) else self.rank
            )
            tables.append(table)
            members.append(summed)
        study = prepare_study(
            tables,
            self.estimator.min_prevalence,
            metadata,
            self.covariates,
            self.subject_column,
            self.shared_samples_only,
            time_column=self.time_column,
            cohort_column=self.cohort_column,
            measurements=None if self.measurements is None else self.measurements.to_dataframe(),
            variables=self.variables,
            table_names=self.table_names,
            loads=loads,
            each=each,
        )
        parts = tuple(_with_members(*pair) for pair in zip_longest(study.tables, members))
        ids = [id_ for table in parts for id_ in table.feature_ids]
        lineages = number_lineages(ranks_of(ids, taxonomy))
        return replace(study, tables=parts, lineages=lineages, prior=self._prior_edges(study))

    def all_taxonomies(self) -> pd.Series | None:
        """Return the lineages of all the taxonomies. Of two for one ID, the earlier counts."""
        given = [
            taxonomy for taxonomy in (self.taxonomy, *(self.extra_taxonomies or [])) if taxonomy is not None
        ]
        return pd.concat(given).groupby(level=0, sort=False).first() if given else None

    def network(self, study: Study, edges: Edges, pool: "Workers | None" = None) -> Graph:
        """Return the graph of the `edges` that were found in `study`, or in some of its samples."""
        from q2_micronet.core.runtime import SERIAL
        from q2_micronet.networks.build import build_network

        table, node_attributes = study.joined()
        facts: dict = {
            "max_fdr": float(self.estimator.max_fdr),
            "covariates": json.dumps(list(self.covariates or [])),
            "scale": "relative" if table.loads is None else "absolute",
        }
        if self.spike_ins:
            facts["spike_ins"] = json.dumps(list(self.spike_ins))
        facts |= {name: vars(self)[name] for name in (*_COLUMNS, "rank") if vars(self)[name]}
        if (design := study.design).cohorts is not None:
            facts["cohorts"], facts["small_cohorts"] = (
                json.dumps(design.cohort_names),
                json.dumps(design.small_cohorts),
            )
            facts["cohort_samples"] = json.dumps(np.bincount(design.cohorts).tolist())
        if len(study.tables) > 1:
            facts["main_table"] = study.tables[0].name
        return build_network(
            table,
            edges,
            self.estimator.method,
            keep_all_pairs=self.estimator.max_fdr == 1,
            taxonomy=self._node_lineages(study),
            node_attributes=node_attributes,
            pool=pool or SERIAL,
            **facts,
        )

    def _node_lineages(self, study: Study) -> pd.Series | None:
        """Return the taxonomy by node. Where tables share an ID, the nth taxonomy is the nth table's."""
        taxonomy = self.all_taxonomies()
        if taxonomy is None or "members" in study.tables[0].attributes:
            return None
        own = [
            lineages.rename(f"{table.name}:{{}}".format)
            for table, lineages in zip(study.tables[1:], self.extra_taxonomies or [], strict=False)
        ]
        return pd.concat([taxonomy, *own])

    def _prior_edges(self, study: Study) -> np.ndarray | None:
        """Return `Study.prior`."""
        if self.prior is None:
            return None
        from q2_micronet.networks.topology import topology_of
        from q2_micronet.types.graphs import by_feature

        if self.prior.is_directed():
            raise InputError(
                "The prior network is directed. Give one that `infer` made, or an undirected one."
            )
        require_other_samples(study.tables[0], self.prior.graph)
        nodes, known = topology_of(by_feature(self.prior))
        rows = pd.Index(study.feature_ids()).get_indexer(nodes)
        if (rows < 0).all():
            raise InputError(
                f"The prior network has none of the table's features. Its nodes are {name_some(nodes)}, but "
                f"the features are {name_some(study.feature_ids())}."
            )
        edges = np.column_stack([np.sort([rows[known.source], rows[known.target]], axis=0).T, known.sign])
        return edges[(edges[:, 0] >= 0) & (edges[:, 0] != edges[:, 1]) & (edges[:, 2] != 0)].astype(np.int64)


def _with_members(table: PreparedTable, summed: pd.Series | None) -> PreparedTable:
    """Record which of the user's features each of the table's is the sum of."""
    if summed is None:
        return table
    members = summed.groupby(summed).groups
    return replace(
        table, attributes={"members": [json.dumps(sorted(members[id_])) for id_ in table.feature_ids]}
    )
