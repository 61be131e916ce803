"""The deploy files, read as their tools read them."""

import json
import re
import shlex

from cfnlint.decode import cfn_yaml

from tests.harness.processes import ROOT

DEPLOY = ROOT / "deploy"
TEMPLATE = DEPLOY / "aws" / "template.yaml"


def template():
    return cfn_yaml.loads(TEMPLATE.read_text())


def stage(name):
    """The instructions of a stage of the Dockerfile, after those of the stages that it starts from."""
    text = re.sub(r"(?m)^#.*\n|\\\n", "", (ROOT / "Dockerfile").read_text())
    if not (found := re.search(rf"(?ms)^FROM (\S+) AS {re.escape(name)}\n(.*?)(?=^FROM |\Z)", text)):
        return []
    return [*stage(found[1]), *(tuple(line.split(None, 1)) for line in found[2].splitlines() if line)]


def last(target, instruction):
    return dict(stage(target))[instruction]


def image_environment(target):
    return dict(pair.split("=", 1) for word, rest in stage(target) if word == "ENV" for pair in shlex.split(rest))


def image_command(target, command=None):
    return [*json.loads(last(target, "ENTRYPOINT")), *(command or json.loads(last(target, "CMD")))]
