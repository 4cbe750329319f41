from collections.abc import Callable
from copy import copy
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import SystemMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableLambda

from .core import _is_due, _with_pointers


def keep_message_reminders(prompt: Any) -> list[Any]:
    """Adds the reminders that have changed to the newest message, in place, and takes them out of the prompt."""
    messages, found = _split_messages(prompt)
    sent = [message.content for message in messages]
    _add_text(messages[-1], "\n".join(each for each in found if _is_due(each, sent, messages[-1].type != "human")))
    return messages


def with_message_reminders(prompt: Any) -> list[Any]:
    """Moves the reminders to the end of this one request."""
    messages, found = _split_messages(prompt)
    messages[-1] = copy(messages[-1])
    _add_text(messages[-1], "\n".join(found))
    return messages


class ReminderMiddleware(AgentMiddleware):
    """Does that for each model call of an agent. List it last, so that it sees the finished prompt."""

    def __init__(self, move: Callable[[Any], list[Any]]) -> None:
        self.move = move

    def wrap_model_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        if not request.system_message:
            return handler(request)
        system, *messages = self.move([request.system_message, *request.messages])
        return handler(request.override(system_message=system, messages=messages))

    async def awrap_model_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        return await self.wrap_model_call(request, handler)


def reminder_prompt(prompt: Any, move: Callable[[Any], list[Any]]) -> Runnable[Any, list[Any]]:
    """Does that for the `prompt` of `create_react_agent`."""
    if isinstance(prompt, (str, SystemMessage)):
        system = SystemMessage(prompt) if isinstance(prompt, str) else prompt
        return RunnableLambda(lambda state: move([system, *dict(state)["messages"]]))
    return (prompt if isinstance(prompt, Runnable) else RunnableLambda(prompt)) | move


def _split_messages(prompt: Any) -> tuple[list[Any], list[str]]:
    found: list[str] = []
    messages = convert_to_messages(prompt)
    return [SystemMessage(_with_pointers(m.content, found)) if m.type == "system" else m for m in messages], found


def _add_text(message: Any, text: str) -> None:
    """Of a tool's results only plain text takes more. A screenshot is a string too."""
    if text and isinstance(message.content, str) and not message.content.startswith("data:"):
        message.content += f"\n\n{text}"
    elif text and message.type == "human":
        message.content = [*message.content, {"type": "text", "text": text}]
