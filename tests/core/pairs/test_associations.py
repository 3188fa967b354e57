import numpy as np
import pandas as pd
import pytest
import scipy.stats

from q2_micronet import MicroNet
from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.study import prepare_study


def associated(counts, **given):
    return MicroNet(edges="associated").fit(counts.T, **given)


def links(model):
    edges = model.edges_.take(model.edges_.selected)
    pairs = zip(edges.source.tolist(), edges.target.tolist(), strict=True)
    return dict(zip(pairs, zip(edges.attributes["link"], edges.attributes["via"], strict=True), strict=True))


def test_the_ends_of_a_chain_go_together_through_its_middle(sequence):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(40, 400))
    hidden[1] = 0.75 * hidden[0] + 0.66 * hidden[1]
    hidden[2] = -0.75 * hidden[1] + 0.66 * hidden[2]
    hidden[4] = 0.6 * (hidden[3] ** 2 - 1) + 0.5 * hidden[4]
    counts = sequence(hidden, rng, 200_000)

    model = associated(counts)

    direct = ("direct", "")
    assert (
        links(model).items()
        >= {(0, 1): direct, (1, 2): direct, (0, 2): ("indirect", "01"), (3, 4): direct}.items()
    )
    assert model.weights_[0, 2] == pytest.approx(scipy.stats.pearsonr(hidden[0], hidden[2])[0], abs=0.05)
    assert MicroNet().fit(counts.T).edges_.facts["associated_pairs"] == len(links(model)) - 1  # less the U


def test_taxa_that_share_a_hidden_run_go_together_through_it_unless_it_is_declared(sequence):
    rng = np.random.default_rng(0)
    run = np.arange(200) % 2
    counts = sequence(rng.normal(size=(60, 200)) + np.outer(rng.normal(0, 1.5, 60), run), rng)

    assert sum(link == ("indirect", "factor 1") for link in links(associated(counts)).values()) > 200
    assert len(links(associated(counts, covariates=run))) <= 1


def test_a_small_study_leaves_a_guild_s_pairs_undetermined(sequence):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(60, 30))
    hidden[:8] = 0.85 * rng.normal(size=30) + 0.53 * hidden[:8]
    found = links(associated(sequence(hidden, rng)))
    within = [link for (_, k), (link, _) in found.items() if k < 8]
    assert len(within) >= 14
    assert "undetermined" in within
    assert within.count("direct") < len(within) / 2


@pytest.mark.parametrize("n", [30, 100])
def test_the_false_share_holds(sequence, n):
    rng, true, false = np.random.default_rng(0), 0, 0
    for _ in range(8):
        hidden = rng.normal(size=(96, n))
        hidden = 0.7 * hidden + 0.7 * rng.choice([-1, 1], (96, 1)) * rng.normal(size=(12, n)).repeat(
            8, axis=0
        )
        same = [j // 8 == k // 8 for j, k in links(associated(sequence(hidden, rng)))]
        true, false = true + sum(same), false + len(same) - sum(same)
    assert true > 200
    assert false <= 0.13 * (true + false)


@pytest.mark.parametrize("kind", ["clean", "shallow", "dropouts", "subjects", "series", "replicates"])
def test_tables_without_associations_stay_nearly_empty(studies, kind):
    cases = [getattr(studies, kind)(studies.Community(80, None, seed), 200) for seed in range(4)]
    counts = [len(links(associated(case.counts))) for case in cases]
    # A few large subjects that barely differ pass for clusters, whose taxa do go together, unless declared.
    assert np.median(counts) == 0 if kind == "subjects" else sum(counts) <= 8


def test_declared_subjects_make_no_pairs_and_a_treatment_is_tested_within_them(studies, as_table):
    case = studies.subjects(studies.Community(80, None, 0), 200)
    who = case.metadata["subject"]
    assert MicroNet(edges="associated").fit(case.counts.T, subjects=who).edges_.selected.sum() <= 2

    rng = np.random.default_rng(0)
    who, after = np.arange(40) // 2, np.arange(40) % 2
    logs = 5 + rng.normal(size=(50, 20))[:, who] + 0.4 * rng.normal(size=(50, 40))
    logs[:8] += np.outer([0.9, -0.9] * 4, after)
    table = as_table(rng.poisson(np.exp(logs)))
    metadata = pd.DataFrame({"who": who, "after": after}, index=table.ids())
    study = prepare_study([table], 0.1, metadata, subject_column="who", variables=["after"])
    edges = MicroNet(edges="associated").estimate(study, SERIAL)
    partners = set(study.feature_ids()[edges.source[edges.selected & (edges.target == 50)]])
    changed = set(table.ids("observation")[:8])
    assert len(partners & changed) >= 7
    assert len(partners - changed) <= 2


def test_a_table_that_depth_explains_whole_has_no_pairs():
    assert links(associated(np.outer(np.arange(1, 71), np.arange(1, 15)))) == {}
