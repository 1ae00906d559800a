"""What must hold in deploy/. scripts/check_image.py builds and runs the image."""

import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from folkgraph.localdb.config import common_settings
from folkgraph.localdb.releases import DEFAULT_RELEASE, RELEASES

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
NEO4J, FOLKGRAPH = COMPOSE["services"]["neo4j"], COMPOSE["services"]["folkgraph"]
UNIT = dict(re.findall(r"^(\w+)=(.*)$", (DEPLOY / "folkgraph.service").read_text(), re.MULTILINE))

posix = pytest.mark.skipif(os.name == "nt", reason="it runs a shell")


def test_compose_has_no_default_secret():
    assert re.fullmatch(r"neo4j/\$\{NEO4J_PASSWORD:\?.+\}", NEO4J["environment"]["NEO4J_AUTH"])
    for name in ("NEO4J_PASSWORD", "FOLKGRAPH_TOKEN"):
        assert re.fullmatch(rf"\$\{{{name}:\?.+\}}", FOLKGRAPH["environment"][name])
    assert FOLKGRAPH["environment"]["FOLKGRAPH_READ_TOKEN"] == "${FOLKGRAPH_READ_TOKEN:-}"


def test_compose_publishes_on_loopback_only():
    assert {port.split(":")[0] for service in COMPOSE["services"].values() for port in service["ports"]} == {
        "127.0.0.1"
    }


def test_compose_runs_the_tested_neo4j_with_reporting_off():
    release = RELEASES[DEFAULT_RELEASE]
    assert NEO4J["image"] == f"neo4j:{release.version}"
    switches = [key for key in common_settings(release) if re.search("report|telemetry|fleet", key)]
    assert len(switches) >= 2
    for key in switches:
        assert NEO4J["environment"]["NEO4J_" + key.replace("_", "__").replace(".", "_")] == "false"


def test_compose_keeps_data_and_models_in_volumes():
    home = re.search(r"FOLKGRAPH_HOME=(\S+)", (DEPLOY / "Dockerfile").read_text())[1]
    for service, folder in ((NEO4J, "/data"), (FOLKGRAPH, home)):
        volume_at = dict(reversed(volume.split(":")) for volume in service["volumes"])
        assert volume_at[folder] in COMPOSE["volumes"]


def test_a_build_gets_the_package_and_no_secret():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    needed = {"pyproject.toml", "LICENSE", project["project"]["readme"], *wheel["packages"], *wheel["force-include"]}
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == needed | {"deploy/image"}


def test_the_unit_is_confined_but_lets_numba_work():
    assert UNIT["User"] == "folkgraph" and UNIT["CapabilityBoundingSet"] == ""
    assert (UNIT["NoNewPrivileges"], UNIT["ProtectSystem"]) == ("yes", "strict")
    assert f"NUMBA_CACHE_DIR=%C/{UNIT['CacheDirectory']}" in UNIT["Environment"].split()
    assert f"FOLKGRAPH_HOME=%S/{UNIT['StateDirectory']}" in UNIT["Environment"].split()
    assert "MemoryDenyWriteExecute" not in UNIT


@posix
@pytest.mark.parametrize(("token", "code"), [("", 1), ("secret", 0)])
def test_the_unit_starts_only_with_a_token(token, code):
    command = UNIT["ExecStartPre"].replace("$$", "$")
    assert subprocess.run(command, shell=True, env={"FOLKGRAPH_TOKEN": token}, capture_output=True).returncode == code


@posix
@pytest.mark.parametrize(
    ("loader_says", "chosen", "expected"),
    [
        ("x86-64-v3 (supported, searched)", "", "x86-64-v3"),
        ("x86-64-v3\nx86-64-v2 (supported, searched)", "", "generic"),
        (None, "", "generic"),
        ("x86-64-v3 (supported, searched)", "znver4", "znver4"),
    ],
)
def test_kernels_never_need_more_than_the_cpu_has(tmp_path, loader_says, chosen, expected):
    loader = tmp_path / "loader"
    if loader_says:
        loader.write_text(f"#!/bin/sh\necho '{loader_says}'\n")
        loader.chmod(0o755)
    script = (DEPLOY / "image" / "cpu.sh").read_text().replace("/lib64/ld-linux-x86-64.so.2", f"'{loader}'")
    environment = {"PATH": os.defpath} | ({"NUMBA_CPU_NAME": chosen} if chosen else {})
    shown = subprocess.check_output(["sh", "-c", f"{script}\nprintenv NUMBA_CPU_NAME"], env=environment, text=True)
    assert shown.strip() == expected
