"""Written by Cacheblame. Providers cache a prompt by its start, so a value that changes is sent
with the newest message, and the system prompt only points to it."""

import json
import re
from typing import Any

REMINDER = re.compile(r'<system-reminder name="([\w-]+)">(?:(?!</?system-reminder).)*</system-reminder>', re.S)


def reminder(name: str, value: object) -> str:
    """Marks a value of the prompt that changes."""
    text = re.sub(r"<(?=/?system-reminder)", "&lt;", str(value))
    return f'<system-reminder name="{name}">{text}</system-reminder>'


def _with_pointers(prompt: Any, found: list[str]) -> Any:
    """A copy of a prompt with a pointer in place of each reminder. The conversation's messages stay."""
    if isinstance(prompt, str):
        found.extend(match[0] for match in REMINDER.finditer(prompt))
        return REMINDER.sub(r"(see the latest \1 reminder)", prompt)
    if isinstance(prompt, (list, tuple)):
        return [_with_pointers(item, found) for item in prompt]
    if not isinstance(prompt, dict) or "call_id" in prompt or prompt.get("role") in ("user", "assistant", "tool"):
        return prompt
    return {key: _with_pointers(item, found) for key, item in prompt.items()}


def _is_due(text: str, messages: Any, is_tool_step: bool) -> bool:
    """Whether a reminder is news after some messages. A clock is renewed only when the user speaks."""
    sent, own = json.dumps(messages, default=str), json.dumps(text)[1:-1]
    latest = sent.rfind(own[: own.index(">")])
    return latest < 0 or not (sent.startswith(own, latest) or (is_tool_step and re.match(r'\S+ name="time\b', text)))
