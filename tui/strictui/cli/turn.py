"""A turn in the terminal."""

from collections.abc import Iterator

from strictui.cli.output import say
from strictui.report.turn import LONGEST_TEXT, LaneView
from strictui.report.words import change_text, cost, value_verdict


def transcript_lines(lane: LaneView, longest: int = LONGEST_TEXT) -> Iterator[str]:
    """What stands under a lane's heading. Each finding ends in its code, as the JSON has it."""
    for line in lane.transcript(longest):
        code = f" [{line.code}]" if line.code else ""
        for row in f"{line}{code}".splitlines():
            yield "  " * (line.depth + 1) + row


def say_lane(lane: LaneView) -> None:
    result = lane.result
    share = f" ({lane.share})" if lane.share else ""
    verdicts = f"{lane.verdict}  {value_verdict(result)}".rstrip()
    say("\n".join([f"{lane.heading}{share}: {verdicts}  ({cost(result)})", *transcript_lines(lane)]))
    if result.is_compared:
        changes = "; ".join(map(change_text, result.known_changes))
        say(f"  changed from {lane.turn.lanes[0].result.label}: {changes or 'nothing'}")
