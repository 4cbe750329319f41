from typing import Any

from .core import Sections, _due_reminders, _field, _lift_options, _newest_index, _with_last_part, _with_text


def with_anthropic_reminders(history: Any = None, /, **request: Any) -> dict[str, Any]:
    """Moves tagged text to the newest message, and keeps it there in `history` so that later requests repeat it."""
    sections: Sections = {}
    lifted = _lift_options(request, "system", sections)
    messages = list(request["messages"])
    index = _newest_index(messages)
    reminders = _due_reminders(sections, messages, index >= 0 and _last_result(messages[index]) is not None)
    _add_to_blocks(messages, reminders)
    _add_to_blocks(request["messages"] if history is None else history, reminders)
    return {**lifted, "messages": messages}


def _add_to_blocks(messages: list[Any], reminders: str) -> None:
    """Text after a tool result would end the model's turn, so it goes inside."""
    index = _newest_index(messages)
    if index < 0 or not reminders:
        return
    message = messages[index]
    result = _last_result(message)
    if result:
        content = _with_last_part(message["content"], {"content": _with_text(result.get("content") or [], reminders)})
    else:
        content = _with_text(message["content"], reminders)
    messages[index] = {**message, "content": content}


def _last_result(message: dict[str, Any]) -> Any:
    last = message["content"][-1] if message["content"] else None
    return last if _field(last, "type") == "tool_result" else None


def with_trailing_anthropic_reminders(**request: Any) -> dict[str, Any]:
    """Moves tagged text to the end of this one request, behind the cache breakpoint."""
    sections: Sections = {}
    lifted = _lift_options(request, "system", sections)
    messages = list(request["messages"])
    reminders = _due_reminders(sections, messages)
    index = _newest_index(messages)
    if index < 0 or not reminders:
        return lifted
    # A breakpoint on the whole request would land on the reminder, which the next request lacks.
    if lifted.get("extra_body"):
        lifted["extra_body"] = dict(lifted["extra_body"])
    marker = lifted.pop("cache_control", None) or (lifted.get("extra_body") or {}).pop("cache_control", None)
    blocks = _with_last_part(messages[index]["content"], {"cache_control": marker} if marker else {})
    messages[index] = {**messages[index], "content": [*blocks, {"type": "text", "text": reminders}]}
    return {**lifted, "messages": messages}
