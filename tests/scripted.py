"""A model server on this machine that answers from a script, in OpenAI's and Anthropic's protocols."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_ids = count(1)


class Server(ThreadingHTTPServer):
    """A reply is text, a list of (tool, arguments), an HTTP status, a body, or a function that gives one."""

    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.headers = list(replies), [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def hang(self, request):
        self.closing.wait()
        return 500


def ruling(answer, percent, about="none", reason="Because."):
    return json.dumps({"reason": reason, "about": about, "answer": answer, "percent": percent})


def completion(reply, logprobs=None):
    message = {"role": "assistant", "content": reply}
    if isinstance(reply, list):
        functions = ({"name": name, "arguments": json.dumps(arguments)} for name, arguments in reply)
        calls = [{"id": f"s{next(_ids)}", "type": "function", "function": function} for function in functions]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
    choice = {"index": 0, "message": message, "finish_reason": "stop", "logprobs": logprobs}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def _message(reply):
    blocks = [{"type": "text", "text": reply}]
    if isinstance(reply, list):
        blocks = [{"type": "thinking", "thinking": "Let me see.", "signature": "signed"}]
        blocks += [
            {"type": "tool_use", "id": f"s{next(_ids)}", "name": name, "input": arguments}
            for name, arguments in reply
        ]
    usage = {"input_tokens": 100, "output_tokens": 10}
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": blocks,
        "usage": usage,
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        status, reply = (reply, {"error": {"message": "no"}}) if isinstance(reply, int) else (200, reply)
        shape = {"/v1/messages": _message, "/v1/chat/completions": completion}[self.path]
        body = json.dumps(reply if isinstance(reply, dict) else shape(reply)).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
