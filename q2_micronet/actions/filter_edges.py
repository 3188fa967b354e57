"""The `filter_edges` action."""

from networkx import Graph

from q2_micronet.errors import InputError

SIGN_CHOICES = ("any", "positive", "negative", "non-monotonic")
LINK_CHOICES = ("any", "direct", "indirect", "undetermined")


def filter_edges(
    network: Graph,
    max_q_value: float | None = None,
    min_weight: float = 0.0,
    max_weight: float | None = None,
    sign: str = "any",
    link: str = "any",
    between_tables: bool = False,
    around: list[str] | None = None,
    steps: int = 1,
) -> Graph:
    """Return the network with only the edges within the bounds. Weights are bounded by absolute value."""
    from q2_micronet.networks.filtering import filter_network
    from q2_micronet.types.graphs import by_feature

    for name, value, choices in (("sign", sign, SIGN_CHOICES), ("link", link, LINK_CHOICES)):
        if value not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    if steps < 1 or (steps > 1 and not around):
        raise InputError(
            "steps is how far to go from the nodes named in `around`: give those, and 1 or more."
        )
    bounds = (max_q_value, min_weight, max_weight, sign, link, between_tables, around, steps)
    return filter_network(by_feature(network), *bounds)
