"""The scores that were taken on this machine, and how they compare. Only those on the same cases ever do."""

from dataclasses import dataclass, field

from strictui.engine.measurements import this_machine
from strictui.report.words import Line, right_and_wrong, word_text
from strictui.runs.bench.case_groups import numbers_of
from strictui.runs.bench.derived import scored_run
from strictui.runs.bench.scores import Outcomes, Paired, ParserHint
from strictui.runs.bench.suite import open_suite
from strictui.runs.score.scoring import SCORED_LANE, ScoreMark
from strictui.runs.setup import SuiteInfo, known_differences
from strictui.runs.store.runs import BenchRun, RunStore, open_store
from strictui.session.origin import ServerInfo
from strictui.util.errors import InputError
from strictui.util.paths import SAMPLE_NAME
from strictui.util.text import count, one_line

LUCK = 0.05  # a difference that chance would give more often than this is none


@dataclass(frozen=True)
class Score:
    """What the clients of one set-up got."""

    run: BenchRun
    profile: str
    setup: ServerInfo
    outcomes: Outcomes
    hint: ParserHint | None
    measurement: str | None  # the name under which its speed is kept

    @property
    def right(self) -> int:
        return len(self.outcomes.right)

    @property
    def wrong(self) -> int:
        return len(self.outcomes.silently_wrong)

    @property
    def failed(self) -> int:
        return len(numbers_of(self.outcomes, "failed"))

    @property
    def is_blank(self) -> bool:
        """Whether every request failed, so that it shows nothing of the model's calls."""
        return self.failed == self.run.total

    @property
    def merit(self) -> tuple[int, int]:
        """A key that sorts the best first."""
        return -self.right, self.wrong + self.failed

    @property
    def counts(self) -> str:
        """Such as "19 right and 5 silently wrong"."""
        if self.is_blank:
            return f"every request {word_text('failed')}"
        failed = f", with {self.failed:,} {word_text('failed')}" if self.failed else ""
        return right_and_wrong(self.right, self.wrong) + failed

    def is_of(self, setup: ServerInfo) -> bool:
        return not known_differences(self.setup, setup)

    def differences_from(self, setup: ServerInfo) -> str:
        """Those of its settings that another set-up lacks, such as "tool-call-parser granite4"."""
        return ", ".join(known_differences(setup, self.setup).values())

    def against(self, other: "Score") -> Line:
        """A word or two on how it compares with a score on the same cases, by McNemar's test of each count."""
        if self.is_blank or other.is_blank:
            return Line("not comparable", "note")
        cases = self.run.total
        leads = {
            _lead(self.outcomes.right, other.outcomes.right, cases),
            -_lead(self.outcomes.silently_wrong, other.outcomes.silently_wrong, cases),
        } - {0}
        if not leads:
            return Line("within chance", "note")
        if len(leads) > 1:
            return Line("mixed", "warning")
        return Line("better", "good") if 1 in leads else Line("worse", "bad")


def _lead(own: list[int], others: list[int], cases: int) -> int:
    """1 if a count is greater than another by more than chance, -1 if it is smaller, and otherwise 0."""
    flips = Paired(cases, gained=len(set(own) - set(others)), lost=len(set(others) - set(own)))
    if flips.p_value is None or flips.p_value >= LUCK:
        return 0
    return 1 if flips.gained > flips.lost else -1


@dataclass(frozen=True)
class Board:
    """The latest score of each set-up on one set of cases, the newest first."""

    suite: SuiteInfo
    subject: str  # such as "27 shipped cases"
    scores: list[Score] = field(default_factory=list)

    def of_profile(self, name: str) -> list[Score]:
        return [score for score in self.scores if score.profile == name]


@dataclass(frozen=True)
class Boards:
    """A board for each set of cases, the one last scored on first. The shipped sample always has one."""

    all: list[Board]
    problem: str = ""  # why some scores, or all, could not be read


def read_boards() -> Boards:
    """It reads the store, so call it in a thread."""
    boards: dict[str, Board] = {}
    problems = []
    shipped = open_suite(SAMPLE_NAME)
    try:
        with open_store() as store:
            for run in store.all():
                try:
                    if isinstance(run, BenchRun) and run.setup.score is not None and run.state == "done":
                        _add(boards, store, run, shipped.info)
                except InputError as error:
                    problems.append(str(error))
    except InputError as error:
        problems.append(str(error))
    boards.setdefault(shipped.info.digest, Board(shipped.info, count(shipped.size, "shipped case")))
    return Boards(list(boards.values()), problems[0] if problems else "")


def _add(boards: dict[str, Board], store: RunStore, run: BenchRun, shipped: SuiteInfo) -> None:
    """Adds a run's score, unless it was taken elsewhere, or a later one of its set-up is there."""
    mark = ScoreMark.of_run(run)
    suite = run.setup.suite
    if mark.machine != this_machine() or mark.setup is None or not mark.setup.launched:
        return
    if suite.source == SAMPLE_NAME and suite.digest != shipped.digest:
        return  # another release shipped those cases, so nothing more can be scored on them
    profile = mark.setup.launched.profile
    board = boards.get(suite.digest)
    if board and any(later.is_of(mark.setup) for later in board.of_profile(profile)):
        return
    scores = scored_run(store, run).scores
    if board is None:
        board = boards[suite.digest] = Board(suite, _subject(run, list(scores.advice)))
    outcomes = scores.outcomes[SCORED_LANE]
    board.scores.append(Score(run, profile, mark.setup, outcomes, scores.parser_hint or None, mark.measurement))


def _subject(run: BenchRun, tools: list[str]) -> str:
    if run.setup.suite.source == SAMPLE_NAME:
        return count(run.total, "shipped case")
    first = one_line(min(tools, default="your tools"), 24)
    others = f" and {len(tools) - 1:,} more" if len(tools) > 1 else ""
    return f"{count(run.total, 'case')} of {first}{others}"
