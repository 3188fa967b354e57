"""The `core_network` pipeline, and its first page."""

import pandas as pd
import rachis
from networkx import Graph
from rachis import Artifact, Visualization
from rachis.plugin import IContext

from q2_micronet.actions.infer import takes_inference
from q2_micronet.actions.inference import Inference
from q2_micronet.networks import in_bulk

FIXED = ("edges", "method")  # it finds both kinds of edge, which only the default method can


@takes_inference(without=FIXED)
def core_network(
    ctx: IContext, inference: Inference
) -> tuple[Artifact, Artifact, Artifact, Artifact, Visualization, Visualization, Visualization]:
    """Infer both networks, take the modules back to the samples, and write the pages."""
    from q2_micronet.traits.overview import is_sparse

    def run(action: str, *inputs: object, **arguments: object) -> rachis.sdk.Result:
        return ctx.get_action("micronet", action)(*inputs, **arguments)[0]

    table, metadata, variables = inference.table, inference.metadata, inference.variables
    arguments = {name: value for name, value in inference.arguments().items() if name not in FIXED}
    arguments["metadata"] = metadata if inference.uses_metadata() else None
    direct, associated = ctx.get_action("micronet", "_infer_networks")(**arguments)
    summary = run("summarize_study", direct, associated, metadata)

    modular = associated if is_sparse(direct.view(Graph)) else direct
    module_table = run("summarize_modules", table, modular)
    properties = run("describe_samples", table, modular, threads=inference.estimator.threads)

    measured = inference.measurements
    if variables:
        columns = [measured and measured.to_dataframe(), metadata.to_dataframe()[variables]]
        frame = pd.concat(columns, axis=1).rename_axis("id")
        measured = rachis.Metadata(frame.loc[:, ~frame.columns.duplicated()])
    direct_page, associated_page = [
        run("visualize", network, table=table, measurements=measured) for network in (direct, associated)
    ]
    return (direct, associated, module_table, properties, summary, direct_page, associated_page)


@takes_inference(without=FIXED)
def infer_networks(inference: Inference) -> tuple[Graph, Graph]:
    """Return the direct and the associated network of one study."""
    from q2_micronet.core.runtime import workers

    with workers(inference.threads) as pool:
        study = inference.study(pool.map)
        fits = inference.estimator.estimate_both(study, pool)
        direct, associated = (inference.network(study, edges, pool) for edges in fits)
    return direct, associated


@in_bulk()
def summarize_study(
    output_dir: str, direct_network: Graph, associated_network: Graph, metadata: rachis.Metadata = None
) -> None:
    """Write the page that says what a study supports, and `methods.txt`, into `output_dir`."""
    from q2_micronet.reports.study import write_study
    from q2_micronet.traits.overview import survey

    frame = None if metadata is None else metadata.to_dataframe()
    write_study(output_dir, survey(direct_network, associated_network, frame))
