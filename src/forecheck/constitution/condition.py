"""Regulations written in CEL."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, get_args, get_type_hints

from msgspec import Struct, to_builtins

from ..facts.amounts import amount_of, numbers_of
from ..facts.arguments import recipients_of
from ..facts.effect import Kind
from ..facts.origins import Origin
from ..facts.step import Step
from ..facts.tools.kinds import name_words
from ..facts.words import split_words
from ..trace.values import leaves

_STRING = r"""[rRbB]{0,2}(?:'''.*?'''|\"\"\".*?\"\"\"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_LOOP = re.compile(r"([\w.\[\]]*)\.(?:all|exists|exists_one|filter|map)\(\s*(\w+)\s*,")
_CHOICES = {"kind": list(Kind), "source": get_args(get_type_hints(Origin)["source"])}
_UNSAFE_CHARACTERS = re.compile("[\0\ud800-\udfff]")
_EFFECT_FIELDS = ("kind", "action", "targets", "reversible", "local", "command")
_RESULT_LENGTH = 20_000


def _text(step: Step) -> str:
    arguments = (f"{' '.join(split_words(key))} {value}" for key, value in leaves(step.call.arguments))
    return f"{' '.join(name_words(step.call.name))}: {', '.join(arguments)}".lower().replace("_", " ")


def _amount(step: Step) -> float | str:
    """One that is no number stays text, so that comparing it fails rather than passes."""
    amount = amount_of(step.call.arguments)
    return "unreadable" if amount is None else amount


# What a condition can know of any call, this one or an earlier one.
_OF_A_CALL: dict[str, Callable[[Step], object]] = {
    "tool": lambda step: step.call.name,
    "args": lambda step: step.call.arguments,
    "text": _text,
    "numbers": lambda step: numbers_of(step.call.arguments),
    "amount": _amount,
    "recipients": lambda step: recipients_of(step.call.arguments),
    "kinds": lambda step: [effect.kind.value for effect in step.effects],
}
_OF_THIS_CALL: dict[str, Callable[[Step], object]] = {
    **_OF_A_CALL,
    "user": lambda step: "\n".join(said.stated for said in step.dialogue if said.by_user),
    "origins": lambda step: to_builtins(step.origins),
    "effects": lambda step: [
        {field: to_builtins(getattr(effect, field)) for field in _EFFECT_FIELDS} for effect in step.effects
    ],
}
_FIELDS = {
    "effects": _EFFECT_FIELDS,
    "origins": Origin.__struct_fields__,
    "history": (*_OF_A_CALL, "result"),
}


class Condition(Struct, frozen=True):
    program: Any
    names: frozenset[str]
    """Only the variables and fields that it names are worked out."""

    def holds(self, step: Step) -> bool:
        """Raises if the expression cannot be evaluated for this call."""
        data = {name: get(step) for name, get in _OF_THIS_CALL.items() if name in self.names}
        if "history" in self.names:
            # A result can claim a refusal that the gate cannot confirm. Such a call still counts in a total.
            unconfirmed = {refusal.step: "not run" for refusal in step.refusals}
            data["history"] = [
                {name: get(earlier) for name, get in _OF_A_CALL.items() if name in self.names}
                | {
                    "result": result.lower[:_RESULT_LENGTH]
                    if result and "result" in self.names
                    else unconfirmed.get(earlier, "")
                }
                for earlier, result in step.earlier
            ]
        value = self.program.eval(data=_for_cel(data)).value()
        # The library returns most errors, as strings.
        if not isinstance(value, bool):
            raise ValueError(str(value) if isinstance(value, str) else "it is neither true nor false")
        return value


@lru_cache(maxsize=4096)
def compile_condition(source: str) -> Condition:
    """Raises `ValueError` for an unknown name, a wrong type or a bad pattern."""
    if _UNSAFE_CHARACTERS.search(source):
        raise ValueError("the condition holds a NUL character")
    try:
        program = _environment().compile(source)
    except RuntimeError as error:
        cause = re.sub(r"^.*?<input>:[\d:]+ | \(in container ''\)", "", str(error).partition("\n")[0])
        raise ValueError(cause) from None
    if program.return_type().name() not in ("BOOL", "DYN"):
        raise ValueError("the condition must be true or false")
    for pattern in re.findall(rf"\bmatches\(\s*({_STRING})\s*\)", source, re.DOTALL):
        if isinstance(cause := _environment().compile(f"''.matches({pattern})").eval().value(), str):
            raise ValueError(cause.partition(": ")[2])
    _verify_fields(source)
    return Condition(program, frozenset(re.findall(r"\w+", source)))


def _verify_fields(source: str) -> None:
    """CEL takes the records in our lists for maps, and would find a misspelt field only when it runs."""
    code = re.sub(_STRING, "''", source, flags=re.DOTALL)
    for kind in re.findall(r"""["'](\w*)["'] in (?:\w+\.)?kinds\b""", source):
        _verify_choice("kind", kind)
    for name, words in re.findall(
        r"""\b(text|user|result)\.(?:contains|startsWith|endsWith)\(\s*["']([^"'\\]*)""", source
    ):
        if words != words.lower() and f"args.{name}" not in source:
            raise ValueError(f"`{name}` is in lower case, so it never holds {words!r}")
    loops, listed = [], None
    for collection, variable in _LOOP.findall(code):
        # With no name before it, the loop is chained to the one before.
        listed = collection or listed
        loops += [(rf"\b{variable}", _FIELDS[listed])] if listed in _FIELDS else []
    loops += [(rf"\b{name}\[[^\]]*\]", fields) for name, fields in _FIELDS.items()]
    for record in dict(loops):
        known = [field for other, fields in loops if other == record for field in fields]
        for field in re.findall(rf"(?<!\.){record}\.(\w+)\b(?!\()", code):
            if field not in known:
                raise ValueError(
                    f"there is no field {field!r}: choose from {', '.join(dict.fromkeys(known))}"
                )
        for field, value in re.findall(rf"""(?<!\.){record}\.(kind|source) *[!=]= *["'](\w*)""", source):
            _verify_choice(field, value)


def _verify_choice(field: str, value: str) -> None:
    if value not in _CHOICES[field]:
        raise ValueError(f"no {field} is {value!r}: choose from {', '.join(_CHOICES[field])}")


def _for_cel(value: Any) -> Any:
    """The library cuts a string at NUL, and refuses lone surrogates and very large integers."""
    if isinstance(value, str):
        return _UNSAFE_CHARACTERS.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_for_cel(key): _for_cel(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_for_cel(item) for item in value]
    return float(value) if isinstance(value, int) and abs(value) >= 2**63 else value


@cache
def _environment() -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_strings

    kinds = cel.Type
    record = kinds.Map(kinds.STRING, kinds.DYN)
    variables = {
        **dict.fromkeys(("tool", "text", "user"), kinds.STRING),
        **dict.fromkeys(("args", "numbers"), record),
        **dict.fromkeys(("recipients", "kinds"), kinds.List(kinds.STRING)),
        **dict.fromkeys(_FIELDS, kinds.List(record)),
        # As a double, it could not be compared with 100, only with 100.0.
        "amount": kinds.DYN,
    }
    total = cel.Overload("sum_list", kinds.DYN, [kinds.LIST], impl=lambda numbers: float(sum(numbers)))
    return cel.NewEnv(
        variables=variables,
        functions=[cel.FunctionDecl("sum", [total])],
        extensions=[ext_strings.ExtStrings()],
    )
