"""No client can make the local server hold memory or connections without end."""

import socket
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest

from tests.platform.serving import TRACKRECORD, serving
from trackrecord_cli.local import connections
from trackrecord_cli.local.server import running

POST = b"POST /api/feedback HTTP/1.1\r\nhost: x\r\n"


def connect(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=20)


def status(client):
    return int(client.recv(4096).split()[1])


@pytest.fixture
def url(sqlite_world, monkeypatch):
    monkeypatch.setattr(connections, "SILENCE_SECONDS", 0.3)
    with running(sqlite_world.context) as served:
        yield served


@pytest.mark.parametrize("start", [b"GET /", b"GET / HTTP/1.1\r\nx: ", POST + b"x: y\r\n" * 1000 + b"x: "])
def test_a_head_past_the_limit_is_refused_before_it_ends(url, start):
    with connect(url) as client:
        client.sendall(start + b"a" * 300_000)
        assert status(client) == 431


@pytest.mark.parametrize("trailers", [b"x: y\r\n" * 300, b"x: " + b"a" * 600_000], ids=["many", "long"])
def test_trailers_have_the_limits_of_headers(url, trailers):
    with connect(url) as client:
        client.sendall(POST + b"transfer-encoding: chunked\r\n\r\n1\r\n{\r\n0\r\n" + trailers)
        assert status(client) == 431


@pytest.mark.parametrize(("headers", "expected"), [(200, 200), (201, 431)])
def test_a_whole_request_has_at_most_two_hundred_headers(url, headers, expected):
    with connect(url) as client:
        client.sendall(b"GET /health HTTP/1.1\r\n" + b"x: y\r\n" * headers + b"\r\n")
        assert status(client) == expected


@pytest.mark.parametrize("half", [b"\r\n", b"GET /hea", POST, POST + b"content-length: 9\r\n\r\n{"])
def test_a_half_sent_request_is_refused_even_after_a_whole_one(url, half):
    with connect(url) as client:
        client.sendall(b"GET /nowhere HTTP/1.1\r\n\r\n")
        answer = b""
        while b'Not Found"}' not in answer:
            answer += client.recv(4096)
        client.sendall(half)
        assert status(client) == 408


def test_a_request_that_drips_is_refused_too(url, monkeypatch):
    monkeypatch.setattr(connections, "SILENCE_SECONDS", 60)
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.3)
    with connect(url) as client:
        client.sendall(POST)
        assert status(client) == 408


def test_unfinished_bodies_share_one_limit(url, monkeypatch):
    monkeypatch.setattr(connections, "SILENCE_SECONDS", 2)
    monkeypatch.setattr(connections, "MAX_UNFINISHED_BYTES", 150_000)
    with connect(url) as first, connect(url) as second:
        for client in (first, second):
            client.sendall(POST + b"content-length: 200000\r\n\r\n" + b" " * 100_000)
        assert sorted(map(status, (first, second))) == [408, 503]


def test_idle_connections_make_way_under_the_usual_limits_on_files_and_memory(tmp_path):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
    limited = tmp_path / "limited"
    limited.write_text(f'#!/bin/sh\nulimit -n 1024; ulimit -d 300000; exec "{TRACKRECORD}" "$@"\n')
    limited.chmod(0o755)
    with serving(tmp_path, program=limited) as server, ExitStack() as idle:
        assert server.http.get("/health").status_code == 200
        for _ in range(1050):
            idle.enter_context(connect(server.url))
        with connect(server.url) as client, suppress(ConnectionError):
            client.sendall(POST + b"x: ")
            for _ in range(400):
                client.sendall(b"a" * 1_000_000)
        assert server.http.get("/health").status_code == 200
