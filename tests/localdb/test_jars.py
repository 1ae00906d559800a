import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from folkgraph.errors import ServerError
from folkgraph.localdb.releases import RELEASES, Jar, fetch, read_manifest

A, B = "/org/a/lib/1/lib-1.jar", "/org/b/lib/2/lib-2-linux.jar"
CONTENT = {A: b"a" * 1000, B: b"b" * 500}
JARS = [
    Jar(coordinates, len(body), hashlib.sha256(body).hexdigest())
    for coordinates, body in zip(("org.a:lib:1", "org.b:lib:2:linux"), CONTENT.values(), strict=True)
]


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.content[self.path]
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT[self.path])))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.asked, server.content = [], dict(CONTENT)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("FOLKGRAPH_MAVEN_MIRROR", f"http://ann:hunter2@127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def contents(folder):
    return [path.read_bytes() for path in sorted(folder.iterdir())]


def test_two_commands_download_each_jar_once(mirror, tmp_path):
    reports = []
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: fetch(JARS, tmp_path / "lib", lambda *report: reports.append(report)), range(2)))
    assert contents(tmp_path / "lib") == list(CONTENT.values())
    assert sorted(mirror.asked) == [A, B]
    assert ("Downloading Neo4j", 1500, 1500) in reports


@pytest.mark.parametrize(
    ("served", "cause"),
    [(b"x" * 500, "SHA-256"), (b"b" * 100, "Cannot download"), (None, "HTTP 404")],
    ids=["altered", "cut short", "absent"],
)
def test_a_bad_download_is_discarded_and_the_next_try_fetches_only_that(mirror, tmp_path, served, cause):
    mirror.content[B] = served
    with pytest.raises(ServerError, match=f"{cause}.*FOLKGRAPH_MAVEN_MIRROR") as raised:
        fetch(JARS, tmp_path / "lib")
    assert "hunter2" not in str(raised.value)
    assert contents(tmp_path / "lib") == [CONTENT[A]]
    mirror.asked, mirror.content = [], CONTENT
    fetch(JARS, tmp_path / "lib")
    assert mirror.asked == [B]


def test_a_damaged_jar_and_the_remains_of_a_killed_download_are_replaced(mirror, tmp_path):
    folder = tmp_path / "lib"
    folder.mkdir()
    (folder / JARS[0].file_name).write_bytes(b"x" * 1000)
    (folder / ".0123.tmp").write_bytes(b"bb")
    fetch(JARS, folder)
    assert contents(folder) == list(CONTENT.values())


@pytest.mark.parametrize("version", RELEASES)
def test_a_manifest_holds_its_release_and_no_two_jars_share_a_file(version):
    jars = read_manifest(RELEASES[version].manifest)
    assert f"org.neo4j:neo4j:{version}" in {jar.coordinates for jar in jars}
    assert len({jar.file_name.lower() for jar in jars}) == len(jars)
