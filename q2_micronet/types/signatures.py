"""Lets actions take and return `networkx.Graph`, which QIIME 2 alone would not.

It wants a result of exactly the annotated class, which a `DiGraph` is not. And beside q2-makarsa or
q2-SCNIC that view is theirs, with nodes named `n0`, `n1` and so on. So it is told of `GraphView` instead.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import networkx as nx
from decorator import FunctionMaker
from qiime2.plugin import Plugin


@dataclass(frozen=True)
class GraphView:
    graph: nx.Graph


def adapt_actions(plugin: Plugin) -> None:
    """Adapt every method and visualizer that `plugin` registers from now on."""
    for actions in (plugin.methods, plugin.visualizers):
        actions.register_function = functools.partial(_register, actions.register_function)


def _register(register: Callable, function: Callable, **details: Any) -> None:
    def call(arguments: dict) -> Any:
        results = function(**_each(lambda v: v.graph if isinstance(v, GraphView) else v, arguments))
        return _each(lambda result: GraphView(result) if isinstance(result, nx.Graph) else result, results)

    adapted = FunctionMaker.create(function, "return _call(locals())", {"_call": call}, addsource=False)
    adapted.__annotations__ = _each(
        lambda view: GraphView if view in (nx.Graph, nx.DiGraph) else view, function.__annotations__
    )
    register(function if adapted.__annotations__ == function.__annotations__ else adapted, **details)


def _each(change: Callable, value: Any) -> Any:
    """Change a value, or every value in a collection."""
    if isinstance(value, dict):
        return {key: _each(change, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_each(change, item) for item in value)
    return change(value)
