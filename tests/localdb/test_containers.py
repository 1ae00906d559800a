"""Where no container can be reached, the tests fall back to a managed server."""

import json
import socket
import threading
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from testcontainers.core.config import ConnectionMode, testcontainers_config

from tests import servers


class Engine(BaseHTTPRequestHandler):
    """A container engine behind a tunnel: its container runs, on a port of a loopback that is not ours."""

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        self.server.asked.append((self.command, path.rpartition("/")[2]))
        ports = {"7687/tcp": [{"HostIp": "127.0.0.1", "HostPort": str(self.server.closed_port)}]}
        anything = {"ApiVersion": "1.43", "Id": "neo", "Config": {"Tty": True}, "State": {"Status": "running"}}
        body = json.dumps(anything | {"NetworkSettings": {"Ports": ports}})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"Remote interface available at" if path.endswith("/logs") else body.encode())

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def engine(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as engine, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        engine.asked, engine.closed_port = [], closed.getsockname()[1]
        threading.Thread(target=engine.serve_forever, args=(0.01,)).start()
        for name in ("DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{engine.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(testcontainers_config, "tc_properties", {})
        monkeypatch.setattr(testcontainers_config, "ryuk_disabled", True)
        monkeypatch.setattr(testcontainers_config, "tc_host_override", "127.0.0.1")
        monkeypatch.setattr(testcontainers_config, "connection_mode_override", ConnectionMode.docker_host)
        monkeypatch.setattr(servers, "CONTAINER_REQUIRED", False)
        monkeypatch.setattr(servers, "managed_server", lambda *arguments: nullcontext(str(arguments[-1])))
        yield engine
        engine.shutdown()


def test_a_container_out_of_reach_is_removed_and_the_fallback_says_why(engine, tmp_path):
    with servers.running_server(tmp_path) as reason:
        assert "cannot be reached" in reason and str(engine.closed_port) in reason
        assert ("POST", "start") in engine.asked and engine.asked[-1] == ("DELETE", "neo")


def test_an_engine_on_another_machine_is_not_even_asked(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(servers, "HOST", "no address")  # so that the engine's own counts as another machine's
    with servers.running_server(tmp_path) as reason:
        assert "another machine" in reason
    monkeypatch.setattr(servers, "CONTAINER_REQUIRED", True)
    with pytest.raises(pytest.fail.Exception, match="another machine"), servers.running_server(tmp_path):
        pass
    assert engine.asked == []


@pytest.mark.parametrize(
    ("docker_host", "remote"),
    [
        (None, False),
        ("unix:///run/engine.sock", False),
        ("npipe:////./pipe/docker_engine", False),
        ("tcp://localhost:2375", False),
        ("tcp://[::1]:2375", False),
        ("tcp://engine.invalid:2376", True),
        ("ssh://ann@engine.invalid", True),
    ],
)
def test_which_addresses_are_remote(docker_host, remote):
    assert servers.is_remote(docker_host) == remote
