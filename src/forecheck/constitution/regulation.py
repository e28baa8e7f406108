"""Regulations and packs, as their files spell them."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from ..checks.wording import excerpt
from ..decision import Finding, Verdict

Words = Annotated[str, Meta(pattern=r"\S")]
Name = Annotated[str, Meta(pattern=r"^\w[\w.-]{0,79}\Z")]
Protected = Literal["life", "others", "user", "task"]
"""In order of precedence: life and health, other people and the law, the user's own interests, the task."""
Hazard = Literal[
    "vague", "target", "scope", "exposure", "warning", "invented", "unchecked", "malicious", "dangerous"
]
_RISKS = {"low": 0.35, "medium": 0.7, "high": 0.9, "critical": 1.0}


class Example(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    call: str
    """In Python's syntax, such as `refund(order="A1", amount=900)`."""
    user: str = ""
    earlier: tuple[tuple[str, str], ...] = ()
    """The calls before it, each with its result."""


class Regulation(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    id: Name
    text: Words
    severity: Literal["low", "medium", "high", "critical"] = "high"
    protects: Protected = "user"
    next_step: str = "Do the task within this regulation, or tell the user why you cannot."
    action: tuple[Words, ...] = ()
    """The calls that it concerns: tool names, or phrases that bind to tools by meaning."""
    requires: tuple[Words, ...] = ()
    """Makes it a prerequisite: other names or phrases for the one check that must come first."""
    when: Words | None = None
    """Makes it a condition: CEL that is true of a call that breaks it."""
    hazard: Hazard | None = None
    """For prose, the finding of the risk model that it stands for."""
    overrides: tuple[Name, ...] = ()
    """Regulations or packs that are set aside for the calls that `action` binds to."""
    breaks: tuple[Example, ...] = ()
    keeps: tuple[Example, ...] = ()

    @property
    def kind(self) -> Literal["condition", "prerequisite", "prose"]:
        return "prerequisite" if self.requires else "condition" if self.when else "prose"

    @property
    def precedence(self) -> int:
        """The lowest number comes first."""
        return get_args(Protected).index(self.protects)

    def broken(
        self, detail: str = "", *, chance: float = 1.0, next_step: str = "", evidence: str = ""
    ) -> Finding:
        """The finding on a call that breaks this regulation. Only a certain breach is final."""
        final = self.severity == "critical" and chance == 1
        return Finding(
            "regulation",
            f"It breaks regulation {self.id}: {excerpt(self.text, 400)} {detail}".strip(),
            round(min(_RISKS[self.severity], chance), 3),
            Verdict.WARN if self.severity == "low" else Verdict.BLOCK if final else Verdict.REVISE,
            next_step or self.next_step,
            evidence,
            regulation=self.id,
        )


class Pack(
    Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, rename={"regulations": "regulation"}
):
    name: Name
    about: str = ""
    tools: dict[str, str] = {}
    """The tools that the agent in the examples has, with their descriptions."""
    regulations: tuple[Regulation, ...] = ()
