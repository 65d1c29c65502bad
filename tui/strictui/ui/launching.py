"""A launch from the app: the questions before it, and the link's state through it."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from textual.app import App

from strictui.engine.hardware import read_machine
from strictui.engine.profile import Profile
from strictui.model.target import Target
from strictui.probe.machine import MachineReader
from strictui.session.launch import Launch, LaunchFailed, LaunchRefused, refuse_errors
from strictui.session.sample import Sample
from strictui.session.workstation import Workstation
from strictui.ui.link import ServerLink
from strictui.ui.watching import watch
from strictui.ui.widgets.dialogs import AskText, Confirm
from strictui.util.errors import StrictuiError


def first_profile(target: Target, remembered: str | None) -> Profile:
    """The one that was named, or else the last one used, or else one that fits."""
    workstation = Workstation.survey()
    if remembered and not target.profile:
        with suppress(StrictuiError):
            return workstation.chosen_profile(replace(target, profile=remembered))
    return workstation.chosen_profile(target)


async def approved(app: App[None], profile: Profile, given: Target, agreed: set[str] | None = None) -> Profile | None:
    """The profile with the user's answers, or None if they declined. `agreed` keeps a sweep from asking twice."""
    agreed = set() if agreed is None else agreed
    for flag, what in profile.unanswered.items():
        answer = await app.push_screen_wait(AskText(f"{profile.name} needs a file", f"Give {what}.", paths=True))
        if not answer:
            return None
        profile = profile.with_flags({flag: answer})
    workstation = await asyncio.to_thread(Workstation.survey)
    questions = [
        (c.message, "Allow") for c in workstation.concerns(profile) if c.severity == "consent" and not given.trust
    ]
    if (build := workstation.missing_build) and not given.install:
        questions.append((f"No vLLM was found. {build.announcement}", "Install"))
    for message, verb in questions:
        question = Confirm(f"Launch {profile.name}?", message, verb)
        if message not in agreed and not await app.push_screen_wait(question):
            return None
        agreed.add(message)
    return profile


def refuse_known_errors(profile: Profile) -> None:
    refuse_errors(Workstation.survey().concerns(profile))


async def launch_and_watch(link: ServerLink, profile: Profile, nudge: asyncio.Event) -> None:
    """Runs until the engine fails or this is cancelled, and leaves no process behind."""
    link.name, link.profile = profile.name, profile
    link.become("starting")
    launch = link.launch = Launch(profile, await asyncio.to_thread(Workstation.survey))
    link.log = launch.log
    companion = asyncio.create_task(_read_machine(link))
    try:
        server = await launch.start()
        companion.cancel()
        companion = asyncio.create_task(watch(link, server, nudge))
        link.failure = (await launch.failure()).diagnosis
    except (LaunchFailed, LaunchRefused) as failed:
        link.failure = failed.diagnosis
    finally:
        companion.cancel()
        link.server = None
        await launch.stop()
    link.add_sample(Sample(machine=link.samples[-1].machine))
    link.become("failed")


async def _read_machine(link: ServerLink) -> None:
    """Until the server can tell of its own machine."""
    reader = MachineReader()
    while True:
        await asyncio.sleep(0.2)
        link.add_sample(Sample(machine=await asyncio.to_thread(read_machine, reader)))
        await asyncio.sleep(0.8)
