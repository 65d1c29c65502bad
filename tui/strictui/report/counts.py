"""What is said of the calls that a server has counted."""

from dataclasses import dataclass

from strictui.model.calls import CallCounts, CountedTool, failing_tools
from strictui.probe.policy import Policy
from strictui.probe.protocol import CALL_OUTCOMES, NOT_OFFERED, CallOutcome
from strictui.report.words import TONE_MARKS, Line, Tone, verdict
from strictui.util.text import and_joined, shorten


def outcome_line(outcome: CallOutcome) -> Line:
    match outcome:
        case "valid" | "invalid" | "declined":
            return verdict(outcome)
        case "respelled" | "asked_again":
            return Line(outcome.replace("_", " "), "good", TONE_MARKS["good"])
        case "unchecked":
            return Line(outcome, "warning", "?")


@dataclass(frozen=True)
class Alert:
    """What keeps failing for a server's clients, in a few words, such as "✗ set_dose +2 failing"."""

    subject: str
    ending: str
    mark: str = TONE_MARKS["bad"]
    tone: Tone = "bad"

    def line(self, width: int) -> Line:
        """Only the subject is shortened to fit."""
        room = width - len(f"{self.mark}  {self.ending}")
        return Line(f"{shorten(self.subject, max(2, room))} {self.ending}", self.tone, self.mark)


def alert(calls: CallCounts, policy: Policy, now: float) -> Alert | None:
    if calls.requests_keep_failing(now):  # they are newer than any call
        return Alert("requests", "failing")
    tools = failing_tools(calls, policy, now)
    if not tools:
        return None
    worst = tools[0]
    others = f"+{len(tools) - 1} " if len(tools) > 1 else ""
    if worst.commonest_failure == "invalid":
        return Alert(worst.name, f"{others}failing")
    declined = outcome_line("declined")
    return Alert(worst.name, others + declined.text, declined.mark, "warning")


def level_text(tool: CountedTool) -> str:
    """The level of a tool's last call, and the one that it has been given since."""
    if not tool.has_new_level:
        return tool.counts.level
    return f"{tool.counts.level} → {tool.policy_level or 'no rule'}"


def standing(tool: CountedTool) -> Line:
    """How a tool's latest calls went, and what to do about it."""
    if tool.has_new_level:
        now = f"is now {tool.policy_level}" if tool.policy_level else "now has no rule"
        return Line(f"{tool.name} {now}. It has not been called since.")
    text = f"{_latest_calls(tool)} {_advice(tool)}".rstrip()
    if tool.keeps_failing:
        return Line(text, "bad" if tool.commonest_failure == "invalid" else "warning")
    return Line(text)


def _latest_calls(tool: CountedTool) -> str:
    judged = tool.judged
    calls = "call" if len(judged) == 1 else f"{len(judged)} calls"
    subject = f"latest {calls} to {tool.name}"
    if len(judged) == tool.counts.since_change < len(tool.counts.latest):
        subject = f"{calls} to {tool.name} since its level changed"
    numbers = {outcome: judged.count(outcome) for outcome in CALL_OUTCOMES if outcome in judged}
    said = {
        outcome: f"{'was' if number == 1 else 'were'} {outcome_line(outcome).text}"
        for outcome, number in numbers.items()
    }
    if len(said) > 1:
        return f"Of the {subject}, {and_joined([f'{numbers[outcome]} {what}' for outcome, what in said.items()])}."
    return f"The {subject} {''.join(said.values())}."


def _advice(tool: CountedTool) -> str:
    counts = tool.counts
    if not tool.is_named:
        if tool.name == NOT_OFFERED:
            return "The model called tools that its requests did not offer."
        return "These are the tools past the server's limits on their number and their names."
    if "invalid" in tool.failures and counts.level != "guarded":
        if counts.guard_obstacle:
            return f"The guard would refuse this client's requests. {counts.guard_obstacle}"
        if tool.policy_level == "guarded":
            return "The policy guards it, but its client asks for another level."
        return "Press f to guard it, so that no invalid call is released."
    if tool.keeps_failing:
        return "The agent gets words in place of these calls. Switch the tap on to see what it asks for."
    if counts.level == "strict":
        return "Strict can change a value to make a call valid, which these counts cannot show."
    return ""
