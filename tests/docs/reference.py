"""Writes the tables of docs/parameters.md from the registered plugin: python tests/docs/reference.py."""

import re
from pathlib import Path

from qiime2.sdk import PluginManager

PAGE = Path(__file__).resolve().parents[2] / "docs/parameters.md"
LONGEST_DEFAULT = 36


def default_and_help(spec):
    """Return a parameter's default as text, taken from its help where that says what "left empty" means."""
    help_, _, left_empty = spec.description.partition(" Left empty: ")
    if not spec.has_default():
        return "required", help_
    if spec.default is None:
        return left_empty.removesuffix(".").partition(", which")[0], help_
    return ("off", "on")[spec.default] if isinstance(spec.default, bool) else str(spec.default), help_


def infer_rows(action):
    yield from [("Input or parameter", "Default", "Meaning"), ("---",) * 3]
    for name, spec in {**action.signature.inputs, **action.signature.parameters}.items():
        yield f"`{name}`", *default_and_help(spec)


def action_rows(actions):
    yield from [("Action", "Does", "Further parameters, with their defaults"), ("---",) * 3]
    listed = set()
    for action in actions:
        own = [(name, default_and_help(spec)[0]) for name, spec in action.signature.parameters.items()]
        shown = [
            f"`{name}` ({default})" if 0 < len(default) <= LONGEST_DEFAULT else f"`{name}`"
            for name, default in own
            if (name, default) not in listed
        ]
        listed.update(own, ((name, "") for name, _ in own))
        if action.id != "infer":
            yield f"`{action.id.replace('_', '-')}`", action.name, ", ".join(shown)


def rewritten(page):
    """Return `page` with fresh tables under its comments."""
    plugin = PluginManager().plugins["micronet"]
    # A parameter that several share then stands under the one that users run.
    actions = sorted(
        (action for action in plugin.actions.values() if not action.id.startswith("_")),
        key=lambda a: (a.id != "infer", "benchmark" in a.id, a.type != "pipeline", a.id),
    )
    for name, rows in {"infer": infer_rows(actions[0]), "actions": action_rows(actions)}.items():
        table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        old = re.search(rf"<!-- {name} -->\n((?:\|.*\n)*)", page)
        page = page[: old.start(1)] + table + page[old.end(1) :]
    return page


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text("utf-8")), "utf-8")
