"""What the probe says of levels: the policy in force on its server, and those that one request got."""

from strictui.probe.policy import Policy, ToolLevel
from strictui.util.records import Record


class PolicyStatus(Record, frozen=True):
    """The policy that a server applies to every client."""

    default: ToolLevel | None = None
    tools: dict[str, ToolLevel] = {}
    problem: str | None = None  # why its file, as it stands, is not the policy in force
    fallbacks: dict[str, str] = {}  # for each tool that was lately held at envelope though it should have more, why

    @property
    def policy(self) -> Policy:
        return Policy(self.default, self.tools)


class HeldLevels(Record, frozen=True):
    """The level at which the mask held each of one request's tools."""

    levels: dict[str, ToolLevel]
    fallbacks: dict[str, str]  # for each tool that was held at envelope though it should have more, why


def same_rules(first: PolicyStatus | None, second: PolicyStatus | None) -> bool:
    """Whether two policies have the same rules in the same order, which matters among patterns."""
    return (first or PolicyStatus()).policy.to_text() == (second or PolicyStatus()).policy.to_text()
