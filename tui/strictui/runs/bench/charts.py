"""The HTML report's charts, as inline SVG."""

from strictui.runs.bench.report import Lanes, plot_points
from strictui.util.tables import escaped

LEFT, WIDTH, HEIGHT = 80, 360, 220


def charts(lanes: Lanes) -> str:
    key = '<p><span class="shape">■ valid shape</span> &nbsp; <span class="values">■ right values</span></p>'
    return f"<h2>Shape, values and cost</h2>{key}{_bars(lanes)}{_against_time(lanes)}"


def _svg(label: str, height: float, parts: list[str]) -> str:
    return f'<svg role="img" aria-label="{label}" viewBox="0 0 500 {height:g}">{"".join(parts)}</svg>\n'


def _bars(lanes: Lanes) -> str:
    parts = []
    for row, (lane, scores) in enumerate(lanes.items()):
        parts.append(f'<text x="0" y="{row * 38 + 22}">{chr(65 + row)} {escaped(lane)}</text>')
        series = (
            ("shape", scores.schema_accuracy, scores.schema_accuracy_interval),
            ("values", scores.task_accuracy, scores.task_accuracy_interval),
        )
        for offset, (style, share, interval) in enumerate(series):
            y = row * 38 + offset * 15 + 4
            if share is not None and interval:
                low, high = (LEFT + WIDTH * end for end in interval)
                parts += [
                    f'<rect class="{style}" x="{LEFT}" y="{y}" width="{WIDTH * share:.1f}" height="13"/>',
                    f'<line class="interval" x1="{low:.1f}" x2="{high:.1f}" y1="{y + 6.5}" y2="{y + 6.5}"/>',
                    f'<text x="{high + 5:.1f}" y="{y + 11}">{share:.0%}</text>',
                ]
    return _svg("Accuracy of each lane, with 95% intervals", len(lanes) * 38 + 4, parts)


def _against_time(lanes: Lanes) -> str:
    points = plot_points(lanes)
    times = [point.seconds for point in points] or [0]
    fastest = min(times) * 0.9
    span = max(times) * 1.05 - fastest or 1
    parts = [f'<text x="{LEFT + WIDTH / 2}" y="{HEIGHT + 45}" text-anchor="middle">median seconds a turn</text>']
    for step in range(5):
        y, x = 10 + HEIGHT * (1 - step / 4), LEFT + WIDTH * step / 4
        parts += [
            f'<line x1="{LEFT}" x2="{LEFT + WIDTH}" y1="{y}" y2="{y}"/>',
            f'<text x="{LEFT - 40}" y="{y + 4}">{step * 25}%</text>',
            f'<text x="{x}" y="{HEIGHT + 28}" text-anchor="middle">{fastest + span * step / 4:.3g}</text>',
        ]
    # Letters, since lanes often score alike and their names would cover one another.
    letters = {lane: chr(65 + row) for row, lane in enumerate(lanes)}
    for point in points:
        for style, share in (("shape", point.schema_accuracy), ("values", point.task_accuracy)):
            if share is not None:
                x, y = LEFT + WIDTH * (point.seconds - fastest) / span, 14 + HEIGHT * (1 - share)
                mark = f"{letters[point.lane]}<title>{escaped(point.lane)}: {share:.0%}, {point.seconds:.3g} s</title>"
                parts.append(f'<text class="{style}" x="{x:.1f}" y="{y:.1f}" text-anchor="middle">{mark}</text>')
    return _svg("Accuracy against time", HEIGHT + 52, parts)
