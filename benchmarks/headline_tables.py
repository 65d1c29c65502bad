"""The headline's counts, as lines of text. `outcomes` is a report's own: each lane's lists of case numbers."""

from strictui.runs.bench.scores import Paired, wilson

# Each case is in one column. Every case has its right answer, so none is merely valid.
COLUMNS = {
    "Right": ("right",),
    "Invalid": ("refused",),
    "Silently wrong": ("silently_wrong",),
    "Declined": ("declined",),
    "No call": ("no_call",),
    "Failed": ("error", "cut_in_thought"),
}


def share(part, whole):
    low, high = wilson(part, whole)
    return f"{part} ({part / whole:.0%}, {100 * low:.0f}-{100 * high:.0f})"


def row(cells):
    return f"| {' | '.join(cells)} |"


def counts(lists, cases):
    """How many of `cases` are in each column."""
    found = [sum(len(cases.intersection(lists[key])) for key in keys) for keys in COLUMNS.values()]
    if sum(found) != len(cases):
        raise SystemExit(f"Only {sum(found)} of {len(cases)} cases were judged, so the run gives no figure.")
    return found


def flips(before, after, cases):
    """How many of `cases` came into a list and left it, with McNemar's test."""
    paired = Paired()
    for case in cases:
        paired.add(case in before, case in after)
    return f"+{paired.gained} -{paired.lost}, p = {paired.test().p_value:.3f}"


def table(title, outcomes, cases):
    """Each lane's counts with their 95% intervals, and how it differs from loose, case by case."""
    yield f"\n{title}: {len(cases)} requests"
    yield row(["Lane", *COLUMNS, "Right, against loose", "Silently wrong, against loose"])
    for lane, lists in outcomes.items():
        shares = [share(count, len(cases)) for count in counts(lists, cases)]
        changes = [flips(outcomes["loose"][key], lists[key], cases) for key in ("right", "silently_wrong")]
        yield row([lane, *shares, *changes])


def declines(outcomes, possible):
    """What guarded declined of the requests that have a right call, and what strict made of those."""
    declined = possible.intersection(outcomes["guarded"]["declined"])
    strict = zip(COLUMNS, counts(outcomes["strict"], declined), strict=True)
    made = ", ".join(f"{column.lower()} {count}" for column, count in strict)
    return (
        f"Guarded declined {share(len(declined), len(possible))} of {len(possible)} possible requests. Strict: {made}."
    )
