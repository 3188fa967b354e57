"""`infer`'s arguments, for every action that takes them."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import biom
import pandas as pd
import qiime2
from decorator import FunctionMaker

from q2_micronet.core.edges import Edges
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.study import MAIN_TABLE, Study, prepare_study
from q2_micronet.errors import InputError
from q2_micronet.views import Graph


@dataclass(frozen=True)
class Inference:
    """A study as the user gave it, and the estimator to run on it."""

    table: biom.Table
    taxonomy: pd.Series = None
    extra_tables: biom.Table = None  # a list of them; QIIME 2 wants the view of one
    metadata: qiime2.Metadata = None
    covariates: list[str] | None = None
    subject_column: str | None = None
    shared_samples_only: bool = False
    estimator: MicroNet = field(default_factory=MicroNet)

    def arguments(self) -> dict[str, Any]:
        """Return the arguments by name, to hand on to another action."""
        values = vars(self) | vars(self.estimator)
        return {name: values[name] for name in PARAMETERS}

    def refuse_idle_metadata(self) -> None:
        """Refuse metadata of which no column is named: the user would think it adjusted for."""
        if self.metadata is not None and not self.covariates and self.subject_column is None:
            raise InputError(
                "`metadata` was given, but nothing would be adjusted for. Name its columns in `covariates` "
                "or `subject_column`, or leave it out."
            )

    def study(self) -> Study:
        """Return the checked and filtered study, if the method can honour all of it."""
        self.estimator.check(
            covariates=self.covariates, subject_column=self.subject_column, extra_tables=self.extra_tables
        )
        return prepare_study(
            [self.table, *(self.extra_tables or [])],
            self.estimator.min_prevalence,
            None if self.metadata is None else self.metadata.to_dataframe(),
            self.covariates,
            self.subject_column,
            self.shared_samples_only,
        )

    def network(self, study: Study, edges: Edges) -> Graph:
        """Return the graph of the `edges` that were found in `study`, or in some of its samples."""
        from q2_micronet.networks.build import build_network

        table, node_attributes = study.joined()
        facts: dict = {
            "max_fdr": float(self.estimator.max_fdr),
            "covariates": json.dumps(list(self.covariates or [])),
        }
        if self.subject_column is not None:
            facts["subject_column"] = self.subject_column
        if node_attributes:
            facts["main_table"] = MAIN_TABLE
        return build_network(
            table,
            edges,
            self.estimator.method,
            keep_all_pairs=self.estimator.max_fdr == 1,
            taxonomy=self.taxonomy,
            node_attributes=node_attributes,
            **facts,
        )


_STUDY = {name: p for name, p in inspect.signature(Inference).parameters.items() if name != "estimator"}
_SETTINGS = {name: p for name, p in inspect.signature(MicroNet).parameters.items() if name != "options"}
PARAMETERS = _STUDY | _SETTINGS


def takes_inference(*, without: tuple[str, ...] = ()) -> Callable[[Callable], Callable]:
    """Spell out an action's parameter `inference` as `PARAMETERS`, since QIIME 2 reads each signature.

    The action may name one of them itself, to require it. Those in `without` keep their defaults.
    """

    def spell_out(action: Callable) -> Callable:
        own = inspect.signature(action)
        parameters = [PARAMETERS["table"] if p.name == "inference" else p for p in own.parameters.values()]
        skipped = {"table", *own.parameters, *without}
        parameters += [p for name, p in PARAMETERS.items() if name not in skipped]

        def call(arguments: dict[str, Any]) -> Any:
            study, settings, others = (
                {name: value for name, value in arguments.items() if name in names}
                for names in (_STUDY, _SETTINGS, own.parameters)
            )
            return action(inference=Inference(**study, estimator=MicroNet(**settings)), **others)

        # A `__signature__` would not do: QIIME 2 copies it to a function without the first parameter.
        function = FunctionMaker.create(
            f"{action.__name__}({', '.join(p.name for p in parameters)})",
            "return _call(locals())",
            {"_call": call},
            defaults=tuple(p.default for p in parameters if p.default is not p.empty),
            doc=action.__doc__,
            module=action.__module__,
            addsource=False,
        )
        if "ctx" not in own.parameters:  # QIIME 2 refuses annotations on a pipeline
            function.__annotations__ = {p.name: p.annotation for p in parameters}
            function.__annotations__["return"] = own.return_annotation
        return function

    return spell_out
