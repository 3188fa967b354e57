import json
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse

from q2_micronet import MicroNet
from q2_micronet.core.precision import moments
from q2_micronet.core.study import Study, prepare_study, table


@pytest.fixture
def small_blocks(monkeypatch):
    """Make 1,200 samples count as very many."""
    for module in (moments, table):
        monkeypatch.setattr(module, "MOST_SAMPLES_AT_ONCE", 800)
    monkeypatch.setattr(table, "MOST_DENSE_CELLS", 0)


@pytest.fixture
def case(studies):
    return studies.batches(studies.Community(60, "random", 2), 1_200)


def test_blocks_of_samples_give_the_network_of_the_whole(case, request, as_table):
    whole = MicroNet().fit(case.counts.T)
    request.getfixturevalue("small_blocks")
    blocked = MicroNet().fit(scipy.sparse.csr_matrix(case.counts.T))

    assert scipy.sparse.issparse(prepare_study([as_table(case.counts)], 0.1).tables[0].values)
    first, second = whole.weights_ != 0, blocked.weights_ != 0
    assert np.sum(first & second) / np.sum(first | second) > 0.8
    np.testing.assert_allclose(blocked.weights_[first & second], whole.weights_[first & second], atol=0.05)
    assert blocked.edges_.facts["effective_samples"] == pytest.approx(1_200, rel=0.05)
    factor = np.array(json.loads(blocked.edges_.facts["factor_scores"]))[0]
    means = {run: factor[case.metadata["run"] == run].mean() for run in set(case.metadata["run"])}
    assert np.corrcoef(factor, [means[run] for run in case.metadata["run"]])[0, 1] > 0.9


@pytest.mark.usefixtures("small_blocks")
def test_each_cut_between_blocks_parts_one_subject_at_most(case, as_table):
    who = np.random.default_rng(0).integers(150, size=1_200)
    study = prepare_study([as_table(case.counts)], 0.1)
    parts = moments._blocks(Study(study.tables, replace(study.design, subjects=who)), np.arange(1_200))
    assert sorted(np.concatenate(parts)) == list(range(1_200))
    assert sum(len(set(who[part])) for part in parts) <= len(set(who)) + len(parts) - 1
