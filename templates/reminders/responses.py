from collections.abc import Callable
from typing import Any

from .chat import _lift_from_system
from .core import Sections, _due_reminders, _field, _lift_options, _with_last_part, _with_text


def with_responses_reminders(history: Any = None, /, **request: Any) -> dict[str, Any]:
    """Moves tagged text to the newest item, and keeps it there in `history` so that later requests repeat it."""
    lifted, reminders = _lift_from_responses(request)
    kept = request.get("input") if history is None else history
    _add_to_input(lifted["input"], reminders)
    if isinstance(kept, list):
        _add_to_input(kept, reminders)
    return lifted


def with_trailing_responses_reminders(**request: Any) -> dict[str, Any]:
    """Moves tagged text to the end of this one request."""
    lifted, reminders = _lift_from_responses(request)
    _add_to_input(lifted["input"], reminders)
    return lifted


def with_trailing_marked_responses_reminders(**request: Any) -> dict[str, Any]:
    """Moves tagged text into a last message of this one request. A breakpoint before it keeps the rest cached."""
    lifted, reminders = _lift_from_responses(request)
    _add_after_breakpoint(lifted["input"], reminders)
    return lifted


def with_server_reminders(**request: Any) -> dict[str, Any]:
    """Moves tagged text to the user's turn. The server keeps all input out of sight, so each turn says it all."""
    lifted, reminders = _lift_from_responses(request)
    reset = "<system-reminder>\nEarlier reminders no longer apply.\n</system-reminder>"
    if _ends_in_user_turn(lifted["input"]):
        _add_to_input(lifted["input"], f"{reset}\n{reminders}".strip())
    return lifted


def _lift_from_responses(request: dict[str, Any]) -> tuple[dict[str, Any], str]:
    sections: Sections = {}
    lifted = _lift_options(request, "instructions", sections)
    given = request.get("input") or []
    items = [{"role": "user", "content": given}] if isinstance(given, str) else given
    lifted["input"] = _lift_from_system(items, sections)
    return lifted, _due_reminders(sections, items, not _ends_in_user_turn(items))


def _ends_in_user_turn(items: list[Any]) -> bool:
    return bool(items) and _field(items[-1], "role") == "user"


def _add_to_input(items: list[Any], reminders: str) -> None:
    """A user message after a tool's output would drop the model's reasoning, so the reminder goes inside."""
    if reminders and not _change_last_item(items, lambda content: _with_text(content, reminders, "input_text")):
        items.append({"role": "user", "content": reminders})


def _add_after_breakpoint(items: list[Any], reminders: str) -> None:
    if reminders:
        mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        _change_last_item(items, lambda content: _with_last_part(content, mark, "input_text"))
        items.append({"role": "user", "content": reminders})


def _change_last_item(items: list[Any], change: Callable[[Any], Any]) -> bool:
    is_output = bool(items) and _field(items[-1], "type") == "function_call_output"
    if not is_output and not _ends_in_user_turn(items):
        return False
    key = "output" if is_output else "content"
    items[-1] = {**items[-1], key: change(items[-1][key])}
    return True
