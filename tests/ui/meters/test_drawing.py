"""What the meters draw, with no app."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from textual.geometry import Size

from strictui.model.figures import Sample
from strictui.report.words import NO_PROBE
from strictui.session.history import Series
from strictui.session.session import Session
from strictui.ui.meters.drawing import MeterChart, Period, Thresholds, chart_rows, time_axis
from strictui.ui.meters.view import Dashboard, strip_height
from strictui.ui.text import BAD, GOOD, WARN
from tests.fakes.samples import play_a_minute, sample
from tests.fakes.server import GIB, gpu, mask_meter

WINDOWS = [(80, 22), (120, 33), (160, 46)]  # less the top line and the key bar
SPEED = MeterChart(Series("tokens_per_second"), 100)


def text_of(rows):
    return ["".join(text for text, _ in row) for row in rows]


def dashboard_of(session):
    return Dashboard(session.latest, session.history.machine, Period(session.history, 60))


def session_with(*samples):
    """The samples are half a second apart."""
    session = Session()
    for step, each in enumerate(samples):
        session.add_sample(each, step / 2)
    return session


def strip(*samples, size=(120, 10)):
    return "\n".join(text_of(dashboard_of(session_with(*samples)).strip(*size)))


def period_of(*speeds):
    return Period(session_with(*(Sample(tokens_per_second=speed) for speed in speeds)).history, len(speeds) // 2)


def test_a_chart_has_a_scale_and_tells_zero_from_a_gap():
    period = period_of(0, 0, None, None, 43, 43, 100, 0)
    assert text_of(chart_rows(SPEED, period, 9, 2)) == [" 100┤   ⡇", "   0┤⣀ ⣿⣇"]


@pytest.mark.parametrize(("peak", "label"), [(3, "10"), (11, "20"), (50, "50"), (51, "100"), (1700, "2k")])
def test_a_scale_grows_to_a_round_number(peak, label):
    rows = chart_rows(SPEED._replace(top=10, grows=True), period_of(1, peak), 6, 2)
    assert text_of(rows)[0].split("┤")[0].strip() == label


def test_a_chart_changes_colour_at_its_thresholds():
    chart = SPEED._replace(thresholds=Thresholds(60, 85))
    (row,) = chart_rows(chart, period_of(59, 59, 60, 60, 85, 85), 8, 1)
    assert [style for _, style in row[2:]] == [GOOD, WARN, BAD]


def test_the_axis_gives_the_span_the_busy_time_and_the_turns():
    session = session_with(*(Sample(running=int(100 <= step < 112)) for step in range(120)))
    session.history.mark_turn(50)
    assert text_of([time_axis(Period(session.history, 60), 35)]) == [" 60 s ─────────── 30 s ───────▲━━──"]


def test_the_servers_memory_differs_from_that_of_others_by_glyph():
    card = gpu(memory_used=18 * GIB, server_memory=12 * GIB)
    shown = strip(*[sample(card)] * 120, size=(160, 18))
    ours, others, free = map(len, re.search("(▇+)(▒+)(·+) 6.4 GB free", shown).groups())
    assert ours // 2 == others and free >= others
    assert "▇ vLLM 12.9 ▒ other 6.4" in shown
    assert "⡆" * 40 in shown and "0┤" + "⣿" * 40 in shown


def test_memory_is_not_called_anothers_where_the_servers_part_is_unknown():
    shown = strip(sample(gpu(server_memory=None)))
    assert "vLLM n/a ▒ in use" in shown and "other" not in shown


def test_the_mask_shows_its_stages_in_proportion_and_its_share():
    stages = {"fill": (30, 6.0), "accept": (5, 1.0), "apply": (1500, 3.0)}
    mask = mask_meter(**{name: {"us_p50": us, "us_p99": us, "total_ms": ms} for name, (us, ms) in stages.items()})
    shown = strip(sample(gpu(), mask=mask), size=(160, 10))
    assert [len(bar) for bar in re.search("fill (█+) accept (▒+) apply (▓+)", shown).groups()] == [20, 3, 10]
    for figure in ("0.7% of decode", "0.15 ms/token", "p99 0.39 ms", "fill 30 µs  accept 5 µs  apply 1.5 ms"):
        assert figure in shown


def test_a_critical_figure_has_a_sign_as_well_as_a_colour():
    assert "⚠" not in strip(sample(gpu(temperature=84), kv_cache=0.9, mask_share=0.1))
    shown = strip(sample(gpu(temperature=85), kv_cache=0.96, mask_share=0.25))
    assert "⚠ 85°C" in shown and "KV ⚠ 96%" in shown and "⚠ 25.0% of decode" in shown


def test_without_a_gpu_the_cpu_and_ram_take_its_panel():
    shown = strip(sample())
    assert "CPU ·  37% · no GPU" in shown and "6.4/26 GB" in shown and "VRAM" not in shown


@pytest.mark.parametrize(
    ("latest", "reason"),
    [
        (Sample(), "waiting for a server"),
        (Sample(lost=True), "lost; waiting for it to return"),
        (Sample(running=0, no_probe_because=NO_PROBE), "n/a, because this server has no probe"),
        (Sample(no_metrics_because="it is off"), "n/a, because it is off"),
        (sample(mask=mask_meter(tokens=0)), "no mask has run yet"),
        (sample(mask=mask_meter(tokens=0, compiling=1)), "compiling…"),
        (sample(mask=mask_meter(unavailable={"apply": "a hook broke"})), "n/a, because a hook broke"),
    ],
)
def test_an_empty_panel_says_why(latest, reason):
    assert reason in strip(latest)


@pytest.mark.parametrize("height", [1, 9, 24])
@pytest.mark.parametrize("latest", [Sample(), Sample(running=0, no_probe_because=NO_PROBE)])
def test_a_machine_that_has_not_been_read_is_not_said_to_have_a_gpu(latest, height):
    shown = strip(latest, size=(160, height))
    assert "Machine" in shown and "GPU" not in shown and "VRAM" not in shown


def test_without_a_server_the_machine_has_the_whole_strip():
    shown = strip(Sample(machine=sample(gpu()).machine))
    assert "╭ GPU 0" in shown and "╭ VRAM" in shown and "Mask" not in shown


def test_a_lost_server_keeps_its_charts_but_not_its_figures():
    shown = strip(*[sample(gpu())] * 60, *[Sample(lost=True)] * 30)
    assert "GPU 0" in shown and re.search("⣿{5}.? {7,}│", shown)
    assert "82%" not in shown and "tok/s" not in shown


@pytest.mark.parametrize("height", [1, 5, 18])
def test_a_stale_gpu_says_so(height):
    assert "stale" in strip(sample(gpu(stale=True)), size=(80, height))


@pytest.mark.parametrize("gpus", [0, 1, 8])
def test_one_line_holds_the_key_figures_of_all_three(gpus):
    line = strip(sample(*map(gpu, range(gpus))), size=(80, 1))
    machine = {0: "CPU  37%  RAM 6.4/26 GB", 1: "GPU  82%  VRAM 19.3/26 GB", 8: "8 GPUs  82%  VRAM 155/206 GB"}[gpus]
    assert line == f" {machine} │ Mask 0.15 ms/token  0.7% of decode │ 41 tok/s"


def test_one_line_says_why_a_figure_is_missing():
    assert f"Mask n/a  {NO_PROBE}" in strip(Sample(running=0, no_probe_because=NO_PROBE), size=(80, 1))


def test_a_wide_line_has_small_charts():
    line = strip(*[sample(gpu())] * 120, size=(160, 1))
    assert len(re.findall("[⠁-⣿]{7,}", line)) == 3


@pytest.mark.parametrize(
    ("window", "heights"),
    [
        ((80, 18), [1, 1, 1]),
        ((80, 24), [1, 1, 9]),
        ((120, 30), [1, 6, 6]),
        ((120, 36), [1, 7, 12]),
        ((160, 48), [1, 9, 24]),
        ((200, 90), [1, 9, 24]),
        ((60, 48), [1, 1, 1]),
    ],
)
def test_the_strips_height_follows_from_the_window(window, heights):
    assert [strip_height(room, Size(*window)) for room in ("line", "row", "most")] == heights


@pytest.mark.parametrize("window", [(120, 36), (160, 48)])
@pytest.mark.parametrize(
    ("gpus", "machine"),
    [
        (0, ["CPU ·  37%", "6.4/26 GB"]),
        (1, ["GPU 0 ·  82%", "61°C", "310 W", "19.3/26 GB", "vLLM 18.3"]),
        (8, ["8 GPUs ·  82%", "max 61°C", "2480 W", "155/206 GB", "each ▇▇▇▇▇▇▇▇", "vLLM 146"]),
    ],
)
def test_one_row_of_panels_holds_the_machine_the_masks_cost_and_the_server(window, gpus, machine):
    shown = strip(sample(*map(gpu, range(gpus))), size=(window[0], strip_height("row", Size(*window))))
    mask = ["0.7% of decode", "0.15 ms/token", "p99 0.39 ms", "fill 50 µs", "apply 50 µs", "compile 17 ms"]
    for figure in [*machine, *mask, "41 tok/s", "TTFT 80 ms", "KV 3%", "waiting 0"]:
        assert figure in shown
    assert shown.count("╭") == shown.count("   0┤") == 3


@pytest.mark.parametrize("size", WINDOWS)
@pytest.mark.parametrize("gpus", [1, 2, 4, 8])
def test_the_whole_window_has_a_panel_for_each_gpu(size, gpus):
    cards = [gpu(n, utilisation=10 + n, memory_used=(10 + n) * GIB, temperature=50 + n) for n in range(gpus)]
    shown = "\n".join(text_of(dashboard_of(session_with(sample(*cards))).window(*size)))
    for n in range(gpus):
        assert (
            f"GPU {n} ·  {10 + n}%" in shown and f"{(10 + n) * GIB / 1e9:.1f}/26 GB" in shown and f"{50 + n}°C" in shown
        )
    for figure in ("0.7% of decode", "0.15 ms/token", "accept", "41 tok/s", "TTFT 80 ms"):
        assert figure in shown


FIGURE = st.none() | st.sampled_from([0, 0.004, 1, 99.5, 12345.6, 1e300, -5])
SIZE = st.none() | st.sampled_from([0, 1, GIB // 2, 23 * GIB, 1500 * GIB, 2**64 - 1])
CARD = st.fixed_dictionaries(
    {"utilisation": FIGURE, "temperature": FIGURE, "power": FIGURE, "power_limit": FIGURE}
    | {"memory_used": SIZE, "memory_total": SIZE, "server_memory": SIZE}
    | {"stale": st.booleans(), "shared_memory": st.booleans()}
    | {"name": st.sampled_from([None, "昇腾 910B", "A\x1b[31m\nB", "long " * 40])}
)
SERVER = st.fixed_dictionaries(
    dict.fromkeys(["tokens_per_second", "first_token_ms", "kv_cache", "running", "waiting", "mask_share"], FIGURE)
    | {"no_metrics_because": st.sampled_from([None, None, "服务器\x07" * 50])}
)


@settings(max_examples=60, deadline=None)
@given(st.lists(CARD, max_size=9), SERVER, st.integers(1, 220), st.integers(1, 60))
def test_any_figures_fit_any_room_and_stay_text(cards, server, width, height):
    session = Session()
    now = play_a_minute(session, len(cards))
    session.add_sample(sample(*(gpu(index, **card) for index, card in enumerate(cards)), **server), now + 1)
    dashboard = dashboard_of(session)
    for rows in (dashboard.strip(width, height), dashboard.window(width, height)):
        lines = text_of(rows)
        assert all(line.isprintable() for line in lines)
        if len(lines) == 1:
            assert cell_len(lines[0]) <= width
        else:
            assert [cell_len(line) for line in lines] == [width] * height
