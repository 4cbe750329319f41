from typing import Any

from .core import _with_pointers


def with_gemini_reminders(contents: Any, **settings: Any) -> dict[str, Any]:
    """Moves the reminders to the end of this one request."""
    found: list[str] = []
    stable = _settings_with_pointers(settings, found)
    turns = contents if isinstance(contents, list) else [contents]
    return {**stable, "contents": _ending_with(turns, "\n".join(found)) if found else contents}


def with_interaction_reminders(input: Any, **settings: Any) -> dict[str, Any]:
    """Moves the reminders to the end of this interaction's input."""
    found: list[str] = []
    stable = _with_pointers(settings, found)
    text = "\n".join(found)
    if not text or isinstance(input, str):
        return {**stable, "input": f"{input}\n\n{text}" if text else input}
    steps = list(input) if isinstance(input, list) else [input]
    last, part = dict(steps[-1]), {"type": "text", "text": text}
    if isinstance(last.get("result"), str):
        steps[-1] = {**last, "result": f"{last['result']}\n\n{text}"}
    else:
        is_step = last["type"].endswith(("_input", "_result"))
        steps.append({"type": "user_input", "content": [part]} if is_step else part)
    return {**stable, "input": steps}


def _settings_with_pointers(value: Any, found: list[str]) -> Any:
    """The same for the SDK's own objects."""
    if isinstance(value, list):
        return [_settings_with_pointers(item, found) for item in value]
    if isinstance(value, dict):
        return {key: _settings_with_pointers(item, found) for key, item in value.items()}
    if hasattr(value, "model_copy") and not isinstance(value, type):
        return value.model_copy(update={key: _settings_with_pointers(item, found) for key, item in value if item})
    return _with_pointers(value, found) if type(value) is str else value


def _ending_with(turns: list[Any], text: str) -> list[Any]:
    """Gemini takes no text beside a function's response, so there the reminder goes inside."""
    last = turns[-1].model_dump(exclude_none=True) if hasattr(turns[-1], "model_dump") else turns[-1]
    if not isinstance(last, dict) or "parts" not in last:
        return [*turns, text]
    *parts, end = last["parts"]
    key = next((key for key in ("function_response", "functionResponse") if key in end), None)
    inside = key and {key: {**end[key], "response": {**end[key].get("response", {}), "reminder": text}}}
    ended = {**last, "parts": [*parts, inside] if inside else [*parts, end, {"text": text}]}
    return [*turns[:-1], type(turns[-1])(**ended)]
