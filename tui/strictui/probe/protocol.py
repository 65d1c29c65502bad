"""The names that the probe and the app share."""

VERSION = 1
PACKAGE = "strictui_probe"
HOOKS_PLUGIN = "strictui_hooks"
ROUTES_PLUGIN = "strictui_routes"
FOLDER_VARIABLE = "STRICTUI_PROBE_DIR"
ROUTES = "/v1/strictui"
LEVEL_KEY = "strictui_level"  # in a request's vllm_xargs: off, function or parameter
XRAY_PREFIX = "strictui-xray-"  # of X-Request-Id: the apply hook sees ids, but no vllm_xargs
HOOKS = ("level", "compile", "fill", "accept", "apply")
