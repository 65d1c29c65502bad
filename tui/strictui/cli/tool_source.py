"""The --tools option: a file, or `module:Name`. Importing runs code, so only the command line offers that."""

import os
import re
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from strictui.model.tools import Tool, read_tools, tools_from
from strictui.util.errors import InputError


def is_import(source: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*", source)) and not os.path.exists(source)


def load_tools(source: str, *, keep_invalid: bool = False) -> list[Tool]:
    if not is_import(source):
        return read_tools(Path(source), keep_invalid=keep_invalid)
    module, _, name = source.partition(":")
    sys.path.insert(0, os.getcwd())
    try:
        with redirect_stdout(sys.stderr):
            found = getattr(import_module(module), name)
        schemas = [
            (model.__name__, model.model_json_schema())
            for model in (found if isinstance(found, list | tuple) else [found])
        ]
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{source}: {type(error).__name__}: {error}. Name a pydantic model, or a list of them, "
            "in a module that strictui's Python can import from here."
        ) from error
    finally:
        sys.path.remove(os.getcwd())
    entries = [
        {"name": title, "description": schema.get("description"), "parameters": schema} for title, schema in schemas
    ]
    return tools_from(entries, source, keep_invalid=keep_invalid)
