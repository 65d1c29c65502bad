"""Grounding on BFCL's own right answers, and on the same with one number or name swapped. These are shares."""

import random

from strictui.api.cases import read_cases
from strictui.checks.grounding.checker import GroundingChecker
from strictui.model.result import JudgedCall
from strictui.runs.bench import bfcl
from strictui.util import schema as schemas
from strictui.util.jsondata import is_number, leaves, with_value
from tests.benchmarks.measuring import Figure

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
        if not schemas.choices(schemas.describing(case.tools[name].schema, path))
    ]
    if not places:
        return None
    path, value = chance.choice(places)
    others = chance.sample(range(2, 1000), 50) if is_number(value) else chance.sample(NAMES, len(NAMES))
    return path, with_value(arguments, path, next(each for each in others if str(each) not in said))


def measure():
    for categories, targets in (
        (("simple_python", "multiple"), (0.1, 0.9)),
        (("live_simple", "live_multiple"), (None, None)),
    ):
        chance, false_alarms, catches = random.Random(0), [], []
        for case in (case for category in categories for case in read_cases(bfcl.category_file(category))):
            for call in case.settings.expected:
                arguments = first_answer(call.allowed)
                false_alarms.append(bool(warned(case, call.name, arguments)))
                if swap := swapped(case, call.name, arguments, chance):
                    catches.append(swap[0] in warned(case, call.name, swap[1]))
        for name, marks, limits in (
            ("right calls warned", false_alarms, (targets[0],)),
            ("swaps caught", catches, (None, targets[1])),
        ):
            yield Figure(
                f"Grounding: {name}",
                sum(marks) / len(marks),
                f"{sum(marks)}/{len(marks)}, {' + '.join(categories)}",
                *limits,
            )
