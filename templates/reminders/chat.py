from itertools import takewhile
from typing import Any

from .core import Sections, _due_reminders, _field, _lift, _lift_options, _newest_index, _with_last_part, _with_text


def with_chat_reminders(history: Any = None, /, **request: Any) -> dict[str, Any]:
    """Moves tagged text to the newest message, and keeps it there in `history` so that later requests repeat it."""
    lifted, reminders = _lift_from_chat(request)
    _add_to_chat(lifted["messages"], reminders)
    _add_to_chat(request["messages"] if history is None else history, reminders)
    return lifted


def with_trailing_chat_reminders(**request: Any) -> dict[str, Any]:
    """Moves tagged text to the end of this one request."""
    lifted, reminders = _lift_from_chat(request)
    _add_to_chat(lifted["messages"], reminders)
    return lifted


def with_trailing_claude_chat_reminders(**request: Any) -> dict[str, Any]:
    """Moves tagged text into a last message of this one request, behind Claude's cache breakpoints."""
    lifted, reminders = _lift_from_chat(request)
    if reminders:
        lifted["messages"].insert(_newest_index(lifted["messages"]) + 1, {"role": "user", "content": reminders})
    return lifted


def with_trailing_marked_chat_reminders(**request: Any) -> dict[str, Any]:
    """Moves tagged text into a last message of this one request. A breakpoint before it keeps the rest cached."""
    lifted, reminders = _lift_from_chat(request)
    messages = lifted["messages"]
    index = _newest_index(messages)
    if index >= 0 and reminders:
        content = _with_last_part(messages[index]["content"], {"prompt_cache_breakpoint": {"mode": "explicit"}})
        messages[index : index + 1] = [{**messages[index], "content": content}, {"role": "user", "content": reminders}]
    return lifted


def _lift_from_chat(request: dict[str, Any]) -> tuple[dict[str, Any], str]:
    sections: Sections = {}
    lifted = _lift_options(request, "system", sections)
    messages = lifted["messages"] = _lift_from_system(request["messages"], sections)
    is_tool_step = _field(messages[_newest_index(messages)], "role") == "tool"
    return lifted, _due_reminders(sections, messages, is_tool_step)


def _lift_from_system(messages: list[Any], sections: Sections) -> list[Any]:
    """Only the system messages at the start are read, never what users and tools have written."""
    system = list(takewhile(lambda message: _field(message, "role") in ("system", "developer"), messages))
    rest = list(messages)[len(system) :]
    return [*_lift(system, sections), *rest] if rest else system


def _add_to_chat(messages: list[Any], reminders: str) -> None:
    index = _newest_index(messages)
    if index >= 0 and reminders:
        messages[index] = {**messages[index], "content": _with_text(messages[index]["content"], reminders)}
