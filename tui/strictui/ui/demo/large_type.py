"""Text that the back of a room can read, drawn with block characters at the largest size that fits."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.content import Content
from textual.widget import Widget

from strictui.ui.text import lines, plain, within

# Each key lists the glyphs of its picture, which stand a space apart. The last row is for what hangs below the line.
_PICTURES = {
    "ABCDEFGHIJKLM": """
        .##. ###. .##. ###. #### #### .##. #..# ### ...# #..# #... #...#
        #..# #..# #..# #..# #... #... #..# #..# .#. ...# #..# #... ##.##
        #..# #..# #... #..# #... #... #... #..# .#. ...# #.#. #... #.#.#
        #### ###. #... #..# ###. ###. #.## #### .#. ...# ##.. #... #.#.#
        #..# #..# #... #..# #... #... #..# #..# .#. ...# #.#. #... #...#
        #..# #..# #..# #..# #... #... #..# #..# .#. #..# #..# #... #...#
        #..# ###. .##. ###. #### #... .### #..# ### .##. #..# #### #...#
        .... .... .... .... .... .... .... .... ... .... .... .... .....
    """,
    "NOPQRSTUVWXYZ": """
        #...# .###. ###. .###. ###. .### ##### #..# #...# #...# #...# #...# ####
        ##..# #...# #..# #...# #..# #... ..#.. #..# #...# #...# #...# #...# ...#
        ##..# #...# #..# #...# #..# #... ..#.. #..# #...# #...# .#.#. .#.#. ..#.
        #.#.# #...# ###. #...# ###. .##. ..#.. #..# #...# #.#.# ..#.. ..#.. .#..
        #..## #...# #... #.#.# #.#. ...# ..#.. #..# .#.#. #.#.# .#.#. ..#.. #...
        #..## #...# #... #..#. #..# ...# ..#.. #..# .#.#. ##.## #...# ..#.. #...
        #...# .###. #... .##.# #..# ###. ..#.. .##. ..#.. #...# #...# ..#.. ####
        ..... ..... .... ..... .... .... ..... .... ..... ..... ..... ..... ....
    """,
    "abcdefghijklm": """
        .... #... .... ...# .... .## .... #... # ..# #... #. .....
        .... #... .... ...# .... .#. .... #... . ... #... #. .....
        .##. ###. .### .### .##. ### .### ###. # ..# #..# #. ####.
        ...# #..# #... #..# #..# .#. #..# #..# # ..# #.#. #. #.#.#
        .### #..# #... #..# #### .#. #..# #..# # ..# ##.. #. #.#.#
        #..# #..# #... #..# #... .#. .### #..# # ..# #.#. #. #.#.#
        .### ###. .### .### .### .#. ...# #..# # ..# #..# .# #.#.#
        .... .... .... .... .... ... .##. .... . ##. .... .. .....
    """,
    "nopqrstuvwxyz": """
        .... .... .... .... ... .... .#. .... ..... ..... ..... .... ....
        .... .... .... .... ... .... .#. .... ..... ..... ..... .... ....
        ###. .##. ###. .### #.# .### ### #..# #...# #...# #...# #..# ####
        #..# #..# #..# #..# ##. #... .#. #..# #...# #...# .#.#. #..# ..#.
        #..# #..# #..# #..# #.. .##. .#. #..# .#.#. #.#.# ..#.. #..# .#..
        #..# #..# ###. .### #.. ...# .#. #..# .#.#. #.#.# .#.#. .### #...
        #..# .##. #... ...# #.. ###. .## .### ..#.. .#.#. #...# ...# ####
        .... .... #... ...# ... .... ... .... ..... ..... ..... .##. ....
    """,
    "0123456789 →…": """
        .##. .#. .##. ###. #..# #### .##. #### .##. .##. .. ....... .....
        #..# ##. #..# ...# #..# #... #... ...# #..# #..# .. ....#.. .....
        #..# .#. ...# ...# #..# ###. #... ...# #..# #..# .. .....#. .....
        #..# .#. ..#. .##. #### ...# ###. ..#. .##. .### .. ####### .....
        #..# .#. .#.. ...# ...# ...# #..# .#.. #..# ...# .. .....#. .....
        #..# .#. #... ...# ...# #..# #..# .#.. #..# ...# .. ....#.. .....
        .##. ### #### ###. ...# .##. .##. .#.. .##. .##. .. ....... #.#.#
        .... ... .... .... .... .... .... .... .... .... .. ....... .....
    """,
    "!\"#$%&'()*+,-./:": """
        # #.# ..... ..#.. ##..# .##.. # .# #. ... ... .. ... . ..# .
        # #.# .#.#. .#### ##..# #..#. # #. .# #.# ... .. ... . ..# .
        # ... ##### #.#.. ...#. #.#.. . #. .# .#. .#. .. ... . .#. #
        # ... .#.#. .###. ..#.. .#... . #. .# #.# ### .. ### . .#. .
        # ... ##### ..#.# .#... #.#.# . #. .# ... .#. .. ... . .#. .
        . ... .#.#. ####. #..## #..#. . #. .# ... ... .. ... . #.. #
        # ... ..... ..#.. #..## .##.# . .# #. ... ... .# ... # #.. .
        . ... ..... ..... ..... ..... . .. .. ... ... #. ... . ... .
    """,
    ";<=>?@[\\]^_`{|}~": """
        .. ... ... ... .##. .###. ## #.. ## .#. .... #. .## # ##. .....
        .. ..# ... #.. #..# #...# #. #.. .# #.# .... .# .#. # .#. .....
        .# .#. ### .#. ...# #.### #. .#. .# ... .... .. .#. # .#. .#...
        .. #.. ... ..# ..#. #.#.# #. .#. .# ... .... .. #.. # ..# #.#.#
        .. .#. ### .#. .#.. #.### #. .#. .# ... .... .. .#. # .#. ...#.
        .. ..# ... #.. .... #.... #. ..# .# ... .... .. .#. # .#. .....
        .# ... ... ... .#.. .###. ## ..# ## ... .... .. .## # ##. .....
        #. ... ... ... .... ..... .. ... .. ... #### .. ... . ... .....
    """,
}
_GLYPH_HEIGHT = 8

_QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"  # by bits, from the lowest: top left, top right, bottom left, bottom right
_GAP = "." * 4  # between two pieces on a line, in pixels


def _read_glyphs() -> dict[str, tuple[str, ...]]:
    glyphs: dict[str, tuple[str, ...]] = {}
    for characters, picture in _PICTURES.items():
        rows = [row.split() for row in picture.strip().splitlines()]
        glyphs.update(zip(characters, zip(*rows, strict=True), strict=True))
    return glyphs


GLYPHS = _read_glyphs()  # for each character, its rows, in which # is ink


@dataclass(frozen=True)
class StyledPiece:
    """Some text in one style. A line may break between two pieces, and never inside one."""

    text: str
    style: str = ""


@dataclass(frozen=True)
class _Scale:
    """The size of one of the font's pixels, in halves of a cell."""

    across: int
    down: int


_CONDENSED = _Scale(1, 1)
_SCALES = (_Scale(8, 4), _Scale(6, 3), _Scale(4, 2), _Scale(3, 2), _Scale(2, 1), _CONDENSED)
_Picture = list[str]  # rows of pixels


def words(text: str, style: str = "") -> list[StyledPiece]:
    return [StyledPiece(word, style) for word in text.split()]


def large_rows(
    pieces: Sequence[StyledPiece], width: int, height: int, peers: Sequence[Sequence[StyledPiece]] = ()
) -> list[Content] | None:
    """The pieces in large type, within so many cells. None if they do not fit, or the font lacks a character.

    It is no larger than any of `peers` would be in the same room, so that neighbours match.
    """
    scale = _scale_for(pieces, width, height)
    if scale is None:
        return None
    for peer in peers:
        scale = max(scale, _scale_for(peer, width, height) or scale, key=_SCALES.index)
    rows: list[Content] = []
    for line in _filled_lines(pieces, scale, width) or []:
        rows += [*_drawn_line(line, scale, width), Content()]
    return rows[:-1]


def _scale_for(pieces: Sequence[StyledPiece], width: int, height: int) -> _Scale | None:
    """The largest that fits. A pair reads best on one line, so it gives up some size for that."""
    text = "".join(piece.text for piece in pieces)
    if not text or len(text) > width * height or not set(text) <= GLYPHS.keys():
        return None
    line_counts = {}
    for scale in _SCALES:
        filled = _filled_lines(pieces, scale, width)
        if filled and len(filled) * (_GLYPH_HEIGHT * scale.down // 2 + 1) - 1 <= height:
            line_counts[scale] = len(filled)
    if len(pieces) > 2:
        line_counts.pop(_CONDENSED, None)  # a whole sentence in it is harder to read than ordinary type
        return next(iter(line_counts), None)
    on_one_line = [scale for scale, line_count in line_counts.items() if line_count == 1 and scale.down > 1]
    return next(iter([*on_one_line, *line_counts]), None)


def _picture(text: str) -> _Picture:
    return [".".join(GLYPHS[character][y] for character in text) for y in range(_GLYPH_HEIGHT)]


def _filled_lines(pieces: Sequence[StyledPiece], scale: _Scale, width: int) -> list[list[tuple[_Picture, str]]] | None:
    """Each piece's picture and style, in lines of at most `width` cells. None if one is wider than that."""
    room = 2 * width // scale.across  # pixels
    filled: list[list[tuple[_Picture, str]]] = []
    left = 0
    for piece in pieces:
        picture = _picture(piece.text)
        needed = len(picture[0]) + len(picture[0]) % 2  # an even width ends on a whole cell, at any scale
        if needed > room:
            return None
        if needed + len(_GAP) <= left:
            filled[-1].append(([_GAP + row for row in picture], piece.style))
            left -= needed + len(_GAP)
        else:
            filled.append([(picture, piece.style)])
            left = room - needed
    return filled


def _drawn_line(line: list[tuple[_Picture, str]], scale: _Scale, width: int) -> list[Content]:
    """It is centred here, since Textual would centre each row by itself, without the blanks at its end."""
    drawn = [[Content.styled(row, style) for row in _cells(picture, scale)] for picture, style in line]
    rows = [Content().join(parts) for parts in zip(*drawn, strict=True)]
    return [row.pad_left((width - row.cell_length) // 2) for row in rows]


def _cells(picture: _Picture, scale: _Scale) -> list[str]:
    halves = [
        [pixel == "#" for pixel in row for _ in range(scale.across)] for row in picture for _ in range(scale.down)
    ]
    rows = []
    for top, bottom in zip(halves[::2], halves[1::2], strict=True):
        cells = [(top[x : x + 2], bottom[x : x + 2]) for x in range(0, len(top), 2)]
        rows.append("".join(_QUADRANTS[_bits(upper) + 4 * _bits(lower)] for upper, lower in cells))
    return rows


def _bits(halves: list[bool]) -> int:
    return sum(is_ink << place for place, is_ink in enumerate(halves))


class LargeType(Widget):
    """Some pieces of text, as large as its size allows. Where large type cannot show them, they are in bold."""

    ALLOW_SELECT = False

    def __init__(
        self,
        pieces: Sequence[StyledPiece],
        classes: str = "",
        *,
        stacks: bool = False,
        peers: Sequence[Sequence[StyledPiece]] = (),
    ) -> None:
        """With `stacks`, pieces in bold that are too long for one line each begin a line."""
        super().__init__(classes=classes)
        self._stacks = stacks
        self._peers = peers
        self._pieces = pieces

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self._pieces)

    def render(self) -> Content:
        width, height = self.size
        if rows := large_rows(self._pieces, width, height, self._peers):
            return lines(row.pad_right(width - row.cell_length) for row in rows)
        bold = [plain(piece.text, f"bold {piece.style}") for piece in self._pieces]
        line = Content(" ").join(bold)
        if line.cell_length <= width:
            return line.pad_left((width - line.cell_length) // 2)
        parts = bold if self._stacks and len(bold) <= height else [line]
        # Wrapping by words wastes some of each row.
        room = max(width, width * (height // len(parts)) * 3 // 4)
        margin = max(0, width - max(part.cell_length for part in parts)) // 2
        return lines(within(part, room).pad_left(margin) for part in parts)
