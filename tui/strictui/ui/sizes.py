"""The window sizes at which the layout changes. The styles know them as classes of the screen."""

from textual.geometry import Size

WIDE = 110  # columns
SHORT, TALL = 18, 30  # rows

WIDTH_CLASSES = [(0, "-narrow"), (WIDE, "-wide")]
HEIGHT_CLASSES = [(0, "-tiny"), (SHORT, "-short"), (TALL, "-tall")]


def classes_for(size: Size) -> list[str]:
    steps = ((WIDTH_CLASSES, size.width), (HEIGHT_CLASSES, size.height))
    return [max(step for step in classes if step[0] <= length)[1] for classes, length in steps]
