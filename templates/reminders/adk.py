from typing import Any

from .core import Sections, _due_reminders
from .gemini import _add_to_contents, _ends_in_result, _lift_settings, _plain


def store_agent_reminders(callback_context: Any, llm_request: Any) -> None:
    """Moves tagged text to the newest turn. The session's state keeps each reminder by the position of its turn."""
    sections: Sections = {}
    llm_request.config = _lift_settings(llm_request.config, sections)
    key = f"{callback_context.agent_name}_reminders"
    kept = callback_context.state.get(key) or {}
    newest = len(llm_request.contents) - 1
    contents: list[Any] = []
    for position, turn in enumerate(llm_request.contents):
        contents.append(turn)
        if position < newest and turn.role == "user":
            _add_to_contents(contents, kept.get(str(position), ""))
    reminders = _due_reminders(sections, _plain(contents), _ends_in_result(contents))
    if reminders != kept.get(str(newest), ""):
        callback_context.state[key] = {**kept, str(newest): reminders}
    _add_to_contents(contents, reminders)
    llm_request.contents = contents


def trail_agent_reminders(callback_context: Any, llm_request: Any) -> None:
    """Moves tagged text to the end of this one request."""
    sections: Sections = {}
    llm_request.config = _lift_settings(llm_request.config, sections)
    _add_to_contents(llm_request.contents, _due_reminders(sections, _plain(llm_request.contents)))
