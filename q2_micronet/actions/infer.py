"""The `infer` action."""

from networkx import Graph

from q2_micronet.actions.inference import Inference, takes_inference


@takes_inference()
def infer(inference: Inference) -> Graph:
    """Return the network of which features of `table`, and of a list of `extra_tables`, depend directly."""
    from q2_micronet.core.runtime import workers

    inference.refuse_idle_metadata()
    with workers(inference.estimator.threads) as pool:
        study = inference.study(pool.map)
        return inference.network(study, inference.estimator.estimate(study, pool), pool)
