"""What the Models screen says of the profile under the cursor."""

from textual.content import Content

from strictui.engine.profiles.policy_file import load_policy
from strictui.engine.profiles.profile import Profile
from strictui.model.levels import PolicyStatus
from strictui.report.words import policy_summary
from strictui.session.session import Session
from strictui.ui.models.command_view import difference_line
from strictui.ui.models.listing import ProfileListing
from strictui.ui.models.rows import ShownProfile
from strictui.ui.text import ACCENT, BAD, MUTED, WARN, lines, plain
from strictui.util.errors import InputError


def description(chosen: ShownProfile, listing: ProfileListing, session: Session, scores: list[Content]) -> Content:
    """What to know before a launch, the most pressing first."""
    profile = chosen.profile
    launch = listing.next_launch
    shown = []
    if launch.engine_problem:
        shown.append(plain(f"✗ {launch.engine_problem}", BAD))
    shown += scores
    if chosen.measurement:
        shown.append(plain(f"Measured here: {chosen.measurement.summary}."))
    elif profile.name == listing.best.profile.name and not chosen.is_edited:
        shown.append(plain(f"★ The best fit: {listing.best.reason}.", ACCENT))
    parsers = []
    if tool_parser := profile.flags.get("tool-call-parser"):
        parsers.append(f"tool parser {tool_parser}")
    if reasoning_parser := profile.flags.get("reasoning-parser"):
        parsers.append(f"reasoning parser {reasoning_parser}")
    shown.append(plain(profile.model, "bold") + plain(f"  {', '.join(parsers)}", MUTED))
    if policy := _policy_line(profile, session):
        shown.append(policy)
    fit = launch.workstation.fit(profile)
    memory = fit.headline
    if session.running_launch:
        memory += f" What stopping {session.name} would free is counted."
    shown.append(plain(memory))
    shown += [plain(f"⚠ {problem}", WARN) for problem in launch.workstation.measurements.problems]
    if chosen.is_unsaved:
        shown.append(plain("* Not saved. Press e, then s.", WARN))
    if chosen.is_running and session.launch:
        shown.append(difference_line(launch.command(profile), session.launch.command))
    if fit.workings:
        shown.append(plain(fit.workings, MUTED))
    if profile.model not in listing.downloaded:
        shown.append(plain("Its weights are not here yet, so a launch downloads them.", MUTED))
    if notes := plain(profile.notes, MUTED):
        shown.append(notes)
    return lines(shown)


def _policy_line(profile: Profile, session: Session) -> Content | None:
    """The policy that a launch of the profile would follow, if there is one."""
    if level := profile.with_policy(session.policy).level:  # a found server's profile may have one too
        return plain(f"Policy: {level}, from --level.")
    policy_file = profile.with_policy(session.policy).policy_file
    if policy_file is None:
        return None
    try:
        policy = load_policy(policy_file)
    except InputError as error:
        return plain(f"✗ Its policy stops a launch. {error}", BAD)
    if session.policy:
        source = f"from --policy {policy_file}"
    elif profile.holds_policy:
        source = "written in the profile"
    else:
        source = f"from {policy_file}"
    return plain(f"Policy: {policy_summary(PolicyStatus(policy.default, policy.tools))}, {source}.")
