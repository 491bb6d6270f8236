from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labeltrust.report.agreement import krippendorff_alpha


def alpha_of(*observers):
    """Each observer is a string with a digit for each unit, or a dot where they gave no value."""
    votes = [(unit, int(value)) for row in observers for unit, value in enumerate(row) if value != "."]
    return krippendorff_alpha(*np.array(votes, int).reshape(-1, 2).T)


def test_alpha_matches_krippendorffs_worked_example_with_missing_data():
    # "Computing Krippendorff's Alpha-Reliability" (2011), example C: four observers and twelve units.
    assert alpha_of("123321412...", "1233224125.3", ".3332342251.", "12332441251.") == pytest.approx(0.743, abs=5e-4)


def test_alpha_matches_krippendorffs_worked_example_for_binary_data():
    # The same paper, example A.
    assert alpha_of("0100000010", "1110010000") == pytest.approx(0.095, abs=5e-4)


@pytest.mark.parametrize("observers", [(), ("12",), ("11", "11")])
def test_alpha_is_undefined_without_pairs_of_votes_or_without_variety(observers):
    assert np.isnan(alpha_of(*observers))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("012.", min_size=6, max_size=6), min_size=1, max_size=4))
def test_alpha_equals_its_definition_over_pairs_of_votes(others):
    observers = ["012012", "0120..", *others]
    units = [[value for value in unit if value != "."] for unit in zip(*observers, strict=True)]
    values = [value for unit in units if len(unit) > 1 for value in unit]
    observed = sum((a != b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2)) / len(values)
    expected = np.mean([a != b for a, b in permutations(values, 2)])

    assert alpha_of(*observers) == pytest.approx(1 - observed / expected)
