"""Each call format, and several ways of splitting a call into tokens."""

import re

import pytest

from tests.checks.xray.formats import END, FORMATS

SPECIAL = r"<\|\w+\|>|</?(?:tool_call|think|arg_key|arg_value)>|｜DSML｜"
SPLITS = {
    # As a byte-pair tokenizer does: marks run together, as in `>\n` and `></`, or lead a word, as in `=days`.
    "words": rf"{SPECIAL}|[^\n\w]?[A-Za-z]+|\d| ?(?:(?!{SPECIAL})[^\s\w])+\n*|\s+|.",
    "marks apart": rf"{SPECIAL}|</|\w+|.",
    **{f"by {size}": rf"<\|\w+\|>|(?:(?!<\|).){{1,{size}}}" for size in (2, 3, 5, 11)},
}


@pytest.fixture(params=FORMATS)
def write(request):
    return FORMATS[request.param]


@pytest.fixture(params=SPLITS)
def tokens(request):
    split = re.compile(SPLITS[request.param], re.DOTALL).findall

    def tokens(got, meant):
        """The tokens of `got`, with one forced where the model would have gone on to write `meant`."""
        shared = []
        for wanted in split(meant + END):
            rest = (got + END).removeprefix("".join(shared))
            if not rest.startswith(wanted):
                first, *others = split(rest)
                return [*shared, (first, wanted), *others]
            shared.append(wanted)
        return shared

    return tokens
