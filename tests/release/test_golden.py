"""What the check of shapes notices, and what it lets pass."""

import pytest

from tests.release.golden import add_shape, assert_as_released, breaks, read_shapes, shape_of


def broken(released, today, nullable=()):
    return list(breaks(shape_of(released), shape_of(today), nullable))


@pytest.mark.parametrize(
    ("released", "today", "problem"),
    [
        ({"a": 1, "b": None}, {"a": 1}, "output/b is gone"),
        ({"a": 1}, {"a": True}, "output/a was number, and is boolean"),
        ({"a": {"b": 1}}, {"a": None}, "output/a was object, and is null"),
        ([{"a": 1}, {"a": 1, "b": 2}], [{"a": 1}], "output/[]/b is gone"),
        ([{"a": None}], [{"a": 1}, {}], "output/[]/a was null, and is absent"),
        ([{"a": None}, {"a": 1}], [{"a": "1"}], "output/[]/a was null or number, and is string"),
        ({"tools": {"ping": {"turns": 1}}}, {"tools": {"ping": {}}}, "output/tools/*/turns is gone"),
        ({"lanes": {"loose": 1}}, {"lanes": [1]}, "output/lanes was object, and is array"),
        ({"decoded": {"room": 1}}, {}, "output/decoded is gone"),
    ],
)
def test_a_lost_key_or_another_type_is_a_break(released, today, problem):
    assert broken(released, today) == [problem]


@pytest.mark.parametrize(
    ("released", "today"),
    [
        ({"a": 1}, {"a": 2.5, "new": 2}),
        ({"a": None}, {"a": {"b": 1}}),
        ({"a": [{"b": 1}]}, {"a": []}),
        ([{"a": 1}], [{"a": 1}, {"a": None}]),
        ([{"a": 1}, {"b": 2}], [{"b": 2}, {}, {"a": 1}]),
        ({"lanes": {"loose": {"cases": 1}}}, {"lanes": {"typed": {"cases": 2}}}),
        ({"failures": {"schema": 1}}, {"failures": {}}),
        ({"decoded": {"room": "office"}}, {"decoded": [1]}),
        ({"flags": {"dtype": "half"}}, {"flags": {"max-model-len": 1}}),
    ],
)
def test_a_new_key_or_another_value_is_no_break(released, today):
    assert broken(released, today) == []


def test_an_object_may_be_null_where_a_release_gave_null():
    assert broken({"a": {"b": 1}}, {"a": None}, nullable={"output/a"}) == []


def test_another_exit_status_or_no_output_is_a_break():
    found = breaks(shape_of({"a": 1}) | {("exit", "0")}, shape_of() | {("exit", "2")})
    assert list(found) == ["exit was 0, and is 2", "output is gone"]


def test_a_file_has_each_line_once_and_gives_each_output_its_own_shape(tmp_path):
    shapes = {"one": shape_of({"a": 1}), "two": shape_of({"a": 1, "b": [""]})}
    file = tmp_path / "release.txt"
    for name, shape in shapes.items():
        add_shape(file, name, shape)
    assert file.read_text().count("output/a number") == 1
    assert set(read_shapes(file)) == {(name, pair) for name, shape in shapes.items() for pair in shape}


@pytest.mark.parametrize(("name", "problem"), [("tap", "output/base_url is gone"), ("misspelt", "has no shape")])
def test_an_output_is_held_to_the_released_files(monkeypatch, name, problem):
    monkeypatch.delenv("WRITE_SHAPES", raising=False)
    with pytest.raises(AssertionError, match=problem):
        assert_as_released(name, shape_of({"url": ""}))
