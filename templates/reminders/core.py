# Providers cache a prompt by its start, so text that changes must not be in the system prompt.
# Such text is tagged where it is written, and this file moves it into a reminder on the newest message.

import re
from typing import Any

# Only tags with this key are lifted, so a document or a user's text cannot pass for one.
REMINDER_KEY = "k3f9"

_TAGGED = re.compile(
    rf"<system-reminder {REMINDER_KEY} ([\w-]+)>(.*?)</system-reminder {REMINDER_KEY}(?: trim>\s*|>)", re.DOTALL
)
_VALUE = re.compile(rf"<value {REMINDER_KEY}>(.*?)</value {REMINDER_KEY}>", re.DOTALL)
_SENT = re.compile(r"<system-reminder>\n\[([\w-]+)\]\n(.*?)\n</system-reminder>", re.DOTALL)
_ALL_LIFTED = "See the latest reminders."
_GONE = "This no longer applies."

# The lifted text, by topic.
Sections = dict[str, str]


def _lift(prompt: Any, sections: Sections) -> Any:
    """A copy of some text, blocks or messages without the tagged text, which goes into `sections`."""
    if isinstance(prompt, str):
        return _lift_text(prompt, sections)
    if isinstance(prompt, (list, tuple)):
        items = [_lift(item, sections) for item in prompt]
        return items[:1] + [item for item in items[1:] if not _is_spent(item)]
    if isinstance(prompt, dict):
        return {key: _lift(item, sections) for key, item in prompt.items()}
    return prompt


def _lift_text(text: str, sections: Sections) -> str:
    def take(match: re.Match[str]) -> str:
        topic, span = match.groups()
        section = re.sub(r"<(?=/?system-reminder)", "&lt;", _VALUE.sub(r"\1", span)).strip()
        if section:
            sections[topic] = f"{sections.get(topic, '')}\n{section}".strip()
        # A sentence with a <value> in it stays, and points to the reminder for that value.
        pointing = _VALUE.sub(f"(see the latest [{topic}] reminder)", span)
        return "" if pointing == span else pointing

    return _TAGGED.sub(take, text).rstrip() or (text.strip() and _ALL_LIFTED)


def _is_spent(block: Any) -> bool:
    """A block with no text left can go, unless it holds something more, such as a cache breakpoint."""
    values = list(block.values()) if isinstance(block, dict) else [block]
    return _ALL_LIFTED in values and len(values) <= 2


def _lift_options(request: dict[str, Any], system_key: str, sections: Sections) -> dict[str, Any]:
    """A copy of a request without the tagged text of its system prompt and tool descriptions."""
    lifted = dict(request)
    if system_key in request:
        lifted[system_key] = _lift(request[system_key], sections)
    if REMINDER_KEY in _text_of(request.get("tools")):
        lifted["tools"] = [
            _lift(tool, sections) if REMINDER_KEY in _text_of(tool) else tool for tool in request["tools"]
        ]
    return lifted


def _due_reminders(sections: Sections, messages: Any, is_tool_step: bool = False) -> str:
    """A reminder for each section that is new, has changed or has gone since the last one in the messages.

    A clock is only renewed when the user speaks.
    """
    sent = dict(_SENT.findall(_text_of(messages)))
    current = {**dict.fromkeys(sent, _GONE), **sections}
    return "\n".join(
        f"<system-reminder>\n[{topic}]\n{text}\n</system-reminder>"
        for topic, text in current.items()
        if text != sent.get(topic) and not (is_tool_step and topic.endswith("time") and topic in sent)
    )


def _with_text(content: Any, text: str, kind: str = "text") -> Any:
    """Content with more text at its end, which reads the same whether the content is a string or a list of parts."""
    if isinstance(content, str):
        return f"{content}\n\n{text}"
    if not content or _field(content[-1], "type") != kind:
        return [*content, {"type": kind, "text": text}]
    return _with_last_part(content, {"text": f"{content[-1]['text']}\n\n{text}"})


def _with_last_part(content: Any, fields: dict[str, Any], kind: str = "text") -> list[Any]:
    """Content as a list of parts, with more fields on the last one."""
    *earlier, last = [{"type": kind, "text": content}] if isinstance(content, str) else content
    return [*earlier, {**dict(last), **fields}]


def _newest_index(messages: list[Any]) -> int:
    """Where the newest user turn or tool result is, or -1. The start of a reply may follow it."""
    return max((i for i, message in enumerate(messages) if _field(message, "role") in ("user", "tool")), default=-1)


def _field(item: Any, key: str) -> Any:
    return item.get(key) if isinstance(item, dict) else None


def _text_of(value: Any) -> str:
    if isinstance(value, dict):
        return _text_of(list(value.values()))
    if isinstance(value, (list, tuple)):
        return "\n".join(_text_of(item) for item in value)
    return value if isinstance(value, str) else ""
