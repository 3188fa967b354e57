"""The `infer` action, whose signature gives their parameters to all the actions that run it."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any

import biom
import pandas as pd
from networkx import Graph
from rachis import Metadata

from q2_micronet.actions.inference import Inference
from q2_micronet.core.estimator import MicroNet


# The help lists the parameters in this order: those that users change most come first.
def infer(
    table: biom.Table,
    taxonomy: pd.Series | None = None,
    extra_tables: list[biom.Table] | None = None,
    metadata: Metadata | None = None,
    covariates: list[str] | None = None,
    subject_column: str | None = None,
    time_column: str | None = None,
    cohort_column: str | None = None,
    load_column: str | None = None,
    spike_ins: list[str] | None = None,
    concentrations: bool = False,
    edges: str = MicroNet.edges,
    max_fdr: float = MicroNet.max_fdr,
    min_prevalence: float = MicroNet.min_prevalence,
    rank: str | None = None,
    variables: list[str] | None = None,
    measurements: Metadata | None = None,
    extra_taxonomies: list[pd.Series] | None = None,
    table_names: list[str] | None = None,
    shared_samples_only: bool = False,
    prior: Graph | None = None,
    threads: int = MicroNet.threads,
    random_seed: int = MicroNet.random_seed,
    find_structure: bool = MicroNet.find_structure,
    method: str = MicroNet.method,
    sweeps: int | None = MicroNet.sweeps,
    initial_temperature: float | None = MicroNet.initial_temperature,
    cooling_rate: float | None = MicroNet.cooling_rate,
) -> Graph:
    """Return the network of which features of `table`, and of any `extra_tables`, depend directly."""
    inference = Inference(**locals())
    from q2_micronet.core.runtime import workers

    inference.refuse_idle_metadata()
    with workers(threads) as pool:
        study = inference.study(pool.map)
        return inference.network(study, inference.estimator.estimate(study, pool), pool)


PARAMETERS = inspect.signature(infer).parameters


def takes_inference(*, without: Collection[str] = ("cohort_column",)) -> Callable[[Callable], Callable]:
    """Give an action the parameters of `infer`, and hand them to it as its parameter `inference`.

    The action may name one of them itself, to require it. Those in `without` keep their defaults. Its own
    parameters come first, but those after a `*` stand with the technical ones, before `threads`.
    """

    def decorate(action: Callable) -> Callable:
        own = inspect.signature(action)
        first = [PARAMETERS["table"] if p.name == "inference" else p for p in own.parameters.values()]
        late = [p.replace(kind=p.POSITIONAL_OR_KEYWORD) for p in first if p.kind is p.KEYWORD_ONLY]
        first = [p for p in first if p.kind is not p.KEYWORD_ONLY]
        rest = [p for name, p in PARAMETERS.items() if name not in {"table", *own.parameters, *without}]
        split = rest.index(PARAMETERS["threads"])
        signature = own.replace(parameters=[*first, *rest[:split], *late, *rest[split:]])

        @functools.wraps(action)
        def function(*args: Any, **kwargs: Any) -> Any:
            given = signature.bind(*args, **kwargs).arguments
            inference = Inference(**{name: given.get(name, p.default) for name, p in PARAMETERS.items()})
            return action(inference=inference, **{k: v for k, v in given.items() if k in own.parameters})

        function.__signature__ = signature  # type: ignore[attr-defined]
        return function

    return decorate
