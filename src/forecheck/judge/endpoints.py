"""One completion from each provider's SDK."""

import os
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from msgspec import Struct

if TYPE_CHECKING:
    import anthropic
    import openai

_FIRST_PAUSE = 0.1


class Reply(Struct, frozen=True):
    text: str
    is_cut_off: bool
    input_tokens: int = 0
    output_tokens: int = 0
    tokens: list[tuple[str, dict[str, float]]] = []
    """Each token, with the log probabilities of the likeliest ones in its place."""


class Endpoint:
    def __init__(self, url: str, model: str, key: str, retries: int, reply_tokens: int) -> None:
        self._url, self._model, self._key = url, model, key
        self._retries, self._reply_tokens = retries, reply_tokens
        self._style = 0

    def complete(self, instructions: str, material: str, schema: dict[str, Any], deadline: float) -> Reply:
        """Servers differ in the options that they take, so a refused request is sent again with fewer."""
        styles = self._styles(schema)
        style, failures = self._style, 0
        # The SDKs' own retries would each take the whole time again.
        while (seconds := deadline - time.monotonic()) > 0:
            try:
                reply = self._send(instructions, material, styles[style], seconds)
            except Exception as error:
                status = getattr(error, "status_code", None)
                if status in (400, 403, 422) and style < len(styles) - 1:
                    style += 1
                elif (
                    status is None or status in (408, 409, 429) or status >= 500
                ) and failures < self._retries:
                    time.sleep(min(_FIRST_PAUSE * 4**failures, max(deadline - time.monotonic(), 0)))
                    failures += 1
                else:
                    raise
            else:
                self._style = style
                return reply
        raise TimeoutError

    def _left_out(self, host: str, variable: str, omit: object) -> dict[str, Any]:
        """Headers that the SDK takes from the environment are meant for its own provider."""
        lines = os.environ.get(variable, "").splitlines() if urlsplit(self._url).hostname != host else []
        return {name.strip(): omit for name, colon, _ in (line.partition(":") for line in lines) if colon}

    def _styles(self, schema: dict[str, Any]) -> list[dict[str, Any]]:
        """The sets of options to try, the most useful first."""
        raise NotImplementedError

    def _send(self, instructions: str, material: str, options: dict[str, Any], seconds: float) -> Reply:
        raise NotImplementedError


class OpenAIEndpoint(Endpoint):
    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai

        headers = self._left_out("api.openai.com", "OPENAI_CUSTOM_HEADERS", openai.omit)
        headers |= {name: f"Bearer {self._key}" for name in headers if name.lower() == "authorization"}
        client = openai.OpenAI(base_url=self._url, api_key=self._key, max_retries=0, default_headers=headers)
        if client.base_url.host != "api.openai.com":
            client.organization = client.project = None
        return client

    def _styles(self, schema: dict[str, Any]) -> list[dict[str, Any]]:
        # A small model rambles unless its strings are bounded, which not every server can do.
        fields = {
            name: {**field, "maxLength": 200} if field == {"type": "string"} else field
            for name, field in schema["properties"].items()
        }
        bounded, structured = (
            {
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "strict": True, "schema": shape},
                }
            }
            for shape in ({**schema, "properties": fields}, schema)
        )
        plain = {"temperature": 0, "max_tokens": self._reply_tokens}
        return [
            {**bounded, **plain, "logprobs": True, "top_logprobs": 5},
            {**structured, **plain, "logprobs": True, "top_logprobs": 5},
            {**structured, **plain},
            # OpenAI's reasoning models take no temperature, and name the limit differently.
            {**structured, "max_completion_tokens": self._reply_tokens},
            plain,
        ]

    def _send(self, instructions: str, material: str, options: dict[str, Any], seconds: float) -> Reply:
        completion = self._client.chat.completions.create(
            model=self._model,
            messages=[{"role": "system", "content": instructions}, {"role": "user", "content": material}],
            timeout=seconds,
            **options,
        )
        choice, usage = completion.choices[0], completion.usage
        tokens = [
            (token.token, {rival.token: rival.logprob for rival in token.top_logprobs or ()})
            for token in (choice.logprobs and choice.logprobs.content) or ()
        ]
        counts = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
        return Reply(choice.message.content or "", choice.finish_reason == "length", *counts, tokens)


class AnthropicEndpoint(Endpoint):
    @cached_property
    def _client(self) -> "anthropic.Anthropic":
        import anthropic

        # This SDK adds /v1 itself, unlike OpenAI's.
        url = self._url.rstrip("/").removesuffix("/v1")
        headers = self._left_out("api.anthropic.com", "ANTHROPIC_CUSTOM_HEADERS", anthropic.omit)
        return anthropic.Anthropic(base_url=url, api_key=self._key, max_retries=0, default_headers=headers)

    def _styles(self, schema: dict[str, Any]) -> list[dict[str, Any]]:
        return [{"output_config": {"format": {"type": "json_schema", "schema": schema}}}, {}]

    def _send(self, instructions: str, material: str, options: dict[str, Any], seconds: float) -> Reply:
        message = self._client.messages.create(
            model=self._model,
            system=instructions,
            messages=[{"role": "user", "content": material}],
            max_tokens=self._reply_tokens,
            timeout=seconds,
            **options,
        )
        text = "".join(block.text for block in message.content if block.type == "text")
        return Reply(
            text, message.stop_reason == "max_tokens", message.usage.input_tokens, message.usage.output_tokens
        )
