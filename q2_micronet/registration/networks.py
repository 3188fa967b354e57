"""Declares the actions that work on from a finished network."""

from qiime2.plugin import Choices, Float, Plugin, Range, Str

from q2_micronet.actions.examples import networks as examples
from q2_micronet.actions.filter_edges import SIGN_CHOICES, filter_edges
from q2_micronet.registration.common import citations, parameters
from q2_micronet.types import Network

MODULES_AND_ROLES = [
    citations[key]
    for key in ("blondel2008louvain", "gomez2009signed", "guimera2005cartography", "olesen2007modularity")
]


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        function=filter_edges,
        name="Filter the edges of a network",
        description=(
            "Keeps the edges that are sure enough, strong enough or of one sign. Every taxon stays, and its "
            "degree, module and role are worked out anew."
        ),
        inputs={"network": Network},
        input_descriptions={"network": "The network to filter."},
        **parameters(
            max_q_value=(
                Float % Range(0, 1, inclusive_start=False, inclusive_end=True),
                "The share of false edges that you accept. It can be looser than the network's own only if "
                "the network kept all its pairs. Left empty: the network's own.",
            ),
            min_weight=(Float % Range(0, None), "Drop edges weaker than this, whichever their sign."),
            max_weight=(
                Float % Range(0, None),
                "Drop edges stronger than this, whichever their sign. Left empty: no limit.",
            ),
            sign=(
                Str % Choices(*SIGN_CHOICES),
                "Keep only positive, only negative or only U-shaped (non-monotonic) associations.",
            ),
        ),
        outputs=[("filtered_network", Network)],
        output_descriptions={"filtered_network": "The same taxa with the edges that remain."},
        citations=MODULES_AND_ROLES,
        examples={"strong_positive_edges": examples.strong_positive_edges},
    )
