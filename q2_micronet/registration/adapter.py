"""Lets an action be an ordinary function, by registering it in QIIME 2's own terms.

- Of a list or a dictionary of artifacts, QIIME 2 wants the view of one.
- A pipeline's inputs are artifacts, whatever the actions that it hands them to make of them.
- QIIME 2 wants a result of exactly the annotated class, which a `DiGraph` is not. And beside q2-makarsa or
  q2-SCNIC the view `networkx.Graph` is theirs, with nodes named `n0`, `n1` and so on. So it gets `GraphView`.
- Galaxy shows no help beside a list of choices, so the action's description repeats that help.
"""

import functools
import inspect
import re
from collections.abc import Callable
from types import NoneType
from typing import Any, get_args, get_origin

import networkx as nx
from rachis import Artifact
from rachis.plugin import Plugin

from q2_micronet.registration.examples import EXAMPLES
from q2_micronet.types.transformers import GraphView


def adapt_actions(plugin: Plugin) -> None:
    """Adapt every action that `plugin` registers from now on. With `hidden=True`, users are not shown it."""
    for actions in (plugin.methods, plugin.visualizers, plugin.pipelines):
        actions.register_function = functools.partial(_register, actions.register_function)


def _register(register: Callable, function: Callable, hidden: bool = False, **details: Any) -> None:
    @functools.wraps(function)
    def adapted(*context: Any, **arguments: Any) -> Any:
        return _wrapped(function(*context, **{name: _unwrapped(v) for name, v in arguments.items()}))

    own = inspect.signature(function)
    is_pipeline = "ctx" in own.parameters
    views = {name: parameter.annotation for name, parameter in own.parameters.items()}
    for name in details["inputs"]:
        views[name] = Artifact if is_pipeline else _view(views[name])
    views["return"] = own.return_annotation if is_pipeline else _view(own.return_annotation)

    # QIIME 2 names an action after its function, and hides those that start with an underscore.
    adapted.__name__ = f"_{function.__name__}" if hidden else function.__name__
    adapted.__annotations__ = views
    adapted.__signature__ = own.replace(  # type: ignore[attr-defined]
        parameters=[parameter.replace(annotation=views[name]) for name, parameter in own.parameters.items()]
    )
    if hidden:  # no one reads its help, which every `qiime` command would take time to lay out
        details |= {"input_descriptions": {}, "parameter_descriptions": {}}
    for name, text in details.get("parameter_descriptions", {}).items():
        if "Choices" in repr(details["parameters"][name]):
            details["description"] += f"\n\n{name}: {text}"
    outputs = [name for name, _ in details.get("outputs", [("visualization", None)])]
    examples = EXAMPLES.get(adapted.__name__, {}).items()
    register(
        adapted, **details, examples={name: one.usage(adapted.__name__, outputs) for name, one in examples}
    )


def _view(annotation: Any) -> Any:
    parts = [part for part in get_args(annotation) if part is not NoneType]
    if get_origin(annotation) is tuple:
        return tuple(map(_view, parts))
    if parts:  # X | None, list[X] or dict[str, X]
        return _view(parts[-1])
    return GraphView if annotation in (nx.Graph, nx.DiGraph) else annotation


def _unwrapped(argument: Any) -> Any:
    if isinstance(argument, list):
        return list(map(_unwrapped, argument))
    return argument.graph if isinstance(argument, GraphView) else argument


def _wrapped(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_wrapped, result))
    if isinstance(result, dict) and all(isinstance(item, nx.Graph) for item in result.values()):
        return dict(zip(_file_names(list(result)), map(GraphView, result.values()), strict=True))
    return GraphView(result) if isinstance(result, nx.Graph) else result


def _file_names(names: list[str]) -> list[str]:
    """Return the keys of a `Collection`, which name its files. If two would be alike, all are numbered."""
    keys = [re.sub(r"[^\w+.-]|^\.", "_", name)[:50] for name in names]
    if len({key.casefold() for key in keys}) == len(keys):
        return keys
    return [f"{number}_{key}" for number, key in enumerate(keys, 1)]
