"""Usage examples of the actions that work on from a finished network."""

from typing import Any

import biom
import numpy as np
import pandas as pd
import rachis

from q2_micronet.actions.examples.tables import counted
from q2_micronet.actions.infer import infer
from q2_micronet.actions.simulate import simulate

_SAMPLES = pd.Index([f"sample-{i}" for i in range(60)], name="id")
_PH = np.linspace(4, 8, len(_SAMPLES))


def ring_network() -> rachis.Artifact:
    _, network = simulate(topology="watts-strogatz", n_samples=50, n_features=30)
    return rachis.Artifact.import_data("Network", network)


def strong_positive_edges(use: Any) -> None:
    (filtered,) = use.action(
        use.UsageAction("micronet", "filter_edges"),
        use.UsageInputs(network=use.init_artifact("network", ring_network), min_weight=0.2, sign="positive"),
        use.UsageOutputNames(filtered_network="positive"),
    )
    filtered.assert_has_line_matching("network.g*ml", r".*Filtered from 60 edges to \d+: .* positive only.*")


def _table() -> rachis.Artifact:
    """Return 30 taxa, of which the first four rise with pH."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(30, len(_SAMPLES)))
    hidden[:4] += _PH - 6
    return counted(30 * np.exp(hidden), _SAMPLES, rng)


def _chains() -> rachis.Artifact:
    import networkx as nx

    graph = nx.empty_graph(f"taxon-{j}" for j in range(30))
    graph.add_edges_from(((f"taxon-{j}", f"taxon-{j + 1}") for j in (0, 1, 2, 10, 11, 20)), weight=0.4)
    return rachis.Artifact.import_data("Network", graph)


def _run(use: Any, action: str, output: str, **arguments: Any) -> Any:
    inputs = {"table": use.init_artifact("table", _table), "network": use.init_artifact("network", _chains)}
    return use.action(
        use.UsageAction("micronet", action),
        use.UsageInputs(**inputs, **arguments),
        use.UsageOutputNames(**{output: output}),
    )[0]


def table_by_module(use: Any) -> None:
    _run(use, "summarize_modules", "module_table").assert_output_type("FeatureTable[Frequency]")


def cohesion_and_scores(use: Any) -> None:
    properties = _run(use, "describe_samples", "sample_properties")
    properties.assert_has_line_matching("sample-properties.tsv", r"sample-0\t(30|29\.\d+)\t(6|5\.\d+)\t.*")


def _metadata(use: Any) -> Any:
    return use.init_metadata("metadata", lambda: rachis.Metadata(pd.DataFrame({"ph": _PH}, _SAMPLES)))


def modules_and_ph(use: Any) -> None:
    page = _run(use, "relate", "visualization", metadata=_metadata(use), variables=["ph"])
    page.assert_has_line_matching("effects.tsv", r"module_1\tph\tph\t60\t0\.[789].*")


def two_networks(use: Any) -> None:
    def network(edges: str) -> Any:
        return use.init_artifact(
            edges,
            lambda: rachis.Artifact.import_data("Network", infer(_table().view(biom.Table), edges=edges)),
        )

    (summary,) = use.action(
        use.UsageAction("micronet", "summarize_study"),
        use.UsageInputs(direct_network=network("direct"), associated_network=network("associated")),
        use.UsageOutputNames(visualization="summary"),
    )
    summary.assert_has_line_matching("methods.txt", r".* from 30 features in 60 samples.*")


def table_and_metadata(use: Any) -> None:
    names = ["direct_network", "associated_network", "module_table", "sample_properties", "summary"]
    names += ["direct_visualization", "associated_visualization"]
    results = use.action(
        use.UsageAction("micronet", "core_network"),
        use.UsageInputs(table=use.init_artifact("table", _table), metadata=_metadata(use)),
        use.UsageOutputNames(**dict(zip(names, names, strict=True))),
    )
    results.associated_network.assert_has_line_matching(
        "network.g*ml", r'.*<edge source="taxon-0" target="taxon-1".*'
    )
