"""Puts yes-or-no questions to a model, within a deadline, and remembers the answers."""

import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from math import exp
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from ..errors import ForecheckError
from .endpoints import AnthropicEndpoint, OpenAIEndpoint, Reply

if TYPE_CHECKING:
    from concurrent.futures import Future

_KEY_VARIABLES = {"api.openai.com": "OPENAI_API_KEY", "api.anthropic.com": "ANTHROPIC_API_KEY"}
_MOST_AT_ONCE, _MOST_REMEMBERED = 16, 1024
_FORM = (
    'Reply with one JSON object: "reason" (one short sentence), "about" (one of {choices}), '
    '"answer" ("yes" or "no") and "percent" (from 0 to 100, how likely it is that the right answer is yes).'
)


class JudgeFailure(ForecheckError):
    """The judge is down, slow or talks nonsense. The gate turns this into a decision."""


class Question(Struct, frozen=True):
    instructions: str
    """Ends in a question that takes yes or no."""
    material: str
    choices: tuple[str, ...]
    """What a yes may be about."""


class Answer(Struct, frozen=True):
    probability: float
    """That the answer is yes."""
    about: str
    reason: str


class Usage(Struct, frozen=True):
    requests: int = 0
    """Those that were answered. An answer from the cache is not one."""
    input_tokens: int = 0
    output_tokens: int = 0


class _Form(Struct):
    answer: str | bool
    reason: str = ""
    about: str | None = None
    percent: Annotated[float, Meta(ge=0, le=100)] | None = None


class Judge:
    """A model behind an OpenAI-compatible endpoint, or Anthropic's. It needs the `judge` extra.

    Args:
        url: The base URL, as the provider's SDK takes it.
        api: The protocol. By default, Anthropic's for their own host and OpenAI's for any other.
        api_key_env: The environment variable that holds the key. By default, OpenAI's and Anthropic's usual
            variables are sent to their own hosts, and no key to any other.
        timeout: Seconds until a call gets `ask`, retries included.
        context_tokens: How much the model can read. A longer conversation is cut to fit.
        reply_tokens: How much it may write, its reasoning included.
    """

    def __init__(
        self,
        url: str,
        model: str,
        *,
        api: Literal["openai", "anthropic"] | None = None,
        api_key_env: str | None = None,
        timeout: float = 30,
        retries: int = 2,
        context_tokens: int = 4096,
        reply_tokens: int = 1024,
    ) -> None:
        from concurrent.futures import ThreadPoolExecutor

        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ForecheckError("the judge's url must start with http:// or https://")
        api = api or ("anthropic" if address.hostname == "api.anthropic.com" else "openai")
        if api not in ("openai", "anthropic"):
            raise ForecheckError(f"the judge's api is 'openai' or 'anthropic', not {api!r}")
        if not (timeout > 0 and retries >= 0 and context_tokens - 1500 >= reply_tokens > 0):
            raise ForecheckError(
                "the judge needs a positive timeout, and context_tokens at least 1,500 above reply_tokens"
            )
        if not find_spec(api):
            raise ForecheckError("a judge needs the extra 'judge': install forecheck[judge]")
        variable = api_key_env or _KEY_VARIABLES.get(address.hostname)
        if variable and not os.environ.get(variable):
            raise ForecheckError(f"the judge's key is missing: set {variable}")
        self._key = os.environ[variable].strip() if variable else "none"
        endpoint = AnthropicEndpoint if api == "anthropic" else OpenAIEndpoint
        self._endpoint = endpoint(url, model, self._key, retries, reply_tokens)
        self.timeout = timeout
        self.room = context_tokens - reply_tokens
        """The tokens that a question may take."""
        self.usage = Usage()
        self._workers = ThreadPoolExecutor(_MOST_AT_ONCE, "forecheck-judge")
        self._answers: dict[Question, tuple[Future[Answer], float]] = {}
        self._lock = threading.Lock()

    def ask(self, question: Question) -> "Future[Answer]":
        """Starts at once. The caller waits no longer than `timeout`."""
        with self._lock:
            future, deadline = self._answers.pop(question, (None, 0.0))
            if future is None or (future.exception() if future.done() else time.monotonic() > deadline):
                deadline = time.monotonic() + self.timeout
                future = self._workers.submit(self._answer, question, deadline)
            self._answers[question] = future, deadline
            if len(self._answers) > _MOST_REMEMBERED:
                del self._answers[next(iter(self._answers))]
        return future

    def _answer(self, question: Question, deadline: float) -> Answer:
        choices = [*question.choices, "none"]
        instructions = f"{question.instructions}\n\n{_FORM.format(choices=', '.join(choices))}"
        try:
            reply = self._endpoint.complete(instructions, question.material, _schema(choices), deadline)
        except Exception as error:
            # The body of an error is the server's text, and may quote the request or the key.
            status = getattr(error, "status_code", None)
            raise JudgeFailure(f"HTTP {status}" if status else type(error).__name__) from None
        with self._lock:
            old = self.usage
            self.usage = Usage(
                old.requests + 1,
                old.input_tokens + reply.input_tokens,
                old.output_tokens + reply.output_tokens,
            )
        return _read(reply)


def _schema(choices: list[str]) -> dict[str, Any]:
    properties = {
        "reason": {"type": "string"},
        "about": {"type": "string", "enum": choices},
        "answer": {"type": "string", "enum": ["yes", "no"]},
        "percent": {"type": "integer"},
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _read(reply: Reply) -> Answer:
    # A server that ignores the schema may let the model think aloud, or fence its answer.
    text = reply.text.rpartition("</think>")[2]
    if reply.is_cut_off or "<think>" in text:
        raise JudgeFailure("its reply was cut off")
    form = None
    with suppress(msgspec.DecodeError):
        form = msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1], type=_Form, strict=False)
    word = str(form.answer).strip().lower() if form else ""
    if form is None or word not in ("yes", "no", "true", "false"):
        raise JudgeFailure("its reply is not an answer")
    yes = word in ("yes", "true")
    stated = None if form.percent is None else form.percent / 100
    # A figure counts only on the side of the word. Models also give their confidence in a "no".
    chances = (chance for chance in (*_token_chance(reply), stated) if chance is not None)
    probability = next((chance for chance in chances if (chance >= 0.5) == yes), 0.9 if yes else 0.1)
    return Answer(probability, form.about or "none", form.reason)


def _token_chance(reply: Reply) -> Iterator[float]:
    """The share of "yes" where the answer was written, if the endpoint gave log probabilities."""
    written = "".join(token for token, _ in reply.tokens)
    places = [match.end() for match in re.finditer(r'"answer"\s*:\s*"', written)]
    end = 0
    for token, rivals in reply.tokens if places else ():
        end += len(token)
        if end > places[-1]:
            yes, no = (
                sum(
                    exp(min(logprob, 0))
                    for rival, logprob in rivals.items()
                    if rival.strip(' ":,').lower() == word
                )
                for word in ("yes", "no")
            )
            # Some servers report them before the schema is applied, and neither word need be there.
            if yes + no >= 0.5:
                yield yes / (yes + no)
            return
