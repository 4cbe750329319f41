"""Wraps the methods of a library, and keeps the hook's own errors from the program."""

from __future__ import annotations

import functools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, ParamSpec, TypeVar

    P = ParamSpec("P")
    R = TypeVar("R")

# As in `inspect`, which takes longer to import than the hook may.
_CO_COROUTINE = 0x80


def guarded(function: Callable[P, R]) -> Callable[P, R | None]:
    """Whatever goes wrong in the hook must not reach the agent."""

    def run(*args: P.args, **kwargs: P.kwargs) -> R | None:
        try:
            return function(*args, **kwargs)
        except Exception:
            return None

    return run


def around(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replaces a method by the decorated function, which gets the original as its first argument."""

    def replace(wrapper: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        def method(*args: Any, **kwargs: Any) -> Any:
            return wrapper(original, *args, **kwargs)

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            return await wrapper(original, *args, **kwargs)

        code = getattr(original, "__code__", None)
        is_coroutine = getattr(code, "co_flags", 0) & _CO_COROUTINE
        setattr(owner, name, functools.wraps(original)(coroutine if is_coroutine else method))

    return replace


def before(owner: Any, name: str) -> Callable[[Callable[..., None]], None]:
    """Shows the decorated function each call of a method before it runs, and changes nothing."""

    def observe(observer: Callable[..., None]) -> None:
        notify = guarded(observer)

        @around(owner, name)
        def _(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            notify(*args, **kwargs)
            return original(*args, **kwargs)

    return observe
