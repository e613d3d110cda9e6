"""Tests of every outcome, for pytest to write JUnit XML of."""

import pytest


@pytest.mark.parametrize("town", ["Ghent", "Liège", "Mars"])
def test_ships_to(town):
    assert town != "Mars"


@pytest.fixture
def model():
    raise TimeoutError


def test_crashes(model):
    pass


@pytest.mark.skip(reason="not today")
def test_skipped():
    pass


@pytest.mark.xfail(reason="known")
def test_known_to_fail():
    raise AssertionError
