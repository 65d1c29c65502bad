"""A run's report, as tables."""

from collections.abc import Sequence

from strictui.runs.bench import advice, bfcl
from strictui.runs.setup import own_setup_section
from strictui.util.jsondata import Json
from strictui.util.tables import Section
from strictui.util.text import duration, one_line, percent

CASES_LISTED = 12
_KIND_WORDS = {"fixed": "fixed, values kept", "lost_key": "lost a key", "invalid": "stayed invalid"}
_KIND_WORDS |= {"ungrounded": "changed to an ungrounded value", "noise": "changed, as loose does by itself"}


def _rate(scores: Json, name: str) -> str:
    interval = scores[f"{name}_interval"]
    return f"{percent(scores[name])} ({interval[0] * 100:.0f}–{interval[1] * 100:.0f})" if interval else "n/a"


def _number(value: float | None, digits: int = 0) -> str:
    return "n/a" if value is None else f"{value:,.{digits}f}"


def _listed(cases: Sequence[int]) -> str:
    return ", ".join(f"#{number}" for number in cases[:CASES_LISTED]) + (", …" if len(cases) > CASES_LISTED else "")


def tokens_per_turn(scores: Json, kind: str = "completion_tokens") -> float | None:
    return scores["usage"][kind] / scores["turns"] if scores["turns"] and scores["usage"][kind] is not None else None


def _mask(scores: Json) -> str:
    return (
        "n/a"
        if scores["mask"] is None
        else duration(scores["mask"]["ms_per_token"])
        if scores["mask"]["steps"]
        else "none"
    )


def overview(lanes: Json) -> Section:
    rows = [
        [
            *(name, _rate(s, "schema_accuracy"), _rate(s, "task_accuracy"), percent(s["valid_and_right"])),
            *(_number(tokens_per_turn(s)), duration(s["latency_ms"]["p50"]), str(s["errors"])),
        ]
        for name, s in lanes.items()
    ]
    note = "Brackets hold 95% intervals. Values are judged once decoded. Tokens are generated ones, a turn."
    return Section("Lanes", ["lane", "valid shape", "right values", "both", "tokens", "median", "errors"], rows, note)


def _details(report: Json) -> list[Section]:
    lanes = report["lanes"].items()
    shape = [
        [
            name,
            f"{s['valid_turns']}/{s['tool_call_turns']}",
            str(s["valid_once_decoded_turns"]),
            percent(s["k2vv_schema_accuracy"]),
            ", ".join(f"{code} {n}" for code, n in s["failures"].items()),
        ]
        for name, s in lanes
    ]
    differing = "; ".join(
        f"{name} {_listed(s['k2vv_differs'])}" for name, s in lanes if s["k2vv_differs"] and name != "program"
    )
    values = [
        [
            name,
            *(
                _number(s[key])
                for key in ("changed_turns", "forced_values", "dropped_keys", "ungrounded_values", "ask_user_turns")
            ),
            percent(s["trigger_similarity"]),
        ]
        for name, s in lanes
    ]
    cost = [
        [
            name,
            _number(s["requests"]),
            _number(tokens_per_turn(s, "prompt_tokens")),
            duration(s["latency_ms"]["p95"]),
            _number(s["tokens_per_second"], 1),
            _mask(s),
        ]
        for name, s in lanes
    ]
    tests = [
        [
            name,
            kind,
            str(test["pairs"]),
            f"+{test['gained']} −{test['lost']}",
            f"{test['difference']:+.0%}",
            f"{test['p']:.2g}",
        ]
        for name, s in lanes
        for kind, test in (s["against_first"] or {}).items()
        if test["pairs"]
    ]
    together = f"All requests together made {_number(report['tokens_per_second'], 1)} tokens a second."
    return [
        Section(
            "Shape",
            ["lane", "valid", "once decoded", "K2VV", "failures"],
            shape,
            differing and f"K2VV scores these cases otherwise: {differing}.",
        ),
        Section("Values", ["lane", "changed", "forced", "keys lost", "ungrounded", "asks user", "trigger F1"], values),
        Section("Cost", ["lane", "requests", "prompt tokens", "p95", "tok/s each", "mask a token"], cost, together),
        *(
            [
                Section(
                    "Against the first lane",
                    ["lane", "score", "pairs", "flips", "difference", "p"],
                    tests,
                    "McNemar's exact test.",
                )
            ]
            if tests
            else []
        ),
    ]


def advice_sections(report: Json) -> list[Section]:
    tools, noise = report["advice"].items(), report["noise"]
    if not tools:
        return []
    rows = [
        [
            one_line(name, 30),
            advice.WORDS[each["recommendation"]],
            *(str(len(each["cases"][kind])) for kind in ("fixed", "changed", "invalid")),
            str(each["distinct_clean_turns"]),
        ]
        for name, each in tools
    ]
    behind = []
    for name, each in tools:
        entries = [(_KIND_WORDS.get(kind, kind), _listed(cases)) for kind, cases in each["cases"].items() if cases]
        entries += [("fix", fix) for fix in each["fixes"]] + [("the audit finds", gap) for gap in each["gaps"]]
        entries.append(("cost a turn", f"{each['added_tokens']:+.0f} tokens, mask {duration(each['mask_ms'])}"))
        behind += [[one_line(name, 30) if index == 0 else "", *entry] for index, entry in enumerate(entries)]
    sampling = (
        f"Loose differed from itself in {len(noise['differing'])} of {noise['cases']} turns."
        if noise
        else "Loose was asked once, so noise was not measured (--noise)."
    )
    return [
        Section(
            "Turn strict on?",
            ["tool", "answer", "fixed", "changed", "invalid", "clean"],
            rows,
            f"{sampling} {advice.RULE}",
        ),
        Section("The cases behind each count", ["tool", "what", "cases"], behind),
    ]


def run_sections(report: Json) -> list[Section]:
    """From `Scores.to_json`."""
    setup = own_setup_section(report["setup"])
    if report["setup"]["source"].startswith("bfcl:"):
        setup = Section(setup.title, setup.headings, setup.rows, bfcl.CREDIT)
    if report["problem"]:
        return [Section("The launch failed", [], [], report["problem"]), setup]
    impossible = report["unsatisfiable_cases"]
    note = (
        f"{len(impossible)} offer a field that no value can fit, so no lane can fill it validly: {_listed(impossible)}."
    )
    warnings = [Section("Unsatisfiable cases", [], [], note)] if impossible else []
    return [overview(report["lanes"]), *warnings, *_details(report), *advice_sections(report), setup]


def sweep_section(reports: list[Json]) -> Section:
    rows = []
    for report in reports:
        label, setup = report["run"].partition("/")[2], report["setup"]
        if report["problem"]:
            rows.append([label, f"failed: {setup['cause']}", *[""] * 5])
        for lane, s in () if report["problem"] else report["lanes"].items():
            state = setup["strict"] if report["state"] == "done" else report["state"]
            rows.append(
                [
                    label,
                    state,
                    lane,
                    _rate(s, "schema_accuracy"),
                    percent(s["task_accuracy"]),
                    _number(report["tokens_per_second"], 1),
                    _mask(s),
                ]
            )
    return Section("Sweep", ["combination", "strict", "lane", "valid shape", "right", "tok/s", "mask a token"], rows)


def plot_points(lanes: Json) -> list[tuple[str, float, float | None, float | None]]:
    """For each lane: its median seconds a turn, its schema accuracy and its task accuracy."""
    return [
        (name, s["latency_ms"]["p50"] / 1000, s["schema_accuracy"], s["task_accuracy"])
        for name, s in lanes.items()
        if s["turns"]
    ]
