from collections.abc import Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import BaseMessage, SystemMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableLambda

from .core import Sections, _due_reminders, _lift

MoveReminders = Callable[[Any], list[BaseMessage]]


def with_message_reminders(prompt: Any) -> list[BaseMessage]:
    """Moves tagged text to the newest message, whose metadata keeps it so that later requests repeat it."""
    messages, sections = _lift_from_messages(prompt)
    newest = _newest_input(messages)
    if newest:
        reminders = _due_reminders(sections, [_kept_on(message) for message in messages], newest.type == "tool")
        if reminders:
            newest.response_metadata["reminders"] = f"{_kept_on(newest)}\n{reminders}".strip()
    return [_with_added(message, _kept_on(message)) for message in messages]


def with_trailing_message_reminders(prompt: Any) -> list[BaseMessage]:
    """Moves tagged text to the end of this one request."""
    messages, sections = _lift_from_messages(prompt)
    newest = _newest_input(messages)
    return [_with_added(each, _due_reminders(sections, [])) if each is newest else each for each in messages]


def reminder_middleware(move: MoveReminders) -> AgentMiddleware:
    """Does the same for each model call of an agent. List it last, so that it sees the finished prompt."""
    return _Reminders(move)


class _Reminders(AgentMiddleware):
    def __init__(self, move: MoveReminders) -> None:
        self.move = move

    def wrap_model_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        return handler(self._moved(request))

    async def awrap_model_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        return await handler(self._moved(request))

    def _moved(self, request: Any) -> Any:
        if not request.system_message:
            return request
        system, *messages = self.move([request.system_message, *request.messages])
        return request.override(system_message=system, messages=messages)


def reminder_prompt(prompt: Any, move: MoveReminders) -> Runnable[Any, list[BaseMessage]]:
    """Does the same for the `prompt` of `create_react_agent`."""
    if isinstance(prompt, (str, BaseMessage)):
        system = SystemMessage(prompt) if isinstance(prompt, str) else prompt
        return RunnableLambda(lambda state: move([system, *dict(state)["messages"]]))
    return (prompt if isinstance(prompt, Runnable) else RunnableLambda(prompt)) | move


def _lift_from_messages(prompt: Any) -> tuple[list[BaseMessage], Sections]:
    sections: Sections = {}
    messages = prompt.to_messages() if isinstance(prompt, PromptValue) else convert_to_messages(prompt)
    lifted = [
        message.model_copy(update={"content": _lift(message.content, sections)})
        if message.type == "system"
        else message
        for message in messages
    ]
    return lifted, sections


def _newest_input(messages: list[BaseMessage]) -> Any:
    return next((message for message in reversed(messages) if message.type in ("human", "tool")), None)


def _kept_on(message: BaseMessage) -> str:
    return str(message.response_metadata.get("reminders", ""))


def _with_added(message: BaseMessage, reminders: str) -> BaseMessage:
    content = message.content
    # A part of its own stays behind a cache breakpoint on the last one.
    added = f"{content}\n\n{reminders}" if isinstance(content, str) else [*content, {"type": "text", "text": reminders}]
    return message.model_copy(update={"content": added}) if reminders else message
