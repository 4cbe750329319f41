"""Reports the requests of http.server, on which wsgiref and the development servers of Flask and Django are built."""

from __future__ import annotations

from .http1 import END_OF_HEAD, join_codings, parse_head
from .patching import around, before, guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import ModuleType
    from typing import Any

    from .served import Served


def patch(module: ModuleType) -> None:
    handler_class = module.BaseHTTPRequestHandler

    @around(handler_class, "parse_request")
    def _parse(parse: Callable[..., bool], handler: Any) -> bool:
        _end(handler)
        is_valid = parse(handler)
        if is_valid:
            _begin(handler)
        return is_valid

    @around(handler_class, "handle_one_request")
    def _handle(handle: Callable[..., None], handler: Any) -> None:
        try:
            handle(handler)
        finally:
            _end(handler)

    before(handler_class, "finish")(_end)


@guarded
def _begin(handler: Any) -> None:
    from .served import Served

    headers = {name.lower(): value for name, value in handler.headers.items()}
    if "chunked" in headers.get("transfer-encoding", ""):
        headers["content-encoding"] = "chunked"
    served = Served(handler.connection.getsockname()[1], handler.command, handler.path, headers)
    handler.rfile = _Reader(handler.rfile, served)
    handler.wfile = _Writer(handler.wfile, served)


@guarded
def _end(handler: Any) -> None:
    if isinstance(handler.rfile, _Reader):
        handler.rfile.served.end()
        handler.rfile = handler.rfile.file
    if isinstance(handler.wfile, _Writer):
        handler.wfile = handler.wfile.file


class _Tapped:
    def __init__(self, file: Any, served: Served) -> None:
        self.file = file
        self.served = served

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)


class _Reader(_Tapped):
    def read(self, *args: Any) -> bytes:
        return self._copied(self.file.read(*args))

    def read1(self, *args: Any) -> bytes:
        return self._copied(self.file.read1(*args))

    def readline(self, *args: Any) -> bytes:
        return self._copied(self.file.readline(*args))

    def readinto(self, buffer: Any) -> int:
        count: int = self.file.readinto(buffer)
        self._copied(bytes(memoryview(buffer).cast("B")[:count]))
        return count

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.readline, b"")

    def _copied(self, data: bytes) -> bytes:
        self.served.sent(data)
        return data


class _Writer(_Tapped):
    _partial_head = b""
    _is_in_body = False

    def write(self, data: bytes) -> Any:
        self._copy(data)
        return self.file.write(data)

    @guarded
    def _copy(self, data: bytes) -> None:
        if self._is_in_body:
            self.served.received(data)
            return
        head, separator, body = (self._partial_head + data).partition(END_OF_HEAD)
        if not separator:
            self._partial_head = head
            return
        self._partial_head = b""
        self._is_in_body = True
        status_line, headers = parse_head(head)
        status = int(status_line.split()[1])
        # After an interim reply, such as 100 Continue, comes another head.
        if status < 200:
            self._is_in_body = False
            return
        by_name = dict(headers)
        encoding = join_codings(by_name.get("content-encoding"), by_name.get("transfer-encoding"))
        self.served.answered(status, headers, encoding)
        self.served.received(body)
