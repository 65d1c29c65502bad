"""Grounding on BFCL's own right answers, on the same with one value spoilt, and on calls to developer tools.

Only warnings count, and notes do not. An unrelated swap replaces a number or a capitalised name with one that the
prompt lacks. A near miss spoils a value that the prompt has, once in each way that applies. Values from an enum are
never swapped. The rules were written with `simple_python` and `multiple` in view, and the `live_` categories were only
scored.

The calls to developer tools are model-labelled. They were written before the present rules and split in two by a seed.
Do not work on the rules with the held-out half. A wrong call there is caught if its wrong key has a warning.
"""

import json
import random
import re
import string
import time
from collections import defaultdict

from benchmarks.measuring import Figure
from strictui.api.cases import read_cases
from strictui.api.chat import ChatCase
from strictui.checks.grounding.checker import GroundingChecker
from strictui.model.result import JudgedCall
from strictui.runs.bench import bfcl
from strictui.util.jsondata import is_number, leaves, split, with_value
from strictui.util.schema import ValueSchema
from tests.helpers import ROOT

DEVELOPER_CALLS = ROOT / "tests" / "data" / "developer-calls"
SURNAMES = ["Quill", "Vance", "Thornbury", "Brown", "Okafor"]
ENDINGS = ["ia", "on", "er", "ville", "a"]
NAMES = ["Zanzibar", "Oswald Quill", "Marrakesh", "Henrietta Vance", "Kalamazoo", "Thornbury Works"]


def first_answer(allowed):
    """The first allowed value of each key, with optional keys left out."""
    if isinstance(allowed, dict):
        listed = {key: options if isinstance(options, list) else [options] for key, options in allowed.items()}
        return {key: first_answer(options[0]) for key, options in listed.items() if options and "" not in options}
    return [first_answer(each) for each in allowed] if isinstance(allowed, list) else allowed


def warned(case, name, arguments):
    return {
        f.path
        for f in GroundingChecker(case).findings(JudgedCall(name, "", decoded=arguments), 0)
        if f.severity == "warning"
    }


def swapped(case, name, arguments, chance):
    """A name is a string of up to five words that starts with a capital, and is not from an enum."""
    said = " ".join(message.text for message in case.messages)
    places = [
        (path, value)
        for path, value in leaves(arguments)
        if is_number(value) or (isinstance(value, str) and value[:1].isupper() and len(value.split()) <= 5)
        if not ValueSchema.at(case.tools[name].schema, path).choices
    ]
    if not places:
        return None
    path, value = chance.choice(places)
    others = chance.sample(range(2, 1000), 50) if is_number(value) else chance.sample(NAMES, len(NAMES))
    return path, with_value(arguments, path, next(each for each in others if str(each) not in said))


def _with_character(text, alphabet, chance, *, dropped):
    places = [index for index, character in enumerate(text) if character in alphabet]
    if not places:
        return None
    at = chance.choice(places)
    return text[:at] + ("" if dropped else chance.choice(alphabet.replace(text[at], ""))) + text[at + 1 :]


def letter_slip(value, chance):
    if isinstance(value, str) and len(value) >= 4:
        return _with_character(value, string.ascii_lowercase, chance, dropped=chance.random() < 0.5)
    return None


def digit_slip(value, chance):
    slipped = _with_character(str(value), string.digits, chance, dropped=chance.random() < 0.5)
    if isinstance(value, str):
        return slipped
    try:
        return json.loads(slipped)
    except ValueError:
        return None


def similar_name(value, chance):
    """A name without two of its inner letters, as Austria is to Australia, or with another ending."""
    if not isinstance(value, str) or not re.fullmatch(r"[A-Z][a-z]{5,}", value):
        return None
    at = chance.randrange(2, len(value) - 2)
    return chance.choice([value[:at] + value[at + 2 :], value[:-2] + chance.choice(ENDINGS)])


def changed_surname(value, chance):
    if isinstance(value, str) and re.fullmatch(r"[A-Z][a-z]+ [A-Z][a-z]+", value):
        return f"{value.split()[0]} {chance.choice(SURNAMES)}"
    return None


def lost_sign(value, chance):
    return -value if is_number(value) and value < 0 else None


def factor_of_ten(value, chance):
    return chance.choice([value * 10, round(value / 10, 12)]) if is_number(value) else None


NEAR_MISSES = (letter_slip, digit_slip, similar_name, changed_surname, lost_sign, factor_of_ten)


def is_written(value, said):
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return bool(re.search(rf"(?<![\w.-]){re.escape(text.strip())}(?!\w|\.\d)", said, re.IGNORECASE))


def nearly_missed(case, name, arguments, miss, chance):
    """A call in which one value that the prompt has, of up to five words, is spoilt into one that the prompt lacks."""
    said = " ".join(message.text for message in case.messages)
    spoilt = []
    for path, value in leaves(arguments):
        is_short = is_number(value) or (isinstance(value, str) and len(value.split()) <= 5)
        if is_short and is_written(value, said) and not ValueSchema.at(case.tools[name].schema, path).choices:
            other = miss(value, chance)
            if other is not None and not is_written(other, said):
                spoilt.append((path, with_value(arguments, path, other)))
    return chance.choice(spoilt) if spoilt else None


def right_calls(categories):
    for category in categories:
        for case in read_cases(bfcl.category_file(category)):
            for call in case.settings.expected:
                yield case, call.name, first_answer(call.allowed)


def spoilt_calls(categories):
    """The kind of each spoilt call, then its case, its tool, the place that was spoilt, and its arguments."""
    swaps, misses = random.Random(0), random.Random(1)
    for case, name, arguments in right_calls(categories):
        if swap := swapped(case, name, arguments, swaps):
            yield "unrelated", case, name, *swap
        for miss in NEAR_MISSES:
            if swap := nearly_missed(case, name, arguments, miss, misses):
                yield miss.__name__.replace("_", " "), case, name, *swap


def developer_calls():
    """The model-labelled calls in two halves. Only the open half may be read while the rules are worked on."""
    tools, rows = (
        [json.loads(line) for line in (DEVELOPER_CALLS / name).read_text().splitlines()]
        for name in ("tools.jsonl", "calls.jsonl")
    )
    halves = {"open": [], "held out": []}
    for label in ("right", "wrong"):
        labelled = [row for row in rows if row["label"] == label]
        random.Random(0).shuffle(labelled)
        for index, row in enumerate(labelled):
            case = ChatCase.of({"messages": row["messages"], "tools": tools})
            halves["held out" if index % 2 else "open"].append((case, row))
    return halves


def is_caught(case, row):
    return row["key"] in {split(path)[0] for path in warned(case, row["name"], row["arguments"])}


def share(name, marks, detail, **target):
    return Figure(f"Grounding: {name}", sum(marks) / len(marks), f"{sum(marks)}/{len(marks)}, {detail}", **target)


def on_bfcl(categories, most_warned=None, least_caught=None):
    detail = " + ".join(categories)
    false_alarms = [bool(warned(*call)) for call in right_calls(categories)]
    yield share("right calls warned", false_alarms, detail, at_most=most_warned)
    catches = defaultdict(list)
    for kind, case, name, path, arguments in spoilt_calls(categories):
        catches[kind].append(path in warned(case, name, arguments))
    for kind, marks in sorted(catches.items()):
        yield share(f"caught, {kind}", marks, detail)
    near = [mark for kind, marks in catches.items() if kind != "unrelated" for mark in marks]
    yield share("near misses caught", near, detail)
    yield share("all swaps caught", near + catches["unrelated"], detail, at_least=least_caught)


def on_developer_tools():
    for half, calls in developer_calls().items():
        right = [bool(warned(case, row["name"], row["arguments"])) for case, row in calls if row["label"] == "right"]
        wrong = [is_caught(case, row) for case, row in calls if row["label"] == "wrong"]
        yield share("right calls warned", right, f"developer tools, {half}")
        yield share("wrong calls caught", wrong, f"developer tools, {half}")


def on_a_long_history():
    """The time for a call none of whose values was said, to that for reading the history's numbers and words once."""
    sources = sorted((ROOT / "tui" / "strictui" / "util").glob("*.py")) + sorted((ROOT / "docs").rglob("*.md"))
    history = "".join(path.read_text() for path in sources)[:200_000]
    arguments = {"path": "src/zorbal/quuxly.py", "name": "Oswald Quill", "pod": "ledger-7d9f8b", "pid": 48231}
    arguments |= {"city": "Marrakesh", "command": "grep -rn frobnicate_all lib/widgets.c", "branch": "fix/wobble"}
    pairs = []
    for _ in range(8):
        case = ChatCase.of({"messages": [{"role": "user", "content": history}]})
        start = time.process_time()
        warned(case, "tool", arguments)
        checked = time.process_time()
        support = GroundingChecker(case).everything
        assert support.numbers and support.words
        pairs.append((1000 * (checked - start), 1000 * (time.process_time() - checked)))
    return Figure.of_pairs("Grounding: 7 values, to reading 200 kB", pairs, "{:.0f} ms")


def measure():
    yield from on_bfcl(("simple_python", "multiple"), most_warned=0.05, least_caught=0.9)
    yield from on_bfcl(("live_simple", "live_multiple"))
    yield from on_developer_tools()
    yield on_a_long_history()
