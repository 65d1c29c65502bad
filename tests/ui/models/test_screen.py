"""Launching, and the Models screen."""

import re
import shlex
from pathlib import Path

import psutil

from strictui.engine.profiles.catalogue import find_profile, user_profiles_dir
from strictui.model.target import Target
from strictui.probe.machine import MachineReader
from tests.fakes.server import gpu, machine_json
from tests.helpers import alive, until


async def search_for(user, text):
    await user.press("slash", "ctrl+u")
    await user.paste(text)
    await user.press("enter")


async def test_the_app_asks_before_it_installs(open_app):
    async with open_app(Target(profile="granite-350m"), ready=False) as user:
        await user.sees("No vLLM was found", "community")
        await user.press("enter")
        await user.sees("No server is running")


async def test_the_app_does_not_offer_an_install_that_could_not_run(open_app, monkeypatch):
    monkeypatch.setattr(MachineReader, "read", lambda self: machine_json(gpu(memory_used=0)))
    monkeypatch.setenv("CC", "gcc-99")
    async with open_app(Target(profile="granite-350m"), ready=False) as user:
        await user.sees("nothing was downloaded", "CC is gcc-99")
        assert "No vLLM was found" not in user.text


async def test_a_pasted_container_opens_in_the_editor_with_what_was_left_out(open_app):
    async with open_app() as user:
        await user.press("f2")
        await user.sees("granite-350m")
        await user.press("o")
        await user.sees("Nothing is run")
        await user.paste("docker run -e HF_TOKEN=hunter2 vllm/vllm-openai --model a/b -tp 2")
        await user.press("tab", "enter")
        await user.sees("Flags of b", "Keys are left out (HF_TOKEN)")


async def test_on_a_gpu_the_first_launch_asks_nothing(open_app, fake_engine, monkeypatch):
    monkeypatch.setattr(MachineReader, "read", lambda self: machine_json(gpu(memory_used=0)))
    async with open_app(Target(), ready=False) as user:
        await user.sees("no server", "press Enter to launch", "★ qwen3-8b", "recommended model that fits GPU 0")
        await user.press("enter")
        await user.sees("qwen3-8b", "strict enforced")


async def test_a_launch_shows_progress_and_quitting_stops_it(open_app, fake_engine):
    async with open_app(Target(settings=("model=slow",)), ready=False) as user:
        await user.sees("Launching granite-350m", "✓ Importing vLLM", "▸ Reading the model's", "RAM")
        await user.press("f6", "slash", *"fake")
        await user.sees("1 matching line", "[bold]red[/]")
        assert "\x1b" not in user.text
        pid = user.app.session.launch.pid
        await user.press("ctrl+q", "y")
        await until(lambda: not alive(pid))
    assert not alive(pid)


async def test_a_failed_launch_is_fixed_with_one_key_and_a_crash_is_explained(open_app, fake_engine):
    async with open_app(Target(settings=("model=too-long",)), ready=False) as user:
        await user.sees("kv_cache_too_small", "18560", "esc, then f  Apply this fix")
        await user.press("escape", "f")
        await user.ready()
        psutil.Process(user.app.session.launch.pid).kill()
        await user.sees("vLLM was killed.", "Launch again")


async def test_flags_are_edited_checked_saved_and_launched_in_place_of_the_server(open_app, fake_engine):
    async with open_app(Target(profile="granite-350m")) as user:
        first_pid = user.app.session.launch.pid
        await user.press("f2")
        await user.sees("in use")
        await user.press("e")
        await user.sees("How much of a tool call", "The same as the running server")
        await user.press("down", "enter", "up", "enter")
        await user.sees("cannot enforce", "tool-call-parser: hermes → granite4")
        await user.press("s")
        await user.answer("Save as", "mine")
        await user.told("Saved")
        await user.press("r")
        await user.sees("strict not enforced", "mine")
        assert not alive(first_pid)
        assert "structural tag" in find_profile("mine").path.read_text()
        await user.press("f2", "x")
        await user.sees("no server")
    async with open_app(Target()) as user:
        assert user.app.session.name == "mine"


async def test_models_counts_the_memory_of_the_server_that_a_launch_would_stop(open_app, fake_engine, monkeypatch):
    card = gpu(memory_used=0, server_memory=None)
    monkeypatch.setattr(MachineReader, "read", lambda self: machine_json(card))
    async with open_app(Target(profile="granite-350m")) as user:
        card["memory_used"] = card["memory_total"]
        await user.press("f2")
        await user.sees("in use")
        await search_for(user, "qwen3-14b-awq")
        await user.sees("✓ yes", "What stopping granite-350m")


async def test_models_search_gpus_questions_and_broken_profiles(open_app, fake_engine, monkeypatch):
    monkeypatch.setattr(MachineReader, "read", lambda self: machine_json(gpu(0), gpu(1, memory_used=0)))
    user_profiles_dir().mkdir()
    (user_profiles_dir() / "bad.yaml").write_text("model: [")
    async with open_app() as user:
        await user.press("f2")
        await user.sees("qwen3-8b")
        await search_for(user, "bad")
        await user.sees("broken", "not valid YAML")
        await search_for(user, "qwen3-8b")
        await user.sees("✓ GPU 1", "GPU 1 can give 25.7 GB")
        await user.press("u", "space", "down", "space", "enter")
        await user.sees("✗ no", "GPU 0 can give 5.4 GB")
        await search_for(user, "org/Qwen3-4B")
        await user.sees("tool parser hermes, reasoning parser qwen3")
        for name, question in (("llama", "tool_chat_template_llama3.1"), ("qwen3.6-27b", "loads code")):
            await search_for(user, name)
            await user.press("enter")
            await user.sees(question)
            await user.press("escape")
        await user.press("o")
        await user.paste("vllm serve org/m --max-modle-len 9")
        await user.press("tab", "enter")
        await user.sees("Did you mean --max-model-len?")
        await user.press("f")
        await user.sees("max-model-len              9", "~ --max-model-len 9 (was auto)")
        assert user.app.session.state == "ready"


async def test_the_command_on_show_is_marked_copied_and_launched(open_app, fake_engine):
    user_profiles_dir().mkdir()
    profile = "model: org/m\nflags: {tool-call-parser: hermes, max-model-len: 512, api-key: hunter2-hunter2}\n"
    (user_profiles_dir() / "mine.yaml").write_text(profile)
    async with open_app(Target(), size=(160, 48), ready=False) as user:
        await user.sees("★ granite-350m", "RAM ")
        await user.press("ctrl+home", "e")
        await user.sees("Flags of mine", "--max-model-len 512", "VLLM_API_KEY='<hidden>'")
        await search_for(user, "max-model-len")
        await user.press("enter")
        await user.answer("--max-model-len", 1024)
        await user.press("a")
        await user.answer("NAME=value", "FOO=1")
        await user.sees("~ --max-model-len 1024 (was 512)", "+ FOO=1")
        await user.press("escape")
        await user.sees("mine *", "Command · 2 edits", "~ --max-model-len 1024 (was 512)")
        await user.press("c")
        await user.told("give VLLM_API_KEY yourself")
        assert "hunter2" not in user.text + user.app.clipboard
        copied = shlex.split(user.app.clipboard.replace("\\\n", " "))
        await user.press("enter")
        await user.ready()
        launched = user.app.session.launch.command
        argv = copied[-len(launched.argv) :]
        argv[argv.index("--port") + 1] = str(launched.flags["port"])  # another test may have taken it meanwhile
        assert argv == launched.argv and "FOO=1" in copied and launched.env["FOO"] == "1"


async def test_the_profile_in_use_is_selected_with_what_set_changed(open_app, fake_engine):
    Path("own.yaml").write_text("model: org/m\nflags: {tool-call-parser: hermes, max-model-len: 512}\n")
    async with open_app(Target(profile="own.yaml", settings=("max-model-len=256",)), size=(120, 35)) as user:
        await user.press("f2")
        await user.sees("● own *", "~ --max-model-len 256 (was 512)", "The same as the running server")
        await user.app.screen.run_action("discard")
        await user.sees("  --max-model-len 512", "max-model-len: 256 → 512")


async def test_a_file_that_changed_since_the_launch_is_not_overridden(open_app, fake_engine):
    Path("own.yaml").write_text("model: org/m\nflags: {max-model-len: wrong}\n")
    async with open_app(Target(profile="own.yaml"), size=(120, 35), ready=False) as user:
        await until(lambda: user.app.session.state == "failed")
        Path("own.yaml").write_text("model: org/m\nflags: {max-model-len: 512}\n")
        await user.press("f2")
        await user.sees("  --max-model-len 512")
        assert "wrong" not in user.text


async def test_a_pasted_key_is_never_drawn_and_an_import_hides_no_profile(open_app, fake_engine):
    async with open_app(Target(profile="granite-350m")) as user:
        await user.press("f2")
        await user.sees("qwen3-8b")
        await user.press("o")
        await user.paste(
            "docker run -e HF_TOKEN=hunter2 \\\r  vllm/vllm-openai Qwen/Qwen3-8B \\\r  --api-key swordfish"
        )
        await user.sees("HF_TOKEN=••••••• \\", "--api-key •••••••••")
        await user.press("tab", "enter")
        await user.sees("Flags of my-qwen3-8b", "Keys are left out (VLLM_API_KEY, HF_TOKEN)")
        assert "hunter2" not in user.text and "swordfish" not in user.text


async def test_models_shows_what_a_launch_took_and_the_next_one_goes_by_it(
    open_app, fake_engine, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    async with open_app(Target(settings=("model=waiting",)), size=(160, 48), ready=False) as user:
        await user.sees("A launch takes a minute or more")
        await user.press("f2")
        await user.sees("Run before", "● granite-350m")
        assert "Measured" not in user.text and not re.search(r"granite-350m.* yes +[│▏]", user.text)
        (tmp_path / "loaded").touch()
        await user.sees("Measured here:", "40 tokens a second, started in")
        assert "Tok/s" in user.text and re.search(r"granite-350m.* 40 .* yes +[│▏]", user.text)
        (tmp_path / "loaded").unlink()
        await user.press("r")
        await user.sees("Last time it took")
