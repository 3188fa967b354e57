"""The `Network` and the other semantic types, their formats and their views."""

from rachis.plugin import Plugin, SemanticType

from q2_micronet.types import formats, results, siblings, transformers

Network = SemanticType("Network")

_DESCRIPTION = "A network whose nodes are features and whose edges are associations between them."


def register(plugin: Plugin) -> None:
    """Register whatever of the type, formats and transformers no sibling plugin has registered."""
    results.register(plugin)
    sibling = siblings.owner_of_network()
    if sibling is None:
        plugin.register_semantic_types(Network)
        plugin.register_artifact_class(Network, formats.NetworkDirectoryFormat, _DESCRIPTION)
    theirs = {name: record.format for name, record in sibling.formats.items()} if sibling else {}
    ours = {format_.__name__: format_ for format_ in formats.ALL if format_.__name__ not in theirs}
    plugin.register_formats(*ours.values())
    transformers.register(plugin, ours | theirs, sibling)
