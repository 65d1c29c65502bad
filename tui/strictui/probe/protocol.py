"""The names that the probe and the app share."""

from typing import Literal, get_args

VERSION = 1
PACKAGE = "strictui_probe"
HOOKS_PLUGIN = "strictui_hooks"
ROUTES_PLUGIN = "strictui_routes"
ROUTES = "/v1/strictui"
OWN_PREFIX = "strictui-"  # of X-Request-Id: such a request is not counted, and the guard keeps what the model wrote
XRAY_PREFIX = f"{OWN_PREFIX}xray-"  # the apply hook sees ids, but no vllm_xargs
HOOKS = ("level", "compile", "fill", "accept", "apply")

# The server's environment.
FOLDER_VARIABLE = "STRICTUI_PROBE_DIR"
POLICY_VARIABLE = "STRICTUI_POLICY"  # the policy's file
LOCK_VARIABLE = "STRICTUI_LOCKED"  # 1 refuses each request that asks for less of a mask than the server gives

# Keys of a request's vllm_xargs.
LEVEL_KEY = "strictui_level"  # one of LEVELS
POLICY_KEY = "strictui_policy"  # the text of a policy, for this request alone
HELD_KEY = "strictui_held"  # the probe's own: it carries each tool's level to the scheduler's process

LEVELS = ("off", "function", "typed", "parameter", "guarded")
LOCKED_LEVELS = ("off", "function", "typed")  # those that can release an invalid call

GUARD_KEY = "strictui_guard"  # of a reply that the guard changed or declined
GuardAction = Literal["released", "unchecked", "respelled", "asked_again", "declined"]  # from the mildest

# Of a call that the server counts. Its level is unknown where the level hook did not see its request.
CallLevel = Literal["loose", "envelope", "typed", "strict", "guarded", "unknown"]
CallOutcome = Literal["valid", "invalid", "respelled", "asked_again", "declined", "unchecked"]
CALL_OUTCOMES: tuple[CallOutcome, ...] = get_args(CallOutcome)
NOT_OFFERED = "(not offered)"  # in place of the name of a tool that its request did not have
OTHER_TOOLS = "(other tools)"  # in place of a name that is past the limits
