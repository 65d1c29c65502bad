"""A run's scores with the audit's view of its tools, which is cached for as long as the engine stays the same."""

from msgspec.structs import asdict, replace

from strictui.audit.grammar import EngineGrammar, open_grammar
from strictui.engine.install.environments import find_engine
from strictui.model.tools import tools_as_sent
from strictui.runs.bench.counts import ScoredRun
from strictui.runs.bench.schema_fixes import SchemaFixes
from strictui.runs.bench.scores import RunScores
from strictui.runs.store import cache
from strictui.runs.store.runs import BenchRun
from strictui.util.jsondata import Json
from strictui.util.records import Record


class _View(Record, frozen=True):
    """The fields of a tool's advice that the audit gives."""

    fixes: list[str]
    gaps: list[str]
    audited_as: str | None
    needs_agent_change: bool


class _Audit(Record, frozen=True):
    """The audit's view of each of some tools, by its name."""

    views: dict[str, _View]


def audited_scores(run: BenchRun, scored: ScoredRun) -> RunScores:
    """Raises EngineError if there is a tool to audit, and STRICTUI_ENGINE names no engine."""
    if not scored.tools_to_audit:
        return scored.scores
    advice = dict(scored.scores.advice)
    for name, view in _audit(run, scored.tools_to_audit).views.items():
        advice[name] = replace(advice[name], **asdict(view))
    return replace(scored.scores, advice=advice)


def _audit(run: BenchRun, tools: list[Json]) -> _Audit:
    engine = find_engine()  # which reads only its packages' metadata
    xgrammar = [engine.python, engine.xgrammar] if engine and engine.xgrammar else None
    parser = run.setup.tool_parser
    name = f"{run.id}-audit"
    sources = [tools, parser, xgrammar]
    if audit := cache.load(name, sources, _Audit):
        return audit

    views = {}
    with open_grammar() as grammar:
        for written in tools:
            (tool,) = tools_as_sent([written]).values()
            found = SchemaFixes(tool)
            found.consult_audit(grammar, parser)
            views[tool.name] = _View(found.summaries, found.gaps, found.audited_as, found.needs_agent_change)
    audit = _Audit(views)
    # The known rules also stand in for an xgrammar that does not start, and that may be mended by the next reading.
    if isinstance(grammar, EngineGrammar) == bool(xgrammar):
        cache.save(name, sources, audit)
    return audit
