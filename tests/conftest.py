import os

import pytest

# Before boto3 and moto load, and for fixtures of every scope and every subprocess.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    AWS_EC2_METADATA_DISABLED="true",
    SAM_CLI_TELEMETRY="0",
)

from tests.office import Office  # noqa: E402
from tests.world import STORES, World, open_store  # noqa: E402


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's service or keys."""
    for name in list(os.environ):
        if name.startswith("TRACKRECORD_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))


@pytest.fixture(params=STORES)
def store(request, tmp_path):
    with open_store(request.param, tmp_path) as opened:
        yield opened


@pytest.fixture
def world(store):
    """The whole service behind the local gateway, once on each store."""
    return World(store)


@pytest.fixture
def sqlite_world(tmp_path):
    """For volume, which moto can't take, and for rules that don't depend on the store."""
    with open_store("sqlite", tmp_path) as opened:
        yield World(opened)


@pytest.fixture
def office(sqlite_world):
    return Office(sqlite_world)


@pytest.fixture
def any_office(world):
    """Once on each store."""
    return Office(world)
