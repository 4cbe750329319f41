from collections.abc import Callable
from typing import Any, TypeVar

from .core import Sections, _due_reminders, _field, _lift_options

Chat = TypeVar("Chat")


def with_gemini_reminders(history: Any = None, /, **request: Any) -> dict[str, Any]:
    """Moves tagged text to the newest turn, and keeps it there in `history` so that later requests repeat it."""
    lifted, reminders = _lift_from_gemini(request)
    kept = request["contents"] if history is None else history
    if isinstance(kept, list):
        _add_to_contents(kept, reminders)
    return lifted


def with_trailing_gemini_reminders(**request: Any) -> dict[str, Any]:
    """Moves tagged text to the end of this one request."""
    return _lift_from_gemini(request)[0]


def _lift_from_gemini(request: dict[str, Any]) -> tuple[dict[str, Any], str]:
    sections: Sections = {}
    # The SDK takes the settings in `config`, and a plain HTTP request beside the contents.
    config = request.get("config")
    lifted = {**request, "config": _lift_settings(config, sections)} if config else _lift_settings(request, sections)
    contents = list(request["contents"]) if isinstance(request["contents"], list) else [request["contents"]]
    reminders = _due_reminders(sections, _plain(contents), _ends_in_result(contents))
    _add_to_contents(contents, reminders)
    return {**lifted, "contents": contents}, reminders


def with_gemini_chat_reminders(chat: Chat) -> Chat:
    """Makes a chat move tagged text to each turn that it sends. The chat keeps it in its history."""
    target: Any = chat

    def lifting(send: Callable[..., Any]) -> Callable[..., Any]:
        def send_lifted(message: Any, config: Any = None) -> Any:
            sections: Sections = {}
            # The SDK does not offer the settings that a chat was created with.
            config = _lift_settings(config or target._config or {}, sections)
            parts = message if isinstance(message, list) else [message]
            reminders = _due_reminders(sections, _plain(target.get_history(curated=True)))
            # Gemini refuses text beside a function's response, so news waits for the user's next turn.
            is_added = reminders and not _ends_in_result([{"parts": parts}])
            return send([*parts, reminders] if is_added else message, config)

        return send_lifted

    target.send_message = lifting(target.send_message)
    target.send_message_stream = lifting(target.send_message_stream)
    return chat


def _lift_settings(settings: Any, sections: Sections) -> Any:
    given = dict(settings)
    key = "systemInstruction" if "systemInstruction" in given else "system_instruction"
    plain = {name: _plain(given[name]) for name in (key, "tools") if given.get(name)}
    changed = {name: value for name, value in _lift_options(plain, key, sections).items() if value != plain[name]}
    if isinstance(settings, dict):
        return {**settings, **changed}
    checked = type(settings)(**changed)
    return settings.model_copy(update={name: getattr(checked, name) for name in changed})


def _add_to_contents(contents: list[Any], text: str) -> None:
    """Gemini refuses text beside a function's response, so there the reminder is a turn of its own."""
    if not contents or not text:
        return
    last = contents[-1]
    parts = _field(_plain(last), "parts")
    if parts is None:
        contents.append(text)
    elif _ends_in_result(contents):
        contents.append(_user_turn(last, [{"text": text}]))
    else:
        contents[-1] = _user_turn(last, [*parts, {"text": text}])


def _user_turn(like: Any, parts: list[Any]) -> Any:
    """A dict or an object of the SDK, whichever the other turns are."""
    if isinstance(like, dict):
        return {**like, "role": "user", "parts": parts}
    turn = type(like)(parts=parts)
    return turn.model_copy(update={"role": "user"})


def _ends_in_result(contents: list[Any]) -> bool:
    parts = _field(_plain(contents[-1]), "parts") if contents else None
    return any(_field(part, "function_response") or _field(part, "functionResponse") for part in parts or [])


def _plain(value: Any) -> Any:
    """The SDK's objects as dicts."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else value
