"""How two words are alike: as forms of one word, or as a slip of the pen."""

from collections import defaultdict
from collections.abc import Iterable

_MIN_ABBREVIATION_LENGTH = 3
_MIN_STEM_LENGTH = 4
_MAX_ENDING_LENGTH = 3
# English endings that make another form of a word. A single letter counts only where it is added to the whole word.
_ADDED_LETTERS = ("s", "d", "n", "r", "y")
_ENDINGS = ("es", "ed", "ing", "ly", "er", "al", "ic", "an", "ese", "ish", "ion", "ive", "ity", "ous")


def share_stem(word: str, said: str) -> bool:
    """Whether `said` starts with all of `word` but its ending, or is the start of `word`."""
    if len(word) < _MIN_ABBREVIATION_LENGTH:
        return False
    stem = word[: max(_MIN_STEM_LENGTH, len(word) - _MAX_ENDING_LENGTH)]
    return said.startswith(stem) or (len(said) >= _MIN_STEM_LENGTH and word.startswith(said))


def is_form_of(word: str, said: str) -> bool:
    """Whether one word is the other with another ending, as "Italy" is to "Italian", or cut short, as "prod" is."""
    if not share_stem(word, said):
        return False
    shorter, longer = sorted((word, said), key=len)
    if longer.startswith(shorter):
        added = longer.removeprefix(shorter)
        return len(added) > 1 or added in _ADDED_LETTERS
    if word[-2:] == said[-2:] or is_slip(word, said):
        return False
    return word.endswith(_ENDINGS) or said.endswith(_ENDINGS)


def is_slip(one: str, other: str) -> bool:
    """Whether two texts differ by one character that was added, lost or changed, or by two that changed places."""
    start = 0
    while start < min(len(one), len(other)) and one[start] == other[start]:
        start += 1
    one = one[start:]
    other = other[start:]
    if one == other:
        return False
    is_swapped = one[:2] == other[1::-1] and one[2:] == other[2:]
    return is_swapped or one[1:] in (other, other[1:]) or one == other[1:]


class WordIndex:
    """Some words, filed so that those like a given word are found without reading them all."""

    def __init__(self, words: Iterable[str]) -> None:
        self._by_start: dict[str, list[str]] = defaultdict(list)
        self._by_end: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in sorted(set(words)):
            self._by_start[word[:2]].append(word)
            self._by_end[word[-1], len(word)].append(word)

    def starting_like(self, word: str) -> list[str]:
        return self._by_start.get(word[:2], [])

    def slips_of(self, word: str) -> list[str]:
        """The words that are one slip from `word`. A slip in the first two characters leaves the last as it was."""
        candidates = list(self.starting_like(word))
        for length in range(len(word) - 1, len(word) + 2):
            candidates += self._by_end.get((word[-1], length), [])
        return [each for each in dict.fromkeys(candidates) if abs(len(each) - len(word)) <= 1 and is_slip(word, each)]
