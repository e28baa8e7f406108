"""How the loop speaks to OpenAI's Chat Completions and to Anthropic's Messages."""

from collections.abc import Callable
from typing import Any, Protocol

from ..errors import ForecheckError

Message = dict[str, Any]
Result = tuple[str, str, bool]
"""A call's id, the text that answers it, and whether the call failed or did not run."""


class Dialect(Protocol):
    create: Callable[..., Any]

    def message_in(self, response: Any) -> Message: ...

    def results(self, results: list[Result]) -> list[Message]: ...


class OpenAIDialect:
    def __init__(self, client: Any) -> None:
        self.create: Callable[..., Any] = client.chat.completions.create

    def message_in(self, response: Any) -> Message:
        message: Message = response.choices[0].message.model_dump(exclude_none=True)
        # The API refuses an empty list of calls, and takes no annotations back.
        return {"content": None} | {
            key: value for key, value in message.items() if value != [] and key != "annotations"
        }

    def results(self, results: list[Result]) -> list[Message]:
        return [{"role": "tool", "tool_call_id": call_id, "content": text} for call_id, text, _ in results]


class AnthropicDialect:
    def __init__(self, client: Any) -> None:
        self.create: Callable[..., Any] = client.messages.create

    def message_in(self, response: Any) -> Message:
        return {
            "role": "assistant",
            "content": [block.model_dump(exclude_none=True) for block in response.content],
        }

    def results(self, results: list[Result]) -> list[Message]:
        blocks = [
            {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}
            for call_id, text, failed in results
        ]
        return [{"role": "user", "content": blocks}]


def dialect_of(client: Any) -> Dialect:
    if hasattr(client, "chat"):
        return OpenAIDialect(client)
    if hasattr(client, "messages"):
        return AnthropicDialect(client)
    raise ForecheckError(f"the client must be OpenAI's or Anthropic's, not {type(client).__name__}")
