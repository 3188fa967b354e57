"""The `evaluate` action."""

from dataclasses import asdict

from networkx import Graph

from q2_micronet.errors import InputError, name_some


def evaluate(
    output_dir: str,
    truth: Graph,
    networks: list[Graph],
    labels: list[str] | None = None,
    ignore_unknown_features: bool = False,
) -> None:
    """Write a page that scores each of `networks` against `truth`."""
    from q2_micronet.networks.labels import label_networks
    from q2_micronet.reports.evaluate import write_evaluation
    from q2_micronet.simulation.scoring import count_pairs, edges_of, score_edges
    from q2_micronet.types.graphs import by_feature

    truth, labelled = by_feature(truth), label_networks(list(map(by_feature, networks)), labels)
    known, features = set(truth), {label: set(network) for label, network in labelled.items()}
    for label, own in features.items():
        if len(own & known) < 2:
            raise InputError(
                f"Network {label!r} shares no pair of features with the truth. It has "
                f"{name_some(sorted(own)) or 'none'}; the truth has {name_some(sorted(known)) or 'none'}."
            )
    everything = known if ignore_unknown_features else known.union(*features.values())
    rows = {feature: row for row, feature in enumerate(sorted(everything))}
    real = edges_of(truth, rows)

    scores, rankings = {}, []
    for label, network in labelled.items():
        found = edges_of(network, rows)
        accuracy, ranking = score_edges(real, found, len(rows))
        scores[label] = asdict(accuracy) | {"scored_pairs": len(found.score)}
        if "forecast_gain" in network.graph:
            scores[label]["forecast_gain"] = network.graph["forecast_gain"]
        rankings.append(ranking)
    mismatches = [
        {"missing": sorted(known - own), "unknown": sorted(own - known)} for own in features.values()
    ]
    facts = {
        "features": len(rows),
        "pairs": count_pairs(len(rows), truth.is_directed()),
        "directed": truth.is_directed(),
        "ignoresUnknown": ignore_unknown_features,
    }
    write_evaluation(output_dir, scores, rankings, mismatches, facts)
