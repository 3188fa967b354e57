"""Declares `visualize`."""

from q2_types.feature_data import FeatureData, Taxonomy
from rachis.plugin import Metadata, Plugin

from q2_micronet.actions.visualize import visualize
from q2_micronet.registration.common import parameters
from q2_micronet.registration.inference import AnyTable
from q2_micronet.registration.networks import MODULES_AND_ROLES
from q2_micronet.types import Network


def register(plugin: Plugin) -> None:
    plugin.visualizers.register_function(
        function=visualize,
        name="Draw and explore a network",
        description=(
            "Makes one page on which you can search, colour and filter the network, and download it as a "
            "figure. The page also shows the network's modules, hubs and robustness, and what was left out."
        ),
        inputs={"network": Network, "taxonomy": FeatureData[Taxonomy], "table": AnyTable},
        input_descriptions={
            "network": "The network to draw.",
            "taxonomy": "Names and colours the taxa. Not needed if the network was inferred with one.",
            "table": "The table that the network was inferred from, to plot the samples behind any edge.",
        },
        **parameters(
            metadata=(
                Metadata,
                "A table with one row a feature (not one a sample). Any of its columns can colour the taxa.",
            ),
            measurements=(
                Metadata,
                "The values of the network's measurements and variables, one row a sample, to plot the "
                "samples behind their edges.",
            ),
        ),
        citations=MODULES_AND_ROLES,
    )
