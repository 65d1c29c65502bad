"""The official vLLM on its V2 runner: the path that GPU users take."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from strictui.audit.grammar import EngineGrammar
from strictui.engine.install.environments import inspect_python, load_flags
from strictui.engine.launch.command import build_command
from strictui.engine.launch.preflight import _CODE_FLAGS, consent_concerns, preflight
from strictui.engine.process import SCRIPTS
from strictui.engine.profiles.catalogue import load_catalogue
from strictui.engine.profiles.profile import Profile
from tests.audit.cases import FAULTS, GAPS, check_fault, check_gap
from tests.engine_real import rig
from tests.engine_real.engines import serving
from tests.engine_real.expectations import check_decline, check_garage, check_refund, self_check

_PARSE = """
import json, sys
sys.path.insert(0, sys.argv[1])
from list_flags import serve_parser
parser = serve_parser()
for words in json.load(sys.stdin):
    assert parser.parse_args(words).allowed_origins == [], words
"""


def test_the_garage_and_the_refund(ask, rig_python):
    with serving(rig_python, *rig.SETTINGS) as served:
        assert (served["strict"], served["vllm"]) == ("enforced", rig.VERSION)
        check_garage(ask, served)
        check_refund(ask, served)
        check_decline(ask, served)
        assert self_check(served) == {"readings": "unknown"}


async def test_every_shipped_profile_passes_vllms_own_parser(rig_python):
    Path("template.jinja").write_text("{{ messages }}")
    profiles = [each.with_flags(dict.fromkeys(each.needs, "template.jinja")) for each in load_catalogue()[0]]
    commands = [build_command(profile, None, cpu=False) for profile in profiles]
    Path("exported.yaml").write_text(build_command(profiles[-1], None, cpu=False).config_file())
    words = [command.argv[2:] for command in commands] + [["org/model", "--config", "exported.yaml"]]
    subprocess.run([rig_python, "-c", _PARSE, SCRIPTS], input=json.dumps(words), text=True, check=True)
    known = await load_flags(inspect_python(rig_python, "rig"))
    for profile, command in zip(profiles, commands, strict=True):
        asked, assumed = (preflight(profile, command, each, None) for each in (known, None))
        assert asked == assumed and "error" not in [concern.severity for concern in asked]
    every = Profile("every", "org/model", dict.fromkeys(known.flags, "x") | {"host": "127.0.0.1"})
    (asks,) = consent_concerns(every, build_command(every, None, cpu=False))
    # No flag is taken for the abbreviation of another that loads code.
    assert set(re.findall(r"--([\w-]+)", asks.message)) == set(_CODE_FLAGS) & set(known.flags)


@pytest.fixture(scope="module", params=["cpu_python", "rig_python"])
def grammar(request):
    engine = EngineGrammar(inspect_python(request.getfixturevalue(request.param), ""))
    yield engine
    engine.close()


@pytest.mark.parametrize("gap", GAPS, ids=lambda gap: gap["name"])
def test_each_gap_on_xgrammar_itself(gap, grammar):
    check_gap(gap, grammar)


@pytest.mark.parametrize(("schema", "expected", "fix"), FAULTS)
def test_each_fault_on_xgrammar_itself(schema, expected, fix, grammar):
    check_fault(schema, expected, fix, grammar)
