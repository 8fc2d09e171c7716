from dataclasses import replace

import pytest
from moto import mock_aws

from tests.durability.faults import FaultyDynamo, Stopwatch
from tests.world import World
from trackrecord.storage.dynamodb import DynamoStore, dynamodb_client
from trackrecord_cli.local import lambdas
from trackrecord_cli.local.tables import create_tables


@pytest.fixture(scope="module")
def _moto():
    with mock_aws():
        client = dynamodb_client()
        yield client, create_tables(client, "t")


@pytest.fixture
def faulty(_moto, monkeypatch):
    """A world on DynamoDB. `dynamo` injects its faults, and `rival` is a context that meets none."""
    client, tables = _moto
    stopwatch = Stopwatch()
    monkeypatch.setattr("trackrecord.storage.deadline.time", stopwatch)
    monkeypatch.setattr("trackrecord.services.context.time", stopwatch)
    dynamo = FaultyDynamo(client, stopwatch)
    invoke = lambdas.invoke

    def invoke_with_its_grants(context, name, event):
        dynamo.function = name
        try:
            return invoke(context, name, event)
        finally:
            dynamo.function = None

    monkeypatch.setattr(lambdas, "invoke", invoke_with_its_grants)
    world = World(DynamoStore(dynamo, tables, stopwatch.sleep))
    world.dynamo, world.stopwatch = dynamo, stopwatch
    world.rival = replace(world.context, store=DynamoStore(client, tables), preloaded={})
    world.as_("hub")
    yield world
    for name in tables.values():
        for item in client.scan(TableName=name)["Items"]:
            client.delete_item(TableName=name, Key={"pk": item["pk"], "sk": item["sk"]})
    dynamo.heal()
