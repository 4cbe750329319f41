from typing import Any

from .core import _with_pointers


def with_input_reminders(**request: Any) -> dict[str, Any]:
    """Moves the reminders to the end of this request's input."""
    stable, text = _split_input(request)
    last = dict(stable["input"][-1])
    # A user message would drop the model's reasoning, so the text joins a result, unless that has a schema.
    is_prose = last.get("type") == "function_call_output" and "'output_schema'" not in str(stable.get("tools"))
    key = "output" if is_prose else "content"
    if text and isinstance(last.get(key), str):
        stable["input"][-1] = {**last, key: f"{last[key]}\n\n{text}"}
    elif text:
        stable["input"].append({"role": "user", "content": text})
    return stable


def with_marked_input_reminders(**request: Any) -> dict[str, Any]:
    """Moves the reminders to the end of this one request, behind a cache breakpoint."""
    stable, text = _split_input(request)
    last = dict(stable["input"][-1])
    key = "output" if last.get("type") == "function_call_output" else "content"
    if not text or not last.get(key):
        return request
    parts = [{"type": "input_text", "text": last[key]}] if isinstance(last[key], str) else last[key]
    marked = {**parts[-1], "prompt_cache_breakpoint": {"mode": "explicit"}}
    stable["input"][-1:] = [{**last, key: [*parts[:-1], marked]}, {"role": "user", "content": text}]
    return stable


def _split_input(request: dict[str, Any]) -> tuple[dict[str, Any], str]:
    found: list[str] = []
    items = [{"role": "user", "content": request["input"]}] if isinstance(request["input"], str) else request["input"]
    return _with_pointers({**request, "input": items}, found), "\n".join(found)
