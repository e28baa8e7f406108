"""Conversations that a gate has read, kept so that the next check reads only what is new."""

import threading
from collections.abc import Hashable
from typing import Any

from .facts.conversation import Conversation
from .trace import Toolbox
from .trace.values import plain

_MOST_CONVERSATIONS = 256
_MOST_CHARACTERS = 32_000_000


class Recent:
    """A cache, never a memory: a conversation is reused only if its messages are all unchanged."""

    def __init__(self) -> None:
        self._conversations: dict[Hashable, Conversation] = {}
        self._size = 0
        self._lock = threading.Lock()

    def take(self, key: Hashable, messages: list[Any], tools: Toolbox) -> Conversation | None:
        """The conversation that `messages` continues. It is the caller's alone until it is put back."""
        with self._lock:
            conversation = self._remove(key)
        if conversation is None or conversation.fault or conversation.tools != tools:
            return None
        known = conversation.messages
        if len(known) > len(messages):
            return None
        try:
            # SDK objects never equal their plain copies, so they take the slower way.
            same = known == messages[: len(known)] or all(
                old == new or old == plain(new) for old, new in zip(known, messages, strict=False)
            )
        except Exception:
            return None
        return conversation if same else None

    def put(self, key: Hashable, conversation: Conversation) -> None:
        with self._lock:
            self._remove(key)
            self._conversations[key] = conversation
            self._size += conversation.size
            while len(self._conversations) > _MOST_CONVERSATIONS or self._size > _MOST_CHARACTERS:
                self._remove(next(iter(self._conversations)))

    def _remove(self, key: Hashable) -> Conversation | None:
        conversation = self._conversations.pop(key, None)
        self._size -= conversation.size if conversation else 0
        return conversation
