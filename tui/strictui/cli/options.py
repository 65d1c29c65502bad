"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from strictui.model.case import CaseSettings
from strictui.model.target import Consent, PolicyChoice, Target
from strictui.probe.policy import TOOL_LEVELS, ToolLevel
from strictui.util.documents import parse_json

Handler = Callable[..., Any]

settings_option = click.option(
    "--set", "settings", multiple=True, metavar="FLAG=VALUE", help="Change a vLLM flag. An empty value unsets it."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
lanes_option = click.option("--lanes", default="loose,strict", show_default=True, metavar="A,B", help="Lanes to run.")
xray_option = click.option("--xray", is_flag=True, help="Show which tokens the mask forced. It needs the probe.")
thinking_option = click.option(
    "--thinking", type=click.Choice(["on", "off"]), help="Turn a model's thinking on or off, in its chat template."
)


def policy_option(handler: Handler) -> Handler:
    """Gives the handler one `policy` for --policy and --level."""

    @click.option(
        "--policy",
        type=click.Path(path_type=Path),
        metavar="F",
        help="Use this policy file, in place of the profile's own.",
    )
    @click.option(
        "--level", type=click.Choice(TOOL_LEVELS), help="Short for a policy that gives every tool this level."
    )
    @functools.wraps(handler)
    def with_policy(*args: Any, policy: Path | None, level: ToolLevel | None, **options: Any) -> Any:
        if policy and level:
            raise click.UsageError(
                f"--level is short for a policy. Leave it out, and write `default: {level}` in {policy}."
            )
        return handler(*args, policy=policy or level, **options)

    return with_policy


def checked_policy(choice: PolicyChoice | None) -> PolicyChoice | None:
    """The same policy, with any path made absolute. Raises InputError for a broken file."""
    if not isinstance(choice, Path):
        return choice
    # These bring YAML readers, which the first frame waits for only when a policy was named.
    from strictui.engine.profiles.policy_file import load_policy
    from strictui.engine.profiles.profile import policy_path

    policy_file = policy_path(str(choice), Path.cwd())
    load_policy(policy_file)
    return policy_file


def lane_options(handler: Handler) -> Handler:
    """Gives the handler one `lane_settings` for all of them. A case may also carry these under its `strictui` key."""

    @click.option("--retry-requests", type=click.IntRange(1, 20), help="The retry lane's most requests; by default 3.")
    @click.option("--retry-tokens", type=click.IntRange(1), help="The retry lane's token budget; by default 2,048.")
    @click.option("--tool-result", multiple=True, metavar="TOOL=JSON", help="What a tool returns in the program lane.")
    @functools.wraps(handler)
    def with_lane_settings(
        *args: Any, retry_requests: int | None, retry_tokens: int | None, tool_result: tuple[str, ...], **options: Any
    ) -> Any:
        results = {}
        for setting in tool_result:
            name, _, text = setting.partition("=")
            results[name] = parse_json(text, f"--tool-result {name}")
        settings = CaseSettings(retry_requests=retry_requests, retry_tokens=retry_tokens, tool_results=results or None)
        return handler(*args, lane_settings=settings, **options)

    return with_lane_settings


def launch_options(handler: Handler) -> Handler:
    """Gives the handler `settings`, and one `consent` for the other two."""

    @settings_option
    @click.option("--yes", "install", is_flag=True, help="Install vLLM if there is none.")
    @click.option("--trust", is_flag=True, help="Allow a profile that loads code or listens beyond loopback.")
    @functools.wraps(handler)
    def with_consent(*args: Any, install: bool, trust: bool, **options: Any) -> Any:
        return handler(*args, consent=Consent(install, trust), **options)

    return with_consent


def server_options(handler: Handler) -> Handler:
    """Gives the handler one `target` for all of them."""

    @click.option("--url", metavar="URL", help="Use a running server. Its key comes from STRICTUI_API_KEY.")
    @click.option("--model", metavar="NAME", help="With --url, which of the server's models to use.")
    @click.option("--profile", metavar="P", help="Launch this profile, by name or file, until the command ends.")
    @policy_option
    @launch_options
    @functools.wraps(handler)
    def with_target(
        *args: Any,
        url: str | None,
        model: str | None,
        profile: str | None,
        policy: PolicyChoice | None,
        settings: tuple[str, ...],
        consent: Consent,
        **options: Any,
    ) -> Any:
        if url and (profile or settings):
            raise click.UsageError("--url attaches to a running server, so it cannot go with --profile or --set.")
        if url and policy:
            option = "--policy F" if isinstance(policy, Path) else f"--level {policy}"
            raise click.UsageError(
                f"{option.split()[0]} is given to a server as it starts, so it cannot go with --url. Edit the policy's "
                f"file that the running server follows, or launch one with `strictui serve PROFILE {option}`."
            )
        if model and not url:
            raise click.UsageError("--model goes with --url. To launch another model, use --set model=NAME.")
        target = Target(url, model, profile, settings, consent, checked_policy(policy))
        return handler(*args, target=target, **options)

    return with_target
