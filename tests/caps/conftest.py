import pytest


@pytest.fixture
def world(sqlite_world):
    """Reaching a cap takes more requests than moto can serve quickly."""
    return sqlite_world
