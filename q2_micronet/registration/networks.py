"""Declares the actions that work on from a finished network."""

from qiime2.plugin import Bool, Choices, Float, Int, List, Plugin, Range, Str

from q2_micronet.actions.examples import networks as examples
from q2_micronet.actions.filter_edges import LINK_CHOICES, SIGN_CHOICES, filter_edges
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
            "Keeps the edges that are sure enough, strong enough, of one kind or near some node. Every "
            "taxon stays, and its degree, module and role are worked out anew."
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
            link=(
                Str % Choices(*LINK_CHOICES),
                "In a network of associated pairs, keep only the direct, indirect or undetermined ones.",
            ),
            between_tables=(
                Bool,
                "Keep only edges whose ends come from different tables, such as a taxon and a measurement.",
            ),
            around=(
                List[Str],
                "Keep only the edges among these nodes and their neighbours. Give IDs, labels, or names "
                "of taxa such as Fusobacterium.",
            ),
            steps=(Int % Range(1, None), "How many edges away from a node of `around` a neighbour may be."),
        ),
        outputs=[("filtered_network", Network)],
        output_descriptions={"filtered_network": "The same taxa with the edges that remain."},
        citations=MODULES_AND_ROLES,
        examples={"strong_positive_edges": examples.strong_positive_edges},
    )
