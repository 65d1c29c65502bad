import string

from strictui.ui.demo.large_type import GLYPHS, StyledPiece, large_rows, words

PAIR = [StyledPiece("garage"), StyledPiece("→ office")]


def test_every_printable_character_has_a_glyph_of_its_own():
    assert set(string.ascii_letters + string.digits + string.punctuation + " ") <= GLYPHS.keys()
    assert len(set(GLYPHS.values())) == len(GLYPHS)
    assert all(len(set(map(len, glyph))) == 1 for glyph in GLYPHS.values())


def test_a_number_is_drawn_in_the_middle():
    assert [row.plain.rstrip() for row in large_rows([StyledPiece("17")], 12, 4)] == [
        "  ▄█  ▀▀▀█",
        "   █    ▄▀",
        "   █   █",
        "  ▀▀▀  ▀",
    ]


def test_type_grows_with_its_room_and_stays_inside_it():
    heights = []
    for width, height in ((40, 4), (78, 5), (156, 12)):
        rows = large_rows(PAIR, width, height)
        assert max(row.cell_length for row in rows) <= width
        heights.append(len(rows))
    assert heights == [4, 4, 8]


def test_neighbours_get_one_size():
    assert len(large_rows([StyledPiece("35")], 156, 12)) == 12
    assert len(large_rows([StyledPiece("35")], 156, 12, [PAIR, [StyledPiece("车库")]])) == 8


def test_what_cannot_be_drawn_is_left_to_ordinary_type():
    assert large_rows([StyledPiece("车库")], 160, 40) is None
    assert large_rows([StyledPiece("x" * 100)], 160, 40) is None
    assert large_rows(PAIR, 160, 3) is None
    assert large_rows(words("a sentence that only narrow type would fit"), 100, 4) is None
