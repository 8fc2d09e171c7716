import os
import select
import socket
import subprocess
import sys
from pathlib import Path

from tests.world import open_store

CHILD = "import boto3; print(boto3.client('dynamodb').meta.endpoint_url)"


def test_the_store_and_a_subprocess_use_the_tests_own_settings(tmp_path):
    child = subprocess.run([sys.executable, "-c", CHILD], capture_output=True, text=True, check=True)
    assert child.stdout.strip() == "https://dynamodb.us-east-1.amazonaws.com"
    with open_store("dynamodb", tmp_path):
        pass


def test_a_developers_aws_settings_send_nothing_to_their_emulator(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as emulator:
        url = f"http://127.0.0.1:{emulator.getsockname()[1]}"
        (tmp_path / ".aws").mkdir()
        (tmp_path / ".aws/config").write_text(f"[default]\nendpoint_url = {url}\n")
        settings = {
            **{name: value for name, value in os.environ.items() if name != "AWS_CONFIG_FILE"},
            "HOME": str(tmp_path),
            "AWS_ENDPOINT_URL": url,
            "AWS_ENDPOINT_URL_DYNAMODB": url,
            "AWS_PROFILE": "absent",
            "AWS_DEFAULT_REGION": "eu-west-1",
        }
        command = [sys.executable, "-m", "pytest", __file__, "-k", "the_tests_own_settings"]
        run = subprocess.run(
            command, env=settings, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=120
        )
        assert run.returncode == 0, run.stdout
        assert select.select([emulator], [], [], 0)[0] == []
