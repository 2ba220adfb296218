import numpy as np
from hypothesis import given

from edgegauge.prediction.pruning import worth_keeping
from tests.helpers import randoms


@given(randoms)
def test_pruning_costs_no_more_than_its_slack_for_any_weights(random):
    terms, slack = np.cumsum(random.normal(size=(6, 60)), axis=1).round(1) / 20, random.choice([0, 0.02])
    kept = worth_keeping(terms, 7, slack)
    weights = np.column_stack([random.dirichlet([0.3] * 5, 500), random.exponential(3, 500)])
    assert kept[0] == 7
    assert ((weights @ terms).max(axis=1) - (weights @ terms[:, kept]).max(axis=1)).max() <= slack + 1e-9
    assert not any((terms[:, [row]] < terms).all(axis=0).any() for row in kept[1:])
