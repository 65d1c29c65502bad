"""What becomes of a reply's calls: they are released, respelled, asked for once more, or declined."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, get_args

from ...util.exact_json import exact_text
from ...util.jsondata import Json, child, same
from ...util.text import shorten
from ..protocol import GuardAction
from .checking import Checked, Offer, check_calls, in_thread
from .faults import Fault
from .stating import UserWords
from .wire import Call, Choice, Ending, Feedback

# Told only to fix its errors, a model replaces the user's value with one that is allowed.
ADVICE = (
    "If the user asked for this value, do not call again: tell the user that it is not allowed. "
    "If you chose it yourself, call again with an allowed value, or leave it out."
)
_NOT_RUN = (
    "The call was not run, because another call failed. If you send that one again, send this one too, unchanged."
)
_MAX_CLAUSES = 5  # for one call
_LONGEST_ARGUMENTS_QUOTED = 1000

AskAgain = Callable[[list[Feedback]], Awaitable[Choice | None]]


@dataclass(frozen=True)
class Ruling:
    """What the guard did with one choice of a reply."""

    action: GuardAction
    reasons: list[str]  # clauses, each of which can follow "because"
    ending: Ending | None = None  # None leaves the choice as it is


def summary(rulings: list[Ruling]) -> Json:
    """The `guard` object of a reply. Of several choices, it has the action that went furthest."""
    action = max((ruling.action for ruling in rulings), key=get_args(GuardAction).index)
    return {"action": action, "reasons": list(dict.fromkeys(reason for each in rulings for reason in each.reasons))}


async def rule(choice: Choice, offer: Offer, user_messages: Callable[[], list[str]], ask_again: AskAgain) -> Ruling:
    if choice.is_cut:
        return decline_all(choice.calls, "the token limit cut off the call", is_cut=True)
    first = await check_calls(choice.calls, offer)
    if not any(each.faults for each in first):
        return _release(first, choice)
    if any(each.is_hopeless for each in first):
        return _decline(first)

    user = await in_thread(lambda: UserWords(user_messages()))
    stated = await in_thread(lambda: [replace(each, faults=list(filter(user.state, each.faults))) for each in first])
    if any(each.faults for each in stated):
        return _decline(stated)

    again = await ask_again([_feedback(each) for each in first])
    if again is None or again.is_cut:
        return _decline(first)
    second = await check_calls(again.calls, offer)
    mended = await in_thread(lambda: _mended(first, second, user))
    if mended is None:
        return _decline(first)
    return Ruling("asked_again", _reasons(first, _clauses), Ending(mended))


def decline_all(calls: list[Call], clause: str, *, is_cut: bool = False) -> Ruling:
    """Declines some calls for a reason that is the whole reply's."""
    names = " or ".join(dict.fromkeys(shorten(call.name) for call in calls if call.name)) or "a tool"
    return Ruling("declined", [clause], Ending([], f"I did not call {names}, because {clause}.", is_cut))


def _release(checked: list[Checked], choice: Choice) -> Ruling:
    unchecked = _reasons(checked, lambda each: [each.unchecked] if each.unchecked else [])
    if changes := _reasons(checked, lambda each: each.changes):
        return Ruling("respelled", changes + unchecked, Ending([each.call for each in checked], choice.later_text))
    return Ruling("unchecked" if unchecked else "released", unchecked)


def _decline(checked: list[Checked]) -> Ruling:
    """The words are the guard's own, since a model that is told of an error may claim to have done the work."""
    faulty = [each for each in checked if each.faults]
    sentences = [
        f"I did not call {shorten(each.call.name)}, because {', and '.join(_clauses(each))}." for each in faulty
    ]
    if len(faulty) < len(checked):
        sentences.append("I made no other call either.")
    return Ruling("declined", _reasons(checked, _clauses), Ending([], " ".join(dict.fromkeys(sentences))))


def _clauses(checked: Checked) -> list[str]:
    return [fault.clause for fault in checked.faults[:_MAX_CLAUSES]]


def _reasons(checked: list[Checked], clauses_of: Callable[[Checked], list[str]]) -> list[str]:
    if len(checked) == 1:
        return clauses_of(checked[0])
    return [f"in {shorten(each.call.name)}, {clause}" for each in checked for clause in clauses_of(each)]


def _feedback(checked: Checked) -> Feedback:
    """A call as the model's history shows it, with its result. vLLM takes only an object for its arguments."""
    call = replace(checked.call, arguments=exact_text(checked.value if isinstance(checked.value, dict) else {}))
    if not checked.faults:
        return Feedback(call, _NOT_RUN)
    # Some chat templates leave calls out of the history, so the result quotes this one.
    quoted = f"{call.name} with {shorten(checked.call.arguments, _LONGEST_ARGUMENTS_QUOTED)}"
    return Feedback(
        call, f"The call was not run. You called {quoted}, but {', and '.join(_clauses(checked))}. {ADVICE}"
    )


def _mended(first: list[Checked], second: list[Checked], user: UserWords) -> list[Call] | None:
    """The first calls with the second attempt's arguments, if those are valid and change only what was at fault."""
    if len(second) != len(first) or any(each.faults for each in second):
        return None
    unused = list(second)
    mended = [each.call for each in first]
    for index, before in sorted(enumerate(first), key=lambda pair: bool(pair[1].faults)):  # the valid ones choose first
        after = next((each for each in unused if _Keeping(before.faults, user).call(before, each)), None)
        if after is None:
            return None
        unused = [each for each in unused if each is not after]
        if before.faults:
            mended[index] = replace(before.call, arguments=after.call.arguments)
    return mended


@dataclass(frozen=True)
class _Keeping:
    """Whether a second attempt keeps all of a call that was not at fault."""

    faults: list[Fault]
    user: UserWords

    def call(self, before: Checked, after: Checked) -> bool:
        if before.call.name != after.call.name:
            return False
        return before.value is None or self._keeps(before.value, after.value, "")

    def _keeps(self, before: Any, after: Any, path: str) -> bool:
        """`after` is None where the value is gone."""
        if any(fault.path == path for fault in self.faults):
            # The model may rewrite its own string, but not the user's numbers in it.
            return self.user.numbers_within(before) <= set(re.findall(r"\d+", exact_text(after)))
        if isinstance(before, dict):
            members = after if isinstance(after, dict) else {}
            return all(self._keeps(member, members.get(key), child(path, key)) for key, member in before.items())
        if isinstance(before, list):
            return self._keeps_items(before, after if isinstance(after, list) else [], path)
        return same(before, after)

    def _keeps_items(self, before: list[Any], after: list[Any], path: str) -> bool:
        """The items that cannot be left out must come in the same order."""
        rest = iter(after)
        for index, item in enumerate(before):
            place = child(path, index)
            if not self._keeps(item, None, place) and not any(self._keeps(item, other, place) for other in rest):
                return False
        return True
