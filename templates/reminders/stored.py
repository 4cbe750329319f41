import re
from typing import Any

from .core import _is_due, _with_pointers


def keep_reminders(prompt: Any, history: Any = None) -> Any:
    """Adds the reminders that have changed to the newest message, in place. Returns the prompt without them."""
    found: list[str] = []
    stable = _with_pointers(prompt, found)
    messages = [each for each in history or prompt if dict(each).get("role") not in ("system", "developer")]
    last = messages[-1] if messages and isinstance(messages[-1], dict) else {}
    is_tool_step = last.get("role") != "user" or "'tool_result'" in str(last)
    text = "\n".join(each for each in found if _is_due(each, messages, is_tool_step))
    # A paused turn, and one whose server tool is still running, take no text.
    if not text or (is_tool_step and re.search("server_tool_use|code_execution", str(messages[-2:]))):
        return stable
    key = "output" if "output" in last else "content"
    if isinstance(last.get(key), str) and last.get("role") != "assistant":
        last[key] += f"\n\n{text}"
    elif last.get("role") == "user":
        last[key] = [*last[key], {"type": "input_text" if "'input_" in str(last) else "text", "text": text}]
    else:
        return prompt
    return stable
