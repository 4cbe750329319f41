from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agents import RunConfig

from .responses import with_input_reminders, with_marked_input_reminders


def with_run_reminders(**options: Any) -> dict[str, Any]:
    """Moves the reminders to the end of each request of a run."""
    return _with_filter(options, with_input_reminders)


def with_marked_run_reminders(**options: Any) -> dict[str, Any]:
    """Moves the reminders to the end of each request of a run, behind a cache breakpoint."""
    return _with_filter(options, with_marked_input_reminders)


def _with_filter(options: dict[str, Any], move: Callable[..., dict[str, Any]]) -> dict[str, Any]:
    def moved(call: Any) -> Any:
        return replace(call.model_data, **move(instructions=call.model_data.instructions, input=call.model_data.input))

    return {**options, "run_config": replace(options.get("run_config") or RunConfig(), call_model_input_filter=moved)}
