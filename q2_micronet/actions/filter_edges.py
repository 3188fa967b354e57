"""The `filter_edges` action."""

from q2_micronet.errors import InputError
from q2_micronet.views import Graph

SIGN_CHOICES = ("any", "positive", "negative", "non-monotonic")


def filter_edges(
    network: Graph,
    max_q_value: float | None = None,
    min_weight: float = 0.0,
    max_weight: float | None = None,
    sign: str = "any",
) -> Graph:
    """Return the network with only the edges within the bounds. Weights are bounded by absolute value."""
    from q2_micronet.networks.filtering import filter_network
    from q2_micronet.types.graphs import by_feature

    if sign not in SIGN_CHOICES:
        raise InputError(f"sign must be one of {', '.join(SIGN_CHOICES)}, not {sign!r}.")
    return filter_network(by_feature(network), max_q_value, min_weight, max_weight, sign)
