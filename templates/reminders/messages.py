import re
from typing import Any

from .core import _with_pointers


def with_reminders(**request: Any) -> dict[str, Any]:
    """Moves the reminders to the end of this one request."""
    found: list[str] = []
    stable = _with_pointers(request, found)
    messages, text = stable["messages"], "\n".join(found)
    end = _newest_input(messages)
    last = dict(messages[end])
    if text and isinstance(last["content"], str):
        messages[end] = {**last, "content": f"{last['content']}\n\n{text}"}
    elif text:
        messages.insert(end + 1, {"role": "user", "content": text})
    return stable


def with_claude_reminders(**request: Any) -> dict[str, Any]:
    """Moves the reminders to the end of this one request, behind Claude's cache marker."""
    # While a server tool is running, Claude takes nothing but results.
    *_, before, last = [None, *request["messages"]]
    if "tool_" in str(last) and re.search("server_tool_use|code_execution", f"{before} {last}"):
        return request
    mark = {"cache_control": request.pop("cache_control", None) or {"type": "ephemeral"}}
    return _after_mark(request, mark)


def with_marked_reminders(**request: Any) -> dict[str, Any]:
    """Moves the reminders to the end of this one request, behind a cache breakpoint."""
    return _after_mark(request, {"prompt_cache_breakpoint": {"mode": "explicit"}})


def _after_mark(request: dict[str, Any], mark: dict[str, Any]) -> dict[str, Any]:
    found: list[str] = []
    stable = _with_pointers(request, found)
    end = _newest_input(stable["messages"])
    last = dict(stable["messages"][end])
    blocks = [{"type": "text", "text": last["content"]}] if isinstance(last["content"], str) else last["content"]
    added = [{"role": "user", "content": "\n".join(found)}] if found else []
    stable["messages"][end : end + 1] = [{**last, "content": [*blocks[:-1], {**mark, **blocks[-1]}]}, *added]
    return stable


def _newest_input(messages: list[Any]) -> int:
    return max(index for index, message in enumerate(messages) if dict(message).get("role") != "assistant")
