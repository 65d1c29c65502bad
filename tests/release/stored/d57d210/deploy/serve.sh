#!/bin/sh
# Starts vLLM with the policy beside this script. Any arguments are passed on to vLLM. See README.md.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$(readlink -f -- "$0")")" && pwd)

fail() {
  printf '%s\n' "$1" >&2
  exit 78
}

need_path() {
  case $1 in
    *\"* | *\\*) fail "$2 It cannot have a double quote or a backslash." ;;
    /*) [ -e "$1" ] || fail "$2 There is nothing at $1." ;;
    *) fail "$2" ;;
  esac
}

# Sets `python` to the one that has vLLM.
find_python() {
  python=${STRICTUI_ENGINE:-}
  if [ -z "$python" ] && found=$(command -v vllm); then
    python=$(sed -n '1s/^#! *\(\/[^ ]*python[0-9.]*\)$/\1/p' "$found")
  fi
  python=$(command -v "${python:-python3}") || fail 'No Python was found. Set STRICTUI_ENGINE to one that has vLLM.'
  # vLLM's compilers look for tools such as ninja on PATH, as in an activated environment.
  PATH=$(dirname "$python"):$PATH
}

# Checks the plugin and the policy, and sets the variables that load them. `found` then starts with vLLM's build.
load_plugin() {
  case $here in
    *:*) fail 'The path of this folder has a colon, which PYTHONPATH cannot hold. Move the folder.' ;;
  esac
  export PYTHONPATH="$here/plugin${PYTHONPATH:+:$PYTHONPATH}"
  export STRICTUI_POLICY="$here/policy.yaml"

  # vLLM's processes give their mask times through sockets, whose paths must be short.
  run=$(mktemp -d "${STRICTUI_RUN_DIR:-/tmp}/strictui-XXXXXX") || fail 'Set STRICTUI_RUN_DIR to a writable folder.'
  export STRICTUI_PROBE_DIR="$run"
  # vLLM takes this shell's place, so another process removes the folder once vLLM has ended.
  (
    trap '' HUP INT TERM
    {
      while kill -0 "$$"; do sleep 1; done
      rm -rf "$run"
    } </dev/null >/dev/null 2>&1 &
  )

  found=$("$python" "$here/plugin/strictui_prepare.py" "$@") || exit 78
  found=$(printf '%s\n' "$found" | tail -n 1)
  export VLLM_PLUGINS="${found#* }"
}

# 1 refuses each request that asks for less of a mask than the policy gives.
export STRICTUI_LOCKED=1

find_python
load_plugin
build=${found%% *}

if [ "$build" = gpu ]; then
  export VLLM_NO_USAGE_STATS=1
  export CUDA_DEVICE_ORDER=PCI_BUS_ID
  export VLLM_USE_FLASHINFER_SAMPLER="${VLLM_USE_FLASHINFER_SAMPLER-0}"
  set -- ibm-granite/granite-4.0-350m \
    --host 127.0.0.1 \
    --enable-auto-tool-choice \
    --tool-strict-level parameter \
    --structured-outputs-config '{"backend": "xgrammar"}' \
    --allowed-origins '[]' \
    --max-model-len 8192 \
    --tool-call-parser hermes \
    --port 8000 \
    "$@"
else
  # One core is left for the API and the scheduler: threads that share a core with them stall badly.
  threads=$(($(getconf _NPROCESSORS_ONLN) / 2 - 1))
  export OMP_NUM_THREADS="${OMP_NUM_THREADS:-$((threads > 1 ? threads : 1))}"
  export VLLM_NO_USAGE_STATS=1
  export VLLM_HOST_IP=127.0.0.1
  export VLLM_CPU_KVCACHE_SPACE="${VLLM_CPU_KVCACHE_SPACE-2}"
  export VLLM_CPU_OMP_THREADS_BIND="${VLLM_CPU_OMP_THREADS_BIND-nobind}"
  set -- ibm-granite/granite-4.0-350m \
    --host 127.0.0.1 \
    --enable-auto-tool-choice \
    --tool-strict-level parameter \
    --structured-outputs-config '{"backend": "xgrammar"}' \
    --allowed-origins '[]' \
    --max-model-len 8192 \
    --enforce-eager \
    --tool-call-parser hermes \
    --port 8000 \
    "$@"
fi

if [ "$build" = vllm-cpu ]; then # its `vllm` command looks for a package of that name, and fails
  exec "$python" -m vllm.entrypoints.openai.api_server --model "$@"
fi
exec "$python" -m vllm.entrypoints.cli.main serve "$@"
