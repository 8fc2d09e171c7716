from types import SimpleNamespace

import pytest

from trackrecord_cli.local import lambdas
from trackrecord_cli.stack import open_context


@pytest.fixture(autouse=True)
def own_config(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def local_context(tmp_path):
    context = open_context(tmp_path / "data", None)
    yield context
    context.store.close()


@pytest.fixture
def use_handler(monkeypatch):
    """Puts a handler in the place of every function, to see exactly what the platform gives it."""

    def use(handler):
        monkeypatch.setattr(lambdas, "load_function", lambda name: SimpleNamespace(handler=handler))

    return use
