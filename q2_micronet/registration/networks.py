"""Declares the actions that work on from a finished network."""

from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency, PresenceAbsence, RelativeFrequency
from rachis.plugin import Bool, Choices, Float, List, Metadata, Plugin, Range, Str, TypeMap, Visualization

from q2_micronet.actions.core_network import FIXED, core_network, infer_networks, summarize_study
from q2_micronet.actions.filter_edges import LINK_CHOICES, SIGN_CHOICES, filter_edges
from q2_micronet.actions.modules import describe_samples, relate, summarize_modules
from q2_micronet.actions.visualize import visualize
from q2_micronet.registration.common import Count, citations, parameters
from q2_micronet.registration.inference import (
    CITATIONS,
    INPUT_DESCRIPTIONS,
    INPUTS,
    LOADS,
    PARAMETERS,
    AnyTable,
)
from q2_micronet.types import Network
from q2_micronet.types.results import SampleProperties

MODULES_AND_ROLES = [
    citations[key]
    for key in ("blondel2008louvain", "gomez2009signed", "guimera2005cartography", "olesen2007modularity")
]

_INPUTS = {
    "table": "The table that the network was inferred from, or other samples of the same features.",
    "network": "An undirected network. Of several tables, the taxa of the one that is given count.",
}
_MIN_MODULE_SIZE = (Count, "Leave out modules of fewer nodes than this.")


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
                "Keep only positive, only negative or only U-shaped (non-monotonic) associations, or any.",
            ),
            link=(
                Str % Choices(*LINK_CHOICES),
                "In a network of associated pairs, keep only the direct ones, only the indirect ones, which "
                "other taxa explain, only the undetermined ones, or any.",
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
            steps=(Count, "How many edges away from a node of `around` a neighbour may be."),
        ),
        outputs=[("filtered_network", Network)],
        output_descriptions={"filtered_network": "The same taxa with the edges that remain."},
        citations=MODULES_AND_ROLES,
    )
    # One type a key: q2galaxy turns a union into a filter that matches no table.
    given, summed = TypeMap(
        {Frequency: Frequency, PresenceAbsence: Frequency, RelativeFrequency: RelativeFrequency}
    )
    plugin.methods.register_function(
        function=summarize_modules,
        name="Sum a feature table by module",
        description=(
            "Adds up the taxa of each module, as `taxa collapse` does for a rank. All other features share "
            "the row `unassigned`, so each sample keeps its total. Of presence, the taxa are counted."
        ),
        inputs={"table": FeatureTable[given], "network": Network},
        input_descriptions=_INPUTS,
        **parameters(min_module_size=_MIN_MODULE_SIZE),
        outputs=[("module_table", FeatureTable[summed])],
        output_descriptions={"module_table": "A row for each module: module_1, module_2 and so on."},
    )
    plugin.methods.register_function(
        function=describe_samples,
        name="Describe each sample by a network",
        description=(
            "Gives each sample's module scores, the size, density and connectedness of the subnetwork of "
            "its taxa, its positive and negative cohesion, and any hidden factors that `infer` found."
        ),
        inputs={"table": AnyTable, "network": Network},
        input_descriptions=_INPUTS,
        **parameters("threads", min_module_size=_MIN_MODULE_SIZE),
        outputs=[("sample_properties", SampleProperties)],
        output_descriptions={"sample_properties": "A row a sample. Any action takes it as metadata."},
        citations=[citations["herren2017cohesion"]],
    )
    plugin.visualizers.register_function(
        function=relate,
        name="Relate taxa and modules to variables and measurements",
        description=(
            "Tests each taxon and each module against each variable or measurement, such as a disease or a "
            "metabolite. Gives effects with intervals, a shortlist of taxa for each, and clustered heat maps."
        ),
        inputs={"table": AnyTable, "network": Network},
        input_descriptions=_INPUTS,
        **parameters(
            "threads",
            metadata=(Metadata, "The sample metadata."),
            variables=(List[Str], "The columns to test: numbers or categories. Cells may be empty."),
            measurements=(Metadata, "Metabolites or other numbers to test, in columns or in rows."),
            feature_metadata=(
                Metadata,
                "Names for the measurements: the column `name`, or the first of text.",
            ),
            covariates=(List[Str], "The columns to adjust for, such as age or the sequencing run."),
            subject_column=(
                Str,
                "The column that says which samples come from one subject. Left empty: as the network "
                "was inferred.",
            ),
            cluster_column=(Str, "The column of the cage, family or plot that subjects share."),
            **LOADS,
            min_module_size=_MIN_MODULE_SIZE,
            max_fdr=(
                Float % Range(0, 1, inclusive_start=False, inclusive_end=True),
                "The q-value up to which an effect is marked as found, or a taxon is on a shortlist.",
            ),
        ),
        citations=[citations[key] for key in ("langfelder2008wgcna", "bell2002bias", "benjamini1995fdr")],
    )
    metadata = (
        Metadata,
        "The sample metadata. The summary says which of its columns go with any hidden structure.",
    )
    plugin.visualizers.register_function(
        function=summarize_study,
        name="Say what a study supports",
        description=(
            "One step of core-network: says in plain words what was found, what hidden structure the samples "
            "have and what to do next, with a paragraph of methods."
        ),
        inputs={"direct_network": Network, "associated_network": Network},
        input_descriptions={
            "direct_network": "A network from `infer`.",
            "associated_network": "The network of the same study with `edges` set to associated.",
        },
        **parameters(metadata=metadata),
    )
    outputs = {
        "direct_network": (Network, "The pairs that depend on each other given all others."),
        "associated_network": (Network, "All pairs that go together, directly or not."),
        "module_table": (FeatureTable[summed], "A row for each module. The summary says of which network."),
        "sample_properties": (SampleProperties, "Each sample's module scores, cohesion and factors."),
        "summary": (Visualization, "Open this first: what the study supports, and what to do next."),
        "direct_visualization": (Visualization, "The page of the direct network."),
        "associated_visualization": (Visualization, "The page of the associated network."),
    }
    own = {name: entry for name, entry in PARAMETERS.items() if name not in FIXED}
    plugin.methods.register_function(
        function=infer_networks,
        hidden=True,
        name="Infer the direct and the associated network",
        description="The first step of core-network, which fits the study once for both.",
        inputs=INPUTS,
        **parameters("random_seed", "threads", **own),
        outputs=[("direct_network", Network), ("associated_network", Network)],
        citations=CITATIONS,
    )
    plugin.pipelines.register_function(
        function=core_network,
        name="From a table to networks, modules and figures",
        description=(
            "Start here. Infers the direct and the associated network, sums the table by module, describes "
            "each sample, draws both networks, and says in plain words what the study supports."
        ),
        inputs=INPUTS | {"table": FeatureTable[given]},
        input_descriptions=INPUT_DESCRIPTIONS,
        **parameters("random_seed", "threads", **own | {"metadata": metadata}),
        outputs=[(name, kind) for name, (kind, _) in outputs.items()],
        output_descriptions={name: text for name, (_, text) in outputs.items()},
        citations=CITATIONS,
    )
