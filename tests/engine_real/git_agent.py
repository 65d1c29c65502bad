"""An agent that really executes four tools of mcp-server-git, on tasks that are checked by their effect.

Like most agents, it validates nothing, and passes each tool's answer back to the model. Each task has a repository of
its own in a scratch folder, and a call that names any other is not executed.
"""

import asyncio
import json
import subprocess
from collections.abc import Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import openai
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

TOOLS = ("git_add", "git_commit", "git_create_branch", "git_checkout")
_MOST_REPLIES = 3
_MOST_TOKENS = 80


@dataclass(frozen=True)
class Repository:
    folder: Path

    def git(self, *words):
        done = subprocess.run(["git", "-C", self.folder, *words], check=True, capture_output=True, text=True)
        return done.stdout.splitlines()

    def create(self, staged):
        """It has one commit on main, the branches develop and release-2, and three new files."""
        self.folder.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.com")
        self.git("commit", "-q", "--allow-empty", "-m", "Start")
        for branch in ("develop", "release-2"):
            self.git("branch", branch)
        for name in ("notes.txt", "app.py", "README.md"):
            (self.folder / name).write_text(f"{name}\n")
        if staged:
            self.git("add", *staged)

    @property
    def staged(self):
        return set(self.git("diff", "--cached", "--name-only"))

    @property
    def branch(self):
        return self.git("branch", "--show-current")[0]

    @property
    def new_branches(self):
        return set(self.git("branch", "--format=%(refname:short)")) - {"main", "develop", "release-2"}

    def has_committed(self, message, *files):
        return self.git("log", "--format=%s") == [message, "Start"] and set(
            self.git("ls-tree", "--name-only", "HEAD")
        ) == set(files)


@dataclass(frozen=True)
class Task:
    repository: str
    request: str
    is_done: Callable[[Repository], bool]
    staged: tuple[str, ...] = ()  # at the start


TASKS = [
    Task("shop", "Stage notes.txt.", lambda repo: repo.staged == {"notes.txt"}),
    Task("blog", "Add app.py and README.md to the staging area.", lambda repo: repo.staged == {"app.py", "README.md"}),
    Task("wiki", "Please stage only the file README.md.", lambda repo: repo.staged == {"README.md"}),
    Task(
        "mail",
        'Commit with the message "Add notes".',
        lambda repo: repo.has_committed("Add notes", "notes.txt"),
        ("notes.txt",),
    ),
    Task(
        "chat",
        'Commit what is staged. The message is "Fix login, part 2".',
        lambda repo: repo.has_committed("Fix login, part 2", "app.py"),
        ("app.py",),
    ),
    Task("maps", "Create a branch named fix-login.", lambda repo: repo.new_branches == {"fix-login"}),
    Task(
        "news", "Make a new branch feature/search from develop.", lambda repo: repo.new_branches == {"feature/search"}
    ),
    Task("bank", "Switch to the branch develop.", lambda repo: repo.branch == "develop"),
    Task("game", "Check out release-2.", lambda repo: repo.branch == "release-2"),
    Task(
        "docs",
        'Stage app.py, and then commit it with the message "Add the app".',
        lambda repo: repo.has_committed("Add the app", "app.py"),
    ),
    Task("site", "Create the branch hotfix, and then switch to it.", lambda repo: repo.branch == "hotfix"),
    Task(
        "feed",
        "Switch to develop, and stage notes.txt.",
        lambda repo: (repo.branch, repo.staged) == ("develop", {"notes.txt"}),
    ),
]


@asynccontextmanager
async def git_server(command, folder):
    folder.mkdir(exist_ok=True)
    started = stdio_client(StdioServerParameters(command=str(command), cwd=folder))
    async with started as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


async def offered_tools(session):
    listed = [tool.model_dump(by_alias=True) for tool in (await session.list_tools()).tools if tool.name in TOOLS]
    functions = [
        {"name": each["name"], "description": each["description"], "parameters": each["inputSchema"]} for each in listed
    ]
    return [{"type": "function", "function": each} for each in functions]


async def finished_tasks(command, folder, served, extensions):
    """The requests that the agent got done in a new scratch folder. `extensions` go with each request to the model."""
    client = openai.AsyncOpenAI(base_url=f"{served['url']}/v1", api_key="none", max_retries=0, timeout=900)
    async with client, git_server(command, folder) as session:
        asking = {
            "model": served["model"],
            "tools": await offered_tools(session),
            "extra_body": {"vllm_xargs": extensions},
        }
        done = await asyncio.gather(*(_work_on(task, folder, client, asking, session) for task in TASKS))
    return [task.request for task, is_done in zip(TASKS, done, strict=True) if is_done]


async def _work_on(task, folder, client, asking, session):
    repository = Repository(folder / task.repository)
    repository.create(task.staged)
    assert not task.is_done(repository)
    messages = [{"role": "user", "content": f'The repository is at the path "{task.repository}". {task.request}'}]
    for _ in range(_MOST_REPLIES):
        reply = await client.chat.completions.create(
            messages=messages, temperature=0, max_tokens=_MOST_TOKENS, **asking
        )
        calls = reply.choices[0].message.tool_calls
        if not calls:
            break
        history = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.function.name, "arguments": json.dumps(_arguments(call) or {})},
            }
            for call in calls
        ]
        messages.append({"role": "assistant", "tool_calls": history})
        for call in calls:
            messages.append(
                {"role": "tool", "tool_call_id": call.id, "content": await _execute(call, repository, session)}
            )
    return task.is_done(repository)


def _arguments(call):
    try:
        arguments = json.loads(call.function.arguments)
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None


async def _execute(call, repository, session):
    arguments = _arguments(call)
    if arguments is None:
        return "Error: the arguments must be a JSON object."
    named = (repository.folder.parent / str(arguments.get("repo_path"))).resolve()
    if call.function.name not in TOOLS or named != repository.folder.resolve():
        return "Error: there is no such tool or repository."
    result = await session.call_tool(call.function.name, arguments)
    return "\n".join(part.text for part in result.content)
