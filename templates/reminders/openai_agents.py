import inspect
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from agents import RunConfig
from agents.run import CallModelData, ModelInputData

from .core import Sections, _due_reminders, _lift
from .responses import _add_after_breakpoint, _add_to_input, _ends_in_user_turn


def with_run_reminders(**options: Any) -> dict[str, Any]:
    """Moves tagged text into a message after the user's turn, which the session stores. Call it for each run."""
    session = options.get("session")
    stored: list[Any] = []
    before: list[Any] = []

    async def add(items: list[Any], sections: Sections) -> None:
        reminders = "" if stored else _due_reminders(sections, items)
        # The reminder can only follow a turn that the session has saved.
        if reminders and session and _ends_in_user_turn(items) and await session.get_items(limit=1) == items[-1:]:
            before.extend(items)
            stored.append({"role": "user", "content": reminders})
            await session.add_items(list(stored))
        if items[: len(before)] == before:
            items[len(before) : len(before)] = stored
        # What a tool has changed since then ends this one request.
        _add_to_input(items, _due_reminders(sections, items, not _ends_in_user_turn(items)))

    return _with_input_filter(options, add)


def with_trailing_run_reminders(**options: Any) -> dict[str, Any]:
    """Moves tagged text to the end of each request."""

    async def add(items: list[Any], sections: Sections) -> None:
        _add_to_input(items, _due_reminders(sections, items))

    return _with_input_filter(options, add)


def with_trailing_marked_run_reminders(**options: Any) -> dict[str, Any]:
    """Moves tagged text into a last message of each request. A breakpoint before it keeps the rest cached."""

    async def add(items: list[Any], sections: Sections) -> None:
        _add_after_breakpoint(items, _due_reminders(sections, items))

    return _with_input_filter(options, add)


def _with_input_filter(
    options: dict[str, Any], add: Callable[[list[Any], Sections], Awaitable[None]]
) -> dict[str, Any]:
    config = options.get("run_config") or RunConfig()

    async def move(call: CallModelData[Any]) -> ModelInputData:
        own = config.call_model_input_filter(call) if config.call_model_input_filter else call.model_data
        data: Any = await own if inspect.isawaitable(own) else own
        sections: Sections = {}
        lifted = ModelInputData(input=list(data.input), instructions=_lift(data.instructions, sections))
        await add(lifted.input, sections)
        return lifted

    return {**options, "run_config": replace(config, call_model_input_filter=move)}
