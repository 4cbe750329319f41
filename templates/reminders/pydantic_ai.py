from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart
from pydantic_ai.models.wrapper import WrapperModel

from .core import Sections, _due_reminders, _lift


class WithTrailingReminders(WrapperModel):
    """A model that moves tagged text to the end of each request."""

    async def request(self, messages: Any, model_settings: Any, model_request_parameters: Any) -> Any:
        messages, parameters = _move_to_end(messages, model_request_parameters)
        return await super().request(messages, model_settings, parameters)

    @asynccontextmanager
    async def request_stream(
        self, messages: Any, model_settings: Any, model_request_parameters: Any, run_context: Any = None
    ) -> AsyncIterator[Any]:
        messages, parameters = _move_to_end(messages, model_request_parameters)
        async with super().request_stream(messages, model_settings, parameters, run_context) as stream:
            yield stream


def _move_to_end(messages: list[Any], parameters: Any) -> tuple[list[Any], Any]:
    sections: Sections = {}
    lifted = [_without_tags(message, sections) for message in messages]
    # Each request holds the instructions of its own time, and only the newest ones are sent.
    instructions = _lift(lifted[-1].instructions, sections)
    if getattr(parameters, "instruction_parts", None):
        parts = [replace(part, content=_lift(part.content, {})) for part in parameters.instruction_parts]
        parameters = replace(parameters, instruction_parts=parts)
    reminders = _due_reminders(sections, [])
    added = [UserPromptPart(reminders)] if reminders else []
    lifted[-1] = replace(lifted[-1], instructions=instructions, parts=[*lifted[-1].parts, *added])
    return lifted, parameters


def _without_tags(message: Any, sections: Sections) -> Any:
    if not isinstance(message, ModelRequest):
        return message
    parts = [
        replace(part, content=_lift(part.content, sections)) if isinstance(part, SystemPromptPart) else part
        for part in message.parts
    ]
    return replace(message, parts=parts)
