"""The --tools option: a file, or `module:Name`. Importing runs code, so only the command line offers that."""

import os
import re
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from strictui.model.tools import Tool, read_tools, tools_from
from strictui.util.errors import InputError
from strictui.util.jsondata import Json


def is_import(source: str) -> bool:
    """Whether `source` is `module:Name`. A file of that name wins."""
    return bool(re.fullmatch(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*", source)) and not os.path.exists(source)


def load_tools(source: str, *, keep_invalid: bool = False) -> list[Tool]:
    if is_import(source):
        return tools_from(_imported_functions(source), source, keep_invalid=keep_invalid)
    return read_tools(Path(source), keep_invalid=keep_invalid)


def _imported_functions(source: str) -> list[Json]:
    """A function tool for each pydantic model that `module:Name` holds."""
    module, _, name = source.partition(":")
    sys.path.insert(0, os.getcwd())
    try:
        with redirect_stdout(sys.stderr):  # what the module prints must not spoil the JSON
            found = getattr(import_module(module), name)
        models = found if isinstance(found, list | tuple) else [found]
        functions = []
        for model in models:
            schema = model.model_json_schema()
            functions.append({"name": model.__name__, "description": schema.get("description"), "parameters": schema})
        return functions
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{source}: {type(error).__name__}: {error}. Name a pydantic model, or a list of them, "
            "in a module that strictui's Python can import from here."
        ) from error
    finally:
        sys.path.remove(os.getcwd())
