"""How some servers' set-ups differ, in the few words that head their columns."""

from collections import Counter
from collections.abc import Sequence

from strictui.engine.profile import flag_text
from strictui.model.policy import PolicyStatus
from strictui.report.words import policy_text
from strictui.session.origin import Origin, ServerSetup
from strictui.util.jsondata import Json
from strictui.util.text import one_line

_UNSET = "unset"
_MAX_VALUE = 200  # characters
_Words = list[str | None]  # for one setting, the words for each set-up's value, or None where that is not known


def differences(setups: Sequence[ServerSetup]) -> list[list[str]]:
    """For each set-up, its value of every setting that is known to differ between any two of them."""
    differing = [words for words in _settings(setups) if len(set(words) - {None}) > 1]
    return [[word for words in differing if (word := words[index])] for index in range(len(setups))]


def headings(setups: Sequence[ServerSetup]) -> list[list[str]]:
    """A few phrases for each set-up: for the first its model, and for each other how it differs from the first."""
    first, *others = setups
    model = _model_names(setups)[0]
    own = [phrase for phrase in differences(setups)[0] if phrase != model and not phrase.endswith(f" {_UNSET}")]
    found = [[model, *own]]
    for other in others:
        _, changed = differences([first, other])
        found.append(changed or [_sameness(first, other)])
    return found


def _sameness(one: ServerSetup, other: ServerSetup) -> str:
    return "same set-up" if one.launched and other.launched else "no known change"


def looks_alike(one: ServerSetup, other: ServerSetup) -> bool:
    """Whether nothing is known to differ."""
    return not any(differences([one, other]))


def is_same(one: Origin, other: Origin) -> bool:
    """Whether their results may share a column. Two servers that look alike may differ unseen, as in a template."""
    return one.server is not None and one.server is other.server and looks_alike(one.setup, other.setup)


def name_of(setup: ServerSetup) -> str:
    return _model_names([setup])[0]


def described(setup: ServerSetup) -> str:
    """A whole set-up, in a line."""
    parts = [setup.model]
    if setup.launched:
        parts.append(f"profile {setup.launched.profile}")
    parts += [_hardware(setup.gpus) or "GPU n/a", f"vLLM {setup.vllm or 'n/a'}", _policy(setup.policy) or "policy n/a"]
    launched = setup.launched.flags | setup.launched.env if setup.launched else {}
    settings = (setup.flags or {}) | launched
    parts += [_setting(name, value) for name, value in settings.items() if value != ""]
    if setup.launched is None:
        parts.append("other flags are not known, since it was not launched here")
    return " · ".join(parts)


def _settings(setups: Sequence[ServerSetup]) -> list[_Words]:
    """Every setting of some set-ups, the most telling first."""
    settings: list[_Words] = [list(_model_names(setups))]
    settings += _flags(setups)
    settings += _by_name([setup.launched.env if setup.launched else None for setup in setups]).values()
    settings.append(_policies([setup.policy for setup in setups]))
    settings.append([_hardware(setup.gpus) for setup in setups])
    settings.append([setup.vllm and f"vLLM {setup.vllm}" for setup in setups])
    settings.append([setup.xgrammar and f"xgrammar {setup.xgrammar}" for setup in setups])
    if len({setup.model for setup in setups}) == 1:  # another model has another revision as a matter of course
        settings.append([setup.revision and f"revision {setup.revision[:12]}" for setup in setups])
    return settings


def _model_names(setups: Sequence[ServerSetup]) -> list[str]:
    """Each model without its owner or folder, unless that alone tells two apart."""
    whole = [setup.model for setup in setups]
    short = [model.rstrip("/").rpartition("/")[2] or model for model in whole]
    return short if len(set(short)) == len(set(whole)) else whole


def _flags(setups: Sequence[ServerSetup]) -> list[_Words]:
    """The flags that each launch was given. The probe tells a few more: defaults, and those of an attached server."""
    reported = _by_name([setup.flags for setup in setups])
    given = _by_name([setup.launched.flags if setup.launched else None for setup in setups])
    for name in reported.keys() & given.keys():
        for index, told in enumerate(reported[name]):
            if told and given[name][index] in (None, _setting(name, None)):
                given[name][index] = told
    return list((reported | given).values())


def _by_name(each: Sequence[Json | None]) -> dict[str, _Words]:
    names = dict.fromkeys(name for settings in each for name in settings or {})
    return {name: [None if known is None else _setting(name, known.get(name)) for known in each] for name in names}


def _setting(name: str, value: object) -> str:
    if value is True:
        return name
    if value is False:
        return f"no-{name}"
    return f"{name} {one_line(flag_text(value), _MAX_VALUE) or _UNSET}"


def _policies(policies: Sequence[PolicyStatus | None]) -> _Words:
    """Their summaries, or else their rules, where two policies have one summary."""
    summaries = [_policy(policy) for policy in policies]
    rules = [_policy_rules(policy) if policy else None for policy in policies]
    return summaries if len(set(summaries)) == len(set(rules)) else rules


def _policy(policy: PolicyStatus | None) -> str | None:
    if policy is None:
        return None
    return "no policy" if policy.policy.is_empty else f"policy {policy_text(policy)}"


def _policy_rules(policy: PolicyStatus) -> str:
    rules = [f"{tool} {level}" for tool, level in policy.tools.items()]
    if policy.default:
        rules.append(f"default {policy.default}")
    return f"policy {', '.join(rules)}" if rules else "no policy"


def _hardware(gpus: list[str] | None) -> str | None:
    if gpus is None:
        return None
    counted = Counter(name.removeprefix("NVIDIA ") for name in gpus)
    return ", ".join(f"{times} × {name}" if times > 1 else name for name, times in counted.items()) or "CPU"
