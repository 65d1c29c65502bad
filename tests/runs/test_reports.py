"""A benchmark's report in the terminal, Markdown and HTML, and the cases behind its counts."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len

from strictui import stored_runs
from strictui.probe.policy import Policy
from strictui.probe.policy_reader import parse_policy
from strictui.runs.store.runs import RunStore, open_store
from strictui.util.paths import EXAMPLES
from tests.fakes.server import Reply, held_levels, is_proof, is_strict, prompt_of, tempted
from tests.helpers import NASTY, obj, write_lines
from tests.report.pages import Page, rendered

DOSE = obj(mg={"type": "integer", "maximum": 1000})
UNCALLED = ("spare_a", "spare_b", "spare_c")
# Strict bends case 1 and repairs case 2. Case 3 gets no call, and case 4 fails in every lane.
DOSES = [1500, 201, 202, 203, *range(300, 320)]
ANSWER = (
    "Deploy guarded for 1 tool, leaving 3 with no level: an agent gets 21 right and 0 silently wrong, "
    "and with strict for every tool 21 right and 1 silently wrong."
)


def script(body, policy=None, name="set_dose"):
    if is_proof(body):
        return tempted(body, policy)
    mg = int(prompt_of(body).split()[1])
    level = (held_levels(body, policy) or {}).get(name, "strict" if is_strict(body) else "loose")
    if mg == 202:
        return Reply(text="Which patient?")
    if mg == 203:
        return Reply(status=400, text="Too long.")
    if mg == 201 and level == "loose":
        return Reply([(name, json.dumps(json.dumps({"mg": mg})))])
    return Reply([(name, {"mg": 150 if mg > 1000 and level == "strict" else mg})])


def request(mg, *, labelled, name="set_dose", suffix=""):
    tools = [{"type": "function", "function": {"name": each, "parameters": DOSE}} for each in (name, *UNCALLED)]
    body = {"messages": [{"role": "user", "content": f"Give {mg} mg.{suffix}"}], "tools": tools}
    return body | ({"strictui": {"expected": [{"name": name, "arguments": {"mg": mg}}]}} if labelled else {})


@pytest.fixture(autouse=True)
def piped(monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)


@pytest.fixture
def bench(cli, server):
    """Makes the run r."""
    server.script = script

    def run(*options, lanes="loose,typed,guarded,strict", labelled=True, doses=DOSES, **changes):
        path = write_lines(Path("doses.jsonl"), [request(mg, labelled=labelled, **changes) for mg in doses])
        return cli("bench", path, "--url", server.url, "--name", "r", "--lanes", lanes, *options)

    return run


def exported(cli, form, name="r"):
    done = cli("runs", "export", name, "--format", form)
    assert done.status == 0, done.err
    return done.out


def read(cli, form, name="r"):
    """The words that a reader of the report sees."""
    if form == "terminal":
        return " ".join(cli("runs", "show", name).out.split())
    page = rendered(exported(cli, form, name)) if form == "md" else Page.of(exported(cli, form, name))
    return " ".join(page.find("main")[0].text.split())


every_form = pytest.mark.parametrize("form", ["terminal", "md", "html"])


@every_form
def test_a_report_gives_the_answer_the_bars_the_tools_and_then_the_details(bench, cli, form):
    bench()
    text = read(cli, form)
    in_order = [
        ANSWER,
        "What an agent would get",
        "recommended",
        "all strict",
        "all guarded",
        "all typed",
        "The one declined request was possible.",
        "set_dose",
        "by traffic",
        "1 silently wrong by the mask",
        "mg 1500 → 150 (#1)",
        "mask 4.5 ms",
        "3 tools were never called, and need a trial: spare_a, spare_b, spare_c.",
        "Details",
        "1 / 1 / 21 / 1",
        "the request failed for a reason other than the mask",
        "K2VV",
        "trigger F1",
        "McNemar",
        "unless strict earns its place",
        "Set-up",
    ]
    assert [words for words in in_order if words not in text] == []
    places = [text.index(words) for words in in_order]
    assert places == sorted(places)
    assert "not rates" not in text and "keys lost" not in text
    assert not re.search("harmed|helped|refused|unchecked", text[: text.index("Details")])


def test_bench_prints_no_details_and_the_commands_that_it_names_work(bench, cli):
    out = bench().out
    assert out.splitlines()[0] == ANSWER and "K2VV" not in out
    commands = [line.split() for line in re.findall(r"strictui (runs .*)", out)]
    details, cases, page = (cli(*command) for command in commands)
    assert "K2VV" in details.out and cases.out.startswith("1 case in which strict was silently wrong.")
    assert page.status == 0 and ANSWER in Path("report.html").read_text()


@pytest.mark.parametrize("columns", [80, 160])
def test_no_line_is_wider_than_the_terminal_and_nothing_is_cut(cli, server, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    advice = cli("bench", EXAMPLES, "--url", server.url, "--name", "r", "--json").json["advice"]
    report = cli("runs", "show", "r").out
    cases = cli("runs", "show", "r", "--cases", "strict:harmed").out
    assert max(map(cell_len, (report + cases).splitlines())) <= columns
    for tool in advice.values():
        if tool["no_level"] != "never_called":
            assert tool["reason"] in " ".join(report.split())


def test_names_and_commands_to_copy_stay_whole_in_a_narrow_terminal(bench, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    name = "a-name-that-is-wider-than-the-terminal"
    assert f"strictui runs export {name} --format html -o report.html\n" in bench("--name", name, doses=[300]).out
    assert name in cli("runs", "list").out and "ibm-granite/granite-4.0-350m" in cli("profiles").out


@pytest.mark.parametrize(("rows", "times"), [(24, 2), (200, 1)])
def test_an_answer_that_would_scroll_away_is_said_again(bench, cli, monkeypatch, rows, times):
    bench()
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setenv("LINES", str(rows))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = " ".join(cli("runs", "show", "r").out.split())
    assert out.count(ANSWER) == out.count("all strict") == times


@every_form
def test_without_expected_calls_no_turn_is_called_right(bench, cli, form):
    bench(labelled=False)
    text = read(cli, form)
    assert "1 valid, but changed" in text and "whose right answer is not known" in text
    assert not re.search(r"\d (right|silently wrong)", text) and "right values" not in text


@every_form
def test_where_no_mask_ran_the_warning_comes_first_and_no_harm_is_counted(bench, cli, server, form):
    server.masks = False
    bench(lanes="loose,strict", doses=[300, 301])
    text = read(cli, form)
    assert text.index("No mask ran") < text.index("Deploy guarded for 1 tool")
    assert "0 / 0 / 0 / 2" in text and "Guarded was not run" in text and "recommended" not in text
    refused = cli("runs", "show", "r", "--cases", "strict:harmed")
    assert refused.status == 2 and "Nothing is known of what strict did" in refused.err


@every_form
def test_the_as_is_lane_shows_its_harm(bench, cli, server, form):
    server.policy = Policy("strict")
    server.script = lambda body: script(body, server.policy)
    bench(lanes="loose,as_is")
    text = read(cli, form)
    assert "1 silently wrong by the mask" in text and "mg 1500 → 150 (#1)" in text and "a turn, in as_is" in text


@every_form
def test_a_tool_shows_what_its_own_level_did_to_it(bench, cli, server, form):
    def bent(body):
        if held_levels(body) and "319" in prompt_of(body):
            return Reply([("set_dose", {"mg": 31})])
        return script(body)

    server.script = bent
    bench()
    text = read(cli, form)
    assert text.index("⚠") < text.index("mg 1500 → 150 (#1)") < text.index("mg 319 → 31 (#24)")


def test_a_sweeps_table_keeps_its_figures_in_a_narrow_terminal(cli, fake_engine, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = cli("sweep", EXAMPLES, "--limit", 2, "--profile", "granite-350m", "--vary", "tool-call-parser=hermes").out
    assert max(map(cell_len, out.splitlines())) <= 80 and "granite-350m,tool-call-parser=hermes  enforced" in out
    assert re.search(r"strict +100% \(\d+–100\) +1 changed +[\d.]+ ms", out)


@every_form
def test_a_trial_says_that_its_counts_are_not_rates(cli, server, form):
    Path("tools.json").write_text(json.dumps({"name": "set_dose", "parameters": DOSE}))
    cli("trial", "--tools", "tools.json", "--url", server.url, "--name", "r")
    assert "meant to tempt the model, so these counts are not rates" in read(cli, form)


@every_form
def test_an_unfinished_run_says_so_first(bench, cli, form):
    bench(doses=[1500, 300])
    with open_store() as store:
        store.database.rows("DELETE FROM results WHERE position = 1 AND lane = 'strict'")
        store.database.rows("UPDATE runs SET done = 1")
    text = read(cli, form)
    assert text.index("Only 1 of its 2 cases") < text.index("Deploy guarded")
    assert form == "terminal" or "It is in no count, because it has no answer from strict." in text


def test_a_run_with_no_whole_case_claims_nothing(bench, cli):
    bench(doses=[1500])
    with open_store() as store:
        store.database.rows("DELETE FROM results WHERE lane = 'strict'")
        store.database.rows("UPDATE runs SET done = 0")
    assert cli("runs", "show", "r", "--json").json["answer"] == "No case has been run yet."


def test_a_sweep_shows_changed_calls_beside_validity_and_a_failed_launch_reads_as_one(cli, fake_engine):
    parsers = [word for name in ("hermes", "granite4", "nonesuch") for word in ("--vary", f"tool-call-parser={name}")]
    out = cli("sweep", EXAMPLES, "--limit", 2, "--profile", "granite-350m", *parsers, "--name", "s").out
    heading, _, enforced, _, unmasked, *_ = out.partition("Scores\n")[2].splitlines()
    column = heading.index("silently wrong")
    assert enforced[column:].startswith("1 changed") and unmasked[column:].startswith("n/a")
    for form in ("terminal", "md", "html"):
        text = read(cli, form, "s/granite-350m,tool-call-parser=nonesuch")
        assert text.index("The launch failed.") < text.index("Set-up") and "What an agent would get" not in text
    assert "is a sweep" in cli("runs", "show", "s", "--cases", "strict:harmed").err


def test_a_sweep_is_held_to_the_limit_on_harm(cli, fake_engine):
    sweep = ("sweep", EXAMPLES, "--limit", 2, "--profile", "granite-350m")
    missed = cli(*sweep, "--max-harm", 0)
    assert missed.status == 1 and "missed the gate: the strict lane harmed" in missed.err
    assert cli(*sweep, "--max-harm", 2).status == 0


def test_a_masked_lane_that_comes_first_has_its_wrong_calls_in_a_sweep(bench):
    bench(lanes="strict,loose")
    with open_store() as store:
        _, scores = stored_runs.sweep_report("s", stored_runs.sweep_reports(store, [store.get_bench("r")])).blocks
    (table,) = scores.blocks
    assert [row[table.headings.index("silently wrong")] for row in table.rows] == ["1", "0"]


def test_each_count_opens_its_cases(bench, cli):
    scores = bench("--json").json
    parts = ("right", "unchecked", "silently_wrong", "refused", "declined", "no_call", "error")
    for outcomes in [*scores["outcomes"].values(), scores["policy_outcomes"]]:
        assert sorted(number for part in parts for number in outcomes[part]) == list(range(1, 25))
    wanted = {
        "strict:harmed": [1],
        "typed:harmed": [],
        "typed:helped": [2],
        "strict:unknown": [4],
        "strict:same": [3, *range(5, 25)],
        "strict:right": [2, *range(5, 25)],
        "loose:refused": [1, 2],
        "strict:silently_wrong": [1],
        "loose:no_call": [3],
        "loose:error": [4],
        "loose:failed": [4],
        "loose:invalid": [1, 2],
        "strict:wrong_by_mask": [1],
        "strict:wrong_by_model": [],
        "policy:declined_possible": [1],
    }
    for count, numbers in wanted.items():
        assert [case["case"] for case in cli("runs", "show", "r", "--cases", count, "--json").json["cases"]] == numbers
    for tool, found in (("set_dose", 2), ("spare_a", 0)):
        assert (
            len(cli("runs", "show", "r", "--cases", "loose:refused", "--tool", tool, "--json").json["cases"]) == found
        )


def test_a_case_sets_apart_a_value_that_both_lanes_made_up(bench, cli, server):
    server.script = lambda body: script(body) if is_proof(body) else Reply([("set_dose", {"mg": 77})])
    bench(lanes="loose,strict", doses=[300])
    for view in (("--case", 1), ("--cases", "strict:same")):
        out = cli("runs", "show", "r", *view).out
        assert out.count("77 is not in the conversation") == 1 and "= mg: as in loose, so that is the model's" in out


def test_a_case_has_its_lanes_side_by_side_and_says_what_each_mask_did(bench, cli, monkeypatch):
    bench()
    out = cli("runs", "show", "r", "--cases", "strict:harmed").out
    assert "─\n  set_dose\n  ⚠ mg: 150\n\n  harmed: mg 1500 → 150\n" in out
    monkeypatch.setenv("COLUMNS", "120")
    out = cli("runs", "show", "r", "--cases", "strict:harmed").out
    assert re.search(r"✗ mg: 1500 +│ ✗ mg: 1500 +│ .*│ ⚠ mg: 150\n", out) and "harmed: mg 1500 → 150" in out
    assert 'Expected: set_dose {"mg": 1500}' in out and "It is not known of 1 more case." in out
    assert "the mask's effect: harmed: mg 1500 → 150" in cli("runs", "show", "r", "--case", 1).out
    assert cli("runs", "show", "r", "--case", 1, "--json").json["effects"] == {
        "typed": {"effect": "same", "harms": [], "unknown_because": None},
        "guarded": {"effect": "harmed", "harms": ["declined a request that was possible"], "unknown_because": None},
        "strict": {"effect": "harmed", "harms": ["mg 1500 → 150"], "unknown_because": None},
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--cases", "harmed"], "such as strict:invalid"),
        (["--cases", "retry:harmed"], "has no retry lane"),
        (["--cases", "strict:harmd"], "Did you mean harmed?"),
        (["--cases", "loose:harmed"], "has no mask"),
        (["--cases", "strict:silently_wrong"], "See strict:valid"),
        (["--cases", "strict:harmed", "--tool", "set_doze"], "Did you mean set_dose?"),
        (["--cases", "strict:harmed", "--tool", "spare_a"], "Nothing is known of what strict did to spare_a"),
        (["--tool", "set_dose"], "--tool narrows --cases"),
        (["--case", 1, "--cases", "strict:harmed"], "Give one of them"),
    ],
)
def test_a_count_that_cannot_be_opened_says_why(bench, cli, options, message):
    bench(labelled=False, doses=[1500])
    done = cli("runs", "show", "r", *options)
    assert (done.status, done.out) == (2, "") and message in done.err


def test_each_count_of_the_page_links_to_exactly_its_cases(bench, cli):
    bench()
    page = Page.of(exported(cli, "html"))
    headings = {each.attributes["id"]: each.text for each in page.find("header", "group")}
    shown = {}
    for link in page.find("a", "count"):
        anchor = link.attributes["href"].removeprefix("#")
        assert f"#{anchor}:target ~ .cases > .{anchor} {{ display: block; }}" in page.find("style")[0].text
        cases = [case.attributes["id"] for case in page.find("article", anchor)]
        assert len(cases) == int(link.text.split()[0])
        shown[headings[anchor].removesuffix("Show all cases")] = cases
    assert shown["1 case of set_dose in which strict was silently wrong by the mask"] == ["case-1"]
    assert shown["2 cases in which loose was invalid"] == ["case-1", "case-2"]
    assert [mark.text.split()[-1] for mark in page.find("span", "marked") if "harmed" in mark.classes] == ["150"]
    assert parse_policy(page.find("pre")[0].text, "page") == Policy("guarded", {"set_dose": "guarded"})


def test_a_tools_worst_case_links_to_itself_and_to_all_that_the_mask_harmed(bench, cli):
    bench(doses=[300, 1500, 1600])
    page = Page.of(exported(cli, "html"))
    cases = {
        link.text: [case.attributes["id"] for case in page.find("article", link.attributes["href"][1:])]
        for link in page.find("a")
    }
    assert (cases["mg 1500 → 150 (#2)"], cases["one of 2"]) == (["case-2"], ["case-2", "case-3"])


def test_each_link_of_the_markdown_leads_to_its_cases(bench, cli):
    bench()
    markdown = exported(cli, "md")
    page = rendered(markdown)
    targets = {each.attributes.get("id") for each in page.find("a")}
    targets |= {each.text.lower().replace(" ", "-") for each in page.find("h3")}
    assert {each.attributes["href"][1:] for each in page.find("a") if "href" in each.attributes} <= targets
    anchor = re.search(r"\| loose \|.*?\[2\]\(#(.*?)\)", markdown)[1]
    assert f'<a id="{anchor}"></a>2 cases in which loose was invalid: [1](#case-1), [2](#case-2)\n' in markdown


def test_names_and_prompts_stay_text(bench, cli, server):
    name = '<img src=x>"`|[a](b)\x1b[0m'
    server.script = lambda body: script(body, name=name)
    out = bench(name=name, suffix=f" {NASTY}\n# </style> ![x](y)", doses=[1500]).out
    html = exported(cli, "html")
    markdown = exported(cli, "md")
    assert "\x1b" not in out + html + markdown + cli("runs", "show", "r", "--cases", "strict:harmed").out
    for page in (Page.of(html), rendered(markdown)):
        assert not page.find("img") and not page.find("script")
        assert all(each.attributes.get("href", "#").startswith("#") for each in page.elements)
        assert '<img src=x>"`|[a](b)' in page.find("main")[0].text and "</style> ![x](y)" in page.find("main")[0].text
    assert "default-src 'none'; style-src 'unsafe-inline'" in html


@pytest.mark.parametrize("form", ["md", "html"])
def test_each_case_is_written_before_the_next_is_read(bench, monkeypatch, form):
    bench()
    read_numbers = []
    read_cases = RunStore.cases

    def watched(store, run):
        for stored in read_cases(store, run):
            read_numbers.append(stored.number)
            yield stored

    monkeypatch.setattr(RunStore, "cases", watched)
    with open_store() as store:
        pieces = stored_runs.exported(store, store.get("r"), stored_runs.ExportChoice(form))
        read_numbers.clear()  # of those that were read for the scores
        assert any("Give 201 mg." in piece for piece in pieces) and read_numbers == [1, 2]


def test_jinja_is_imported_only_for_html():
    code = "import sys, strictui.cli.runs, strictui.cli.bench; sys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
