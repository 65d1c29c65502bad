"""What the grounding checker doubts in a call."""

import json

from strictui.model.reply import Call, Reply
from tests.helpers import case_for, evaluated, obj


def doubts(case, arguments, name="tool"):
    result = evaluated(case, Reply([Call(name, arguments if isinstance(arguments, str) else json.dumps(arguments))]))
    return [finding for finding in result.findings if finding.code == "ungrounded"]


def severity(prompt, value, key="a", **schema):
    return next((each.severity for each in doubts(case_for(obj(**{key: schema}), prompt), {key: value})), None)
