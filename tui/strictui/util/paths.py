"""Where strictui keeps its own files."""

import os
from pathlib import Path

import platformdirs

SHIPPED = Path(__file__).parent.parent / "data"
SHIPPED_NAME = "builtin"  # of the shipped suite, and of the shipped texts to extract from
SAMPLE_NAME = "builtin:sample"  # of the few of its cases on which a set-up is scored
EXAMPLES = SHIPPED / "examples.jsonl"
SUITE = SHIPPED / "suite.jsonl"
DEMO = SHIPPED / "demo.jsonl"


def _home_or(default: Path) -> Path:
    """The folder that STRICTUI_HOME names, or `default` if it names none."""
    home = os.environ.get("STRICTUI_HOME")
    return Path(home).expanduser().absolute() if home else default


def config_dir() -> Path:
    return _home_or(platformdirs.user_config_path("strictui"))


def data_dir() -> Path:
    return _home_or(platformdirs.user_data_path("strictui"))


def store_path() -> Path:
    return data_dir() / "runs.sqlite"


def servers_dir() -> Path:
    """The folder of the records and logs of the servers that were left running."""
    return data_dir() / "servers"


def shipped_profiles_dir() -> Path:
    """The folder of the profiles that come with strictui.

    A wheel carries them inside the package; an editable install finds them in the checkout.
    """
    packaged = SHIPPED / "profiles"
    return packaged if packaged.is_dir() else SHIPPED.parents[2] / "profiles"
