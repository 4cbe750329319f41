from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import SystemPromptPart, UserPromptPart
from pydantic_ai.models.wrapper import WrapperModel

from .core import _with_pointers


class WithReminders(WrapperModel):
    """A model that moves the reminders to the end of each request."""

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
    found: list[str] = []

    def stable(part: Any, into: list[str]) -> Any:
        return replace(part, content=_with_pointers(part.content, into))

    *earlier, last = [
        replace(each, parts=[stable(p, found) if isinstance(p, SystemPromptPart) else p for p in each.parts])
        for each in messages
    ]
    # Each request holds the instructions of its own time, and only the newest ones are sent.
    instructions = _with_pointers(last.instructions, found)
    if getattr(parameters, "instruction_parts", None):
        parameters = replace(parameters, instruction_parts=[stable(p, []) for p in parameters.instruction_parts])
    added = [UserPromptPart("\n".join(found))] if found else []
    return [*earlier, replace(last, instructions=instructions, parts=[*last.parts, *added])], parameters
