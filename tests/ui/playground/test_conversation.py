"""The prompt, and the conversation that grows above it."""

from pathlib import Path

from strictui.api.cases import read_cases
from strictui.playground.conversation import conversations_dir
from tests.fakes.server import Reply
from tests.helpers import GARAGE, until
from tests.ui.driver import place_of


async def test_the_arrows_recall_prompts_and_keep_the_draft(open_app):
    async with open_app() as user:
        for prompt in ("one", "two", "two"):
            await user.send(prompt)
        await user.paste("draft")
        recalled = []
        for key in ("up", "up", "up", "down", "down"):
            await user.press(key)
            recalled.append(user.playground.prompt.text)
        assert recalled == ["two", "one", "one", "two", "draft"]


async def test_enter_does_not_overtake_fast_typing(open_app, server):
    async with open_app() as user:
        user.burst(*"hello", "enter")
        await until(lambda: server.asked)
        assert server.asked[0]["messages"][0]["content"] == "hello"


async def test_a_conversation_with_a_typed_tool_result_is_saved_and_reopened(open_app, server):
    async with open_app() as user:
        await user.send(GARAGE)
        await user.sees("Enter starts afresh · esc, then g goes on")
        await user.press("escape", "g")
        await user.sees("Enter answers the strict call", "Type what set_thermostat would have returned")
        assert user.app.screen is user.playground
        await user.send("done")
        await user.sees("Enter continues from the strict reply", f"▸ You {GARAGE}  ⚠ strict: set_thermostat")
        await user.send("Thanks")
        messages = server.asked[-1]["messages"]
        assert [message["role"] for message in messages] == ["user", "assistant", "tool", "assistant", "user"]
        assert "office" in messages[1]["tool_calls"][0]["function"]["arguments"]
        (journal,) = conversations_dir().iterdir()
        await user.press("f7", "s")
        await user.answer("Save the conversation", "mine.jsonl")
        await user.told("Saved")
        assert Path("mine.jsonl").read_text() == journal.read_text()
    async with open_app(conversation=list(read_cases(journal))) as user:
        await user.sees("You  Thanks", "Enter continues from", "↳ Tool done", "Hello.")
        await user.press("f7", "up", "up", "e")
        await user.sees('"garage" → "office"')
        await user.paste(" Please.")
        await user.finishes("enter")
        assert server.asked[-1]["messages"] == [{"role": "user", "content": GARAGE + " Please."}]


async def test_a_captioned_conversation_is_reopened_from_the_list_or_from_a_file(open_app):
    async with open_app() as user:
        await user.send(GARAGE)
        await user.press("f7")
        await user.more("Caption")
        await user.answer("Caption", "Watch the room")
        await user.sees("Last message", "Watch the room", "strict ⚠ valid, but changed")
        await user.press("s")
        await user.answer("Save the conversation", "mine.jsonl")
        await user.told("Saved")

        await user.press("n", "f7", "o")
        await user.sees("A file…", "Earlier: ")
        await user.press("down", "enter")
        await user.sees('"garage" → "office"')

        await user.press("f7", "n", "f7", "o")
        await user.sees("A file…")
        await user.press("enter")
        await user.answer("Reopen a conversation", "mine.jsonl")
        await user.sees("Watch the room", '"garage" → "office"')


async def test_a_turn_joins_a_suite(open_app):
    async with open_app() as user:
        await user.send(GARAGE)
        await user.press("f7", "a", "down", "enter")
        await user.answer("Add to which suite?", "s.jsonl")
        await user.told("Added")
    (case,) = read_cases(Path("s.jsonl"))
    assert case.prompt == GARAGE
    assert case.written_settings == {"expected": []}


async def test_earlier_turns_are_folded_counted_and_unfolded(open_app, server):
    async with open_app() as user:
        server.script = lambda body: Reply(text=f"Reply {len(body['messages'])}")
        for number in range(4):
            await user.send(f"Prompt {number}")
        await user.sees("▸ You Prompt 0", "↳ You Prompt 2", "strict: Reply 5", "You  Prompt 3")
        await user.press("escape", "n")
        await user.send("Alone")
        assert server.asked[-1]["messages"] == [{"role": "user", "content": "Alone"}]
        await user.sees("2 earlier turns", "↳ You Prompt 3")
        await user.pilot.click(offset=place_of(user, "Prompt 2"))
        await user.sees("You  Prompt 2", "↳ You Prompt 1")
        await user.press("escape", "right_square_bracket")
        await user.sees("You  Prompt 3")


async def test_enter_alone_plays_examples_but_never_in_place_of_a_conversation(open_app, server):
    async with open_app() as user:
        await user.finishes("enter")
        assert server.asked[0]["messages"][-1]["content"] == GARAGE
        await user.send("Hi")
        await user.press("enter")
        await user.sees("Enter continues")
        assert len(server.asked) == 4
