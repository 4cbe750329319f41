from typing import Any

from .gemini import _ending_with, _settings_with_pointers


def move_reminders(callback_context: Any, llm_request: Any) -> None:
    """Moves the reminders to the end of this one request."""
    found: list[str] = []
    llm_request.config = _settings_with_pointers(llm_request.config, found)
    if found:
        llm_request.contents = _ending_with(llm_request.contents, "\n".join(found))
