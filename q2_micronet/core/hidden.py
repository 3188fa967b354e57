"""What the user is told of the structure that was found: clusters, factors, and samples that go together."""

import json
from dataclasses import dataclass

import numpy as np

from q2_micronet.core.ordering import content_order, with_feature_order
from q2_micronet.core.precision import Precision
from q2_micronet.core.precision.moments import Moments, gather_moments, pilot_features
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study


@dataclass(frozen=True)
class Hidden:
    """The clusters, and then the factors."""

    loadings: np.ndarray  # (features, k), each feature's correlation with each
    whole: np.ndarray  # (samples, any), the scores of the factors that are removed in full
    facts: dict[str, str]  # what a network stores of the samples
    node_attributes: dict[str, np.ndarray]


def describe_hidden(moments: Moments, precision: Precision) -> Hidden:
    """Describe the clusters of `moments` and the factors of `precision`."""
    first = moments.directions.basis.shape[1]
    vectors, shares = (
        precision.directions.basis[:, first:].astype(np.float32),
        precision.directions.removed[first:],
    )
    covariances = moments.adjusted.covariance @ vectors
    loadings = np.hstack(
        [moments.cluster_loadings, covariances / np.sqrt((covariances * vectors).sum(axis=0))]
    )
    factors = (vectors[pilot_features(len(vectors))].T @ moments.pilot)[:, np.argsort(moments.samples)]
    clusters, groups = _of_samples(moments)
    together = np.bincount(groups)[groups] > 1
    groups = np.unique(np.where(together, groups, -1), return_inverse=True)[1] - (not together.all())
    facts = {
        "factor_scores": np.vstack([clusters.T, factors / factors.std(axis=1, keepdims=True)])
        .astype(float)
        .round(3),
        "factor_shares": np.append(np.ones(clusters.shape[1]), shares.round(3)),
        "sample_groups": groups,
    }
    clear = np.abs(loadings) > 3 / np.sqrt(moments.marginal.errors.samples)
    shown = np.where(clear, loadings.astype(float).round(4), np.nan)
    return Hidden(
        loadings,
        factors[shares == 1].T,
        {name: json.dumps(values.tolist()) for name, values in facts.items()},
        {f"factor_{k}": column for k, column in enumerate(shown.T, 1)},
    )


def find_sample_kinds(study: Study, pool: Workers) -> tuple[np.ndarray, np.ndarray]:
    """Return the samples' clusters (samples, clusters - 1) as 0 and 1, and their groups as 0, 1, ..."""
    features, samples = content_order(study)
    return _of_samples(gather_moments(with_feature_order(study, features), samples, True, pool))


def _of_samples(moments: Moments) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(moments.samples)
    return moments.memberships[order].round(), np.unique(moments.groups[order], return_inverse=True)[1]
