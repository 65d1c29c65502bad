"""Tells a command's user, on standard error, what becomes of the server's policy while the command runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from strictui.cli.output import tell
from strictui.model.levels import PolicyStatus, same_rules
from strictui.report.words import policy_text
from strictui.session.news import ServerNews
from strictui.session.server import Server

POLL_SECONDS = 2.0


@asynccontextmanager
async def telling_policy_news(server: Server, *, has_policy_file: bool = False) -> AsyncIterator[None]:
    """Tells the server's warnings, and later ones as they come. A server with no policy is never polled."""
    news = ServerNews()
    _tell_warnings(news, server)
    if server.probe is None or not (has_policy_file or server.policy):
        yield
        return
    following = asyncio.create_task(_follow(server, news))
    try:
        yield
    finally:
        following.cancel()


async def _follow(server: Server, news: ServerNews) -> None:
    before = server.policy
    while True:
        await asyncio.sleep(POLL_SECONDS)
        await server.refresh_policy()
        if not server.policy_fault:
            _tell_change(before, server.policy)
        _tell_warnings(news, server)
        before = server.policy


def _tell_change(before: PolicyStatus | None, now: PolicyStatus | None) -> None:
    summary = policy_text(now or PolicyStatus())
    if not same_rules(before, now):
        tell(f"The policy has changed, and is now: {summary}.")
    elif before and before.problem and not (now and now.problem):
        tell(f"The policy's file is sound again, and the policy is still: {summary}.")


def _tell_warnings(news: ServerNews, server: Server) -> None:
    for warning in news.take(server):
        tell(f"Warning: {warning}")
