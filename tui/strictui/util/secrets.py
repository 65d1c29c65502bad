"""Keys and tokens: which variables hold them, and keeping their values out of text."""

import os
import re
from collections.abc import Iterable, Mapping

HIDDEN = "<hidden>"
_SECRET_NAME = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD)(_|$)")
_SHORTEST_SECRET = 4  # hiding a shorter value would garble the text
_from_elsewhere: set[str] = set()


def is_secret(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable.upper()))


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    return [value for name, value in environment.items() if is_secret(name) and len(value) >= _SHORTEST_SECRET]


def remember_secrets(secrets: Iterable[str]) -> None:
    """Adds to `known_secrets` some that did not come from the environment, such as a profile's."""
    _from_elsewhere.update(secrets)


def known_secrets() -> list[str]:
    """Every secret that this process knows of."""
    return [*secrets_in(os.environ), *_from_elsewhere]


def without_secrets(text: str, secrets: Iterable[str | None]) -> str:
    """`text` with each of the secrets hidden."""
    for secret in secrets:
        if secret:
            text = text.replace(secret, HIDDEN)
    return text
