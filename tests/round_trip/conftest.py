import pytest

from tests.round_trip.trips import Trip


@pytest.fixture
def trip(tmp_path):
    return Trip(tmp_path)
