"""The files that hosts build from, as far as they can be tried without a host or a container."""

import asyncio
import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.server import free_port
from tests.support.shared import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
DECLARED = [*PROJECT["project"]["dependencies"], *PROJECT["project"]["optional-dependencies"]["dev"]]
PINS = (ROOT / "constraints.txt").read_text().splitlines()


def applying(lines, **environment):
    requirements = map(Requirement, lines)
    return [each for each in requirements if not each.marker or each.marker.evaluate(environment)]


def versions(requirements):
    return {
        (canonicalize_name(each.name), clause.version)
        for each in requirements
        for clause in each.specifier
        if clause.operator == "=="
    }


@pytest.mark.parametrize("platform", ["linux x86_64", "darwin arm64", "darwin x86_64"])
def test_each_package_has_one_pin_that_the_project_allows(platform):
    environment = dict(zip(("sys_platform", "platform_machine"), platform.split(), strict=True))
    declared = applying(DECLARED, **environment)
    pinned = versions(applying(PINS, **environment) + declared)
    assert sorted(name for name, _ in pinned) == sorted(canonicalize_name(Requirement(x).name) for x in PINS)
    assert [
        each for each in declared if dict(pinned)[canonicalize_name(each.name)] not in each.specifier
    ] == []


def test_what_the_pinned_packages_need_is_pinned_too():
    pinned = {canonicalize_name(Requirement(line).name) for line in PINS}
    needed = applying([line for name in pinned for line in requires(name) or []], extra="")
    assert {canonicalize_name(each.name) for each in needed} <= pinned


def test_hosts_install_the_project_at_those_pins_and_the_image_has_all_that_it_takes():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    assert [line for line in lines if not line.startswith("#")] == ["--constraint constraints.txt", "."]
    wheel = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel["force-include"], PROJECT["project"]["readme"]}
    copied = {name for line in re.findall(r"^COPY ([^-].*)", DOCKERFILE, re.M) for name in line.split()[:-1]}
    assert copied == needed | {"pyproject.toml", "requirements.txt", "constraints.txt"}


async def test_the_images_health_check_follows_the_port(server):
    _, *args = json.loads(re.search(r"^HEALTHCHECK .* CMD (.*)", DOCKERFILE, re.M)[1])

    def check(port):
        environment = {"PORT": str(port), "http_proxy": f"http://127.0.0.1:{free_port()}"}
        return subprocess.run([sys.executable, *args], env=environment, capture_output=True).returncode

    assert await asyncio.to_thread(check, server.settings["PORT"]) == 0
    assert await asyncio.to_thread(check, free_port()) == 1
