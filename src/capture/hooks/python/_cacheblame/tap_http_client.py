"""Copies the calls of http.client, which carries those of urllib3, requests, boto3 and urllib."""

from __future__ import annotations

from .copies import Copy, start_copy
from .http1 import END_OF_HEAD, join_codings, parse_head
from .patching import around, before, guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any


def patch(module: ModuleType) -> None:
    @before(module.HTTPConnection, "putrequest")
    def _begin(connection: Any, /, *_args: Any, **_kwargs: Any) -> None:
        _end(connection)
        connection._cacheblame_awaits_head = True

    @around(module.HTTPConnection, "send")
    def _send(send: Callable[..., Any], connection: Any, data: Any) -> Any:
        if not vars(connection).pop("_cacheblame_awaits_head", False):
            _copy_body(connection, data)
            return send(connection, data)
        # The head is copied afterwards: its write may connect, and send a proxy a request of its own on the way.
        result = send(connection, data)
        _copy_head(connection, data)
        return result

    @around(module.HTTPConnection, "getresponse")
    def _getresponse(getresponse: Callable[..., Any], connection: Any, /, *args: Any, **kwargs: Any) -> Any:
        copy: Copy | None = vars(connection).pop("_cacheblame_copy", None)
        try:
            response = getresponse(connection, *args, **kwargs)
        except BaseException:
            if copy:
                copy.end()
            raise
        if copy:
            _copy_response(response, copy)
        return response

    before(module.HTTPConnection, "close")(_end)


def _end(connection: Any) -> None:
    copy = vars(connection).pop("_cacheblame_copy", None)
    if copy:
        copy.end()


@guarded
def _copy_head(connection: Any, data: bytes) -> None:
    if not data.startswith(b"POST "):
        return
    # botocore sends the body with the head.
    head, _, body = data.partition(END_OF_HEAD)
    request_line, header_list = parse_head(head)
    headers = dict(header_list)
    url = request_line.split()[1]
    if url.startswith("/"):
        scheme = "https" if hasattr(connection.sock, "cipher") else "http"
        url = f"{scheme}://{headers.get('host')}{url}"
    headers["content-encoding"] = join_codings(headers.get("content-encoding"), headers.get("transfer-encoding"))
    connection._cacheblame_copy = start_copy("POST", url, headers.items())
    _copy_body(connection, body)


def _copy_body(connection: Any, data: bytes) -> None:
    copy = vars(connection).get("_cacheblame_copy")
    if copy:
        copy.sent(data)


@guarded
def _copy_response(response: Any, copy: Copy) -> None:
    encoding = join_codings(response.getheader("content-encoding"), "chunked" if response.chunked else None)
    copy.answered(response.status, encoding)
    response.fp = _Tee(response.fp, copy)


class _Tee:
    """A response's file. Every way to read a response comes down to these methods."""

    def __init__(self, file: Any, copy: Copy) -> None:
        self._file = file
        self._copy = copy

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, *args: Any) -> bytes:
        return self._copied(self._file.read(*args))

    def read1(self, *args: Any) -> bytes:
        return self._copied(self._file.read1(*args))

    def readline(self, *args: Any) -> bytes:
        return self._copied(self._file.readline(*args))

    def readinto(self, buffer: Any) -> int:
        count: int = self._file.readinto(buffer)
        self._copy.received(bytes(memoryview(buffer).cast("B")[:count]))
        return count

    def close(self) -> None:
        self._copy.end()
        self._file.close()

    def _copied(self, data: bytes) -> bytes:
        self._copy.received(data)
        return data
