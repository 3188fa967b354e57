import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from q2_micronet import MicroNet
from q2_micronet.errors import InputError


def test_results_follow_the_columns_of_x_whatever_is_filtered(planted_counts):
    frame = pd.DataFrame(planted_counts.T, columns=[f"otu{29 - j}" for j in range(30)])
    frame.insert(0, "absent", 0.0)

    model = MicroNet().fit(frame)

    assert np.argwhere(np.triu(model.weights_)).tolist() == [[1, 2], [3, 4]]
    assert model.weights_[2, 1] > 0.6 > -0.6 > model.weights_[3, 4]
    assert (model.probabilities_[0] == 0).all()
    assert (model.q_values_[0] == 1).all()
    assert model.q_values_[1, 2] < 1e-6
    assert list(model.feature_names_in_) == list(frame)


def test_it_is_cloned_and_set_as_scikit_learn_s_estimators_are(planted_counts):
    model = clone(MicroNet(max_fdr=0.01)).set_params(method="spearman", options={"min_correlation": 0.5})
    assert model.get_params()["max_fdr"] == 0.01
    assert np.count_nonzero(model.fit(planted_counts.T).weights_) == 4
    assert np.isnan(model.probabilities_).all()


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        ({}, {"X": [["a"] * 5] * 20}, "table of numbers"),
        ({}, {"X": -np.ones((20, 5))}, "not negative"),
        ({}, {"subjects": [1, 2]}, "`subjects` has 2"),
        ({"edges": "all"}, {}, "edges must be one of"),
        ({"method": "published", "edges": "associated"}, {}, "cannot take 'edges'"),
    ],
)
def test_an_error_names_the_cause(planted_counts, settings, given, message):
    with pytest.raises(InputError, match=message):
        MicroNet(**settings).fit(**{"X": planted_counts.T, **given})
