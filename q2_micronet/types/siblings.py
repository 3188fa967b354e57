"""Finds q2-makarsa or q2-SCNIC. Each registers a type named `Network`, and a second
registration of that name would stop QIIME 2 from loading any plugin."""

from importlib.util import find_spec

from rachis.plugin import Plugin
from rachis.sdk import PluginManager

_PACKAGES = ("q2_makarsa", "q2_SCNIC")


def owner_of_network() -> Plugin | None:
    """Return the installed plugin that registers `Network`, if there is one."""
    # Listing entry points takes tens of milliseconds, so it waits for a package that can be found.
    for package in filter(find_spec, _PACKAGES):
        for entry_point in PluginManager.iter_entry_points():
            if entry_point.module.startswith(f"{package}."):
                plugin = entry_point.load()
                if "Network" in plugin.type_fragments:
                    return plugin
    return None
