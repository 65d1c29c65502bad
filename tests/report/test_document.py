"""A document's blocks in a terminal, in a pipe, in Markdown and in HTML."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from strictui.report.document import (
    BAR_KEYS,
    Bars,
    CaseCard,
    Chart,
    Code,
    Curves,
    Document,
    Entry,
    Facts,
    Link,
    Listing,
    Paragraph,
    Plot,
    Point,
    Quote,
    Section,
    Span,
    Table,
    with_commands,
)
from strictui.report.files import as_html, as_markdown
from strictui.report.terminal import plain_lines
from strictui.runs.bench.case_groups import BAR_PARTS, name_of
from tests.helpers import NASTY
from tests.report.pages import Page, rendered

OUTSIDE = "<b>x</b> [red]&lt *a* `b` | [c](d) :smile:"
LONG = " ".join(["word"] * 60)


def with_text_everywhere(text):
    """A document with every kind of block, and the number of places in it that hold the text."""
    link = Link("a", "some cases", [1])
    blocks = [
        Paragraph(text),
        Paragraph([Span(text, "bad", "marked", link)], "warning"),
        Section(text, [Table([text], [[text]]), Code(text), Facts({text: text})], text),
        Listing(["name", "verdict", "cell", "facts"], [Entry(text, text, {"cell": text}, Facts({"why": text}))]),
        Bars(("lane", "bar"), [Span("right", kind="right")], {Span(text): [link]}),
    ]
    return Document("title", blocks, [link], [CaseCard(1, text, [text], [Section(text, [Quote([text])])])]), 18


def read(document, form):
    if form == "terminal":
        return "\n".join(plain_lines([*document.blocks, *document.cases], None))
    page = rendered("".join(as_markdown(document))) if form == "md" else Page.of("".join(as_html(document)))
    assert not page.find("b") and not page.find("script")
    return page.find("main")[0].text


@pytest.mark.parametrize("form", ["terminal", "md", "html"])
def test_text_stays_text_in_every_block(form):
    document, places = with_text_everywhere(OUTSIDE)
    assert read(document, form).count(OUTSIDE) == places
    document, _ = with_text_everywhere(NASTY)
    shown = read(document, form)
    assert "\\u001b" in shown and "\x1b" not in shown


def test_in_a_pipe_each_line_stays_whole():
    document, places = with_text_everywhere(LONG)
    assert read(document, "terminal").count(LONG) == places
    assert plain_lines([Table(["a", "b"], [["one\ntwo", "3"]])], None) == ["a        b", "one two  3"]


def test_a_command_is_never_wrapped():
    assert plain_lines([Section("Next", [Code(LONG)])], 40) == ["Next", LONG]


def test_a_command_in_a_sentence_is_code_and_a_lone_backtick_is_text():
    document = Document("title", [Paragraph(with_commands("Run `strictui serve`, not ` that."))])
    (code,) = rendered("".join(as_markdown(document))).find("code")
    (span,) = Page.of("".join(as_html(document))).find("span", "code")
    assert code.text == span.text == "strictui serve"
    assert plain_lines(document.blocks, None) == ["Run `strictui serve`, not ` that."]


@given(st.text("ab北 \n"), st.integers(8, 20))
def test_wrapping_fits_and_loses_nothing(text, width):
    for block in (Paragraph(text), Table(["", ""], [["", text]]), Facts({"": text})):
        lines = plain_lines([block], width)
        assert max(map(cell_len, lines)) <= width and "".join("".join(lines).split()) == "".join(text.split())


def test_a_column_that_says_nothing_is_left_out():
    table = Table(["a", "b", "c", "d"], [["x", "n/a", "n/a", ""], ["y", "n/a", "0", ""]])
    assert table.without_empty_columns() == Table(["a", "c"], [["x", "n/a"], ["y", "0"]])


@given(st.lists(st.sampled_from([0, 1, 2, 50, 999]), min_size=9, max_size=9).filter(any), st.integers(10, 40))
def test_a_bar_has_its_width_and_hides_no_turn(sizes, width):
    parts = [Span(kind, kind=kind) for kind in BAR_KEYS]
    table = Bars(("", ""), parts, {Span("strict"): [Link("a", "", [0] * size) for size in sizes]}).as_table(width)
    bar = "".join(span.text for span in table.rows[0][1])
    assert len(bar) == width and set(bar) == {key for key, size in zip(BAR_KEYS.values(), sizes, strict=True) if size}


@pytest.mark.parametrize("kinds", [BAR_PARTS[:count] for count in (3, 5, 7, 9)], ids=len)
@pytest.mark.parametrize("cases", [3, 1200])
def test_bars_keep_every_count_and_every_word_in_a_small_window(kinds, cases):
    parts = [name_of(kind) for kind in kinds]
    rows = {Span("all envelope"): [Link("a", "", [0] * cases) for _ in parts]}
    lines = plain_lines([Bars(("96 cases", "an agent gets"), parts, rows)], 80 if cases < 1000 else 100)
    (bar,) = (line for line in lines if line.startswith("all envelope"))
    assert bar.split()[3:] == [f"{cases:,}"] * len(parts) and len(lines) <= 4
    assert {word for part in parts for word in part.text.split()} <= set(" ".join(lines).split())


def test_a_chart_sets_accuracy_beside_time_and_claims_none_that_was_not_measured():
    points = [Point("slow", 2, {"valid": (1, 0.9, 1)}), Point("quick", 1, {})]
    chart = Chart(["valid"], "time", points)
    assert plain_lines([chart], 50) == [
        "lane   valid            time",
        "quick  n/a              ━━━━━····· 1.0 s",
        "slow   ━━━━━━━━━━ 100%  ━━━━━━━━━━ 2.0 s",
    ]
    page = Page.of("".join(as_html(Document("title", [chart]))))
    assert [rect.attributes["width"] for rect in page.find("rect")] == ["100.0%"]


def test_curves_start_at_zero_and_leave_a_gap_where_a_figure_is_unknown():
    lines = {"loose": [400, 400, None, 400], "strict": [200, 200, 200, float("nan")]}
    curves = Curves("requests", [1, 4, 16, 64], [Plot("tokens a second", lines)])
    assert [line for line in plain_lines([curves], 32) if line.strip() != "│"] == [
        "tokens a second",
        " 400┤●⠤⠤⠤⠤⠤⠤⠤●                ●",
        " 200┤⠠■⠤⠤⠤⠤⠤⠤⠤■⠤⠤⠤⠤⠤⠤⠤■",
        "   0┤",
        "     1       4       16       64",
        "● loose   ■ strict   by requests",
    ]
    page = Page.of("".join(as_html(Document("title", [curves]))))
    assert [title.text for title in page.find("title")[1:4]] == [f"loose at {step}: 400" for step in (1, 4, 64)]
    assert [float(line.attributes["y1"]) for line in page.find("line")[3:]] == [0, 90, 90]  # after the scale's
    row = rendered("".join(as_markdown(Document("title", [curves])))).find("td")[6:9]
    assert [cell.text for cell in row] == ["16", "n/a", "━━━━━━━━········ 200"]


@given(st.lists(st.none() | st.floats(1e-3, 1e7) | st.just(0), min_size=4, max_size=4), st.integers(24, 200))
def test_lanes_with_the_same_figures_all_show_at_any_width(figures, width):
    plot = Plot("tokens a second", dict.fromkeys(["loose", "guarded", "strict"], figures))
    lines = plain_lines([Curves("requests", [1, 4, 16, 64], [plot] * 3)], width)
    known = sum(figure is not None for figure in figures)
    assert max(map(cell_len, lines)) <= width
    assert ["".join(lines).count(mark) for mark in "●■▲"] == [3 * known + 1] * 3  # one is in the key
    assert lines[0].count("tokens a second") == min(3, (width + 2) // 24)


def test_rounding_opens_no_gap_between_close_figures_and_five_steps_fit_three_across():
    plot = Plot("tokens a second", {"loose": [1880], "guarded": [1870], "strict": [1500]})
    lines = plain_lines([Curves("requests", [1, 4, 16, 64, 256], [plot] * 3)], 76)
    assert [line.count("●■") for line in lines[1:4]] == [3, 0, 0] and lines[3].count("▲") == 3


def test_curves_with_more_steps_than_fit_are_a_table():
    curves = Curves("requests", range(1, 31), [Plot("tokens a second", {"loose": [1234.4] * 30})])
    assert plain_lines([curves], 40)[-1].split() == ["30", "1,234"]


@pytest.mark.parametrize("form", ["terminal", "md", "html"])
def test_the_names_in_curves_stay_text(form):
    for text, shown in ((OUTSIDE, OUTSIDE), ("\x1b[2J", "\\u001b[2J")):
        curves = Curves(f"step {text}", [1], [Plot(f"title {text}", {f"lane {text}": [1]})])
        page = read(Document("title", [curves], cases=[]), form)
        assert all(f"{place} {shown}" in page for place in ("step", "title", "lane")) and "\x1b" not in page
