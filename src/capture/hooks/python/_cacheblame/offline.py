"""Under --offline: leads the requests of the clients that we know to the scripted provider, and refuses the rest."""

from __future__ import annotations

import os
import re
import socket
import sys
from urllib.parse import urlsplit

from .imports import after_import
from .patching import around
from .paths import is_model_path
from .tap_sockets import report_connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

_PROVIDER, _PROXY = map(int, os.environ["CACHEBLAME_OFFLINE"].split(","))
_ORIGIN = f"http://127.0.0.1:{_PROVIDER}"
_LOOPBACK = re.compile(r"(?:(?:.+\.)?localhost\.?|(?:::ffff:)?127(?:\.\d+){3}|0\.0\.0\.0|::1?|)", re.IGNORECASE)
_REQUEST_LINE = re.compile(rb"([A-Z]+) (\S+) HTTP/1")


def install() -> None:
    sys.addaudithook(_guard_connections)
    _guard_writes(socket.socket, "send", "sendall")
    after_import("ssl", _guard_tls_writes)
    after_import("httpx", _divert_httpx)
    after_import("httpx2", _divert_httpx)
    after_import("aiohttp", _divert_aiohttp)
    after_import("urllib3.connectionpool", _divert_urllib3)
    after_import("urllib.request", _divert_urllib)
    after_import("http.client", _divert_http_client)


def _diverted_path(method: str, url: object) -> str | None:
    """Servers on this machine stay in reach. But one may be a gateway, so none gets a model request."""
    parts = urlsplit(str(url))
    is_for_model = method.upper() == "POST" and is_model_path(parts.path) and parts.port not in (_PROVIDER, _PROXY)
    if parts.scheme not in ("http", "https") or (_LOOPBACK.fullmatch(parts.hostname or "") and not is_for_model):
        return None
    if parts.hostname and parts.port:
        # The provider passes on what only looks like a model request, and so connects in the program's place.
        report_connection(parts.hostname, parts.port)
    host = parts.netloc.rpartition("@")[2].removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"/cacheblame-offline/{parts.scheme}/{host}{parts.path}{'?' if parts.query else ''}{parts.query}"


def _divert_httpx(httpx: ModuleType) -> None:
    def diverted(request: Any) -> Any:
        path = _diverted_path(request.method, request.url)
        options = {"headers": request.headers, "stream": request.stream, "extensions": request.extensions}
        return path and httpx.Request(request.method, _ORIGIN + path, **options)

    # The client's own transport may lead to a network's proxy. These keep no connection, so nothing need close them.
    settings = {"verify": False, "limits": httpx.Limits(max_keepalive_connections=0)}

    @around(httpx.HTTPTransport, "handle_request")
    def _handle(handle: Callable[..., Any], transport: Any, request: Any) -> Any:
        other = diverted(request)
        return handle(httpx.HTTPTransport(**settings), other) if other else handle(transport, request)

    @around(httpx.AsyncHTTPTransport, "handle_async_request")
    def _handle_async(handle: Callable[..., Any], transport: Any, request: Any) -> Any:
        other = diverted(request)
        return handle(httpx.AsyncHTTPTransport(**settings), other) if other else handle(transport, request)


def _divert_aiohttp(aiohttp: ModuleType) -> None:
    @around(aiohttp.ClientSession, "_request")
    def _(request: Callable[..., Any], session: Any, method: str, str_or_url: Any, **kwargs: Any) -> Any:
        path = _diverted_path(method, session._build_url(str_or_url))
        if path:
            str_or_url = sys.modules["yarl"].URL(_ORIGIN + path, encoded=True)
            kwargs.update(proxy=None, proxy_auth=None)
        return request(session, method, str_or_url, **kwargs)


def _divert_urllib3(pools: ModuleType) -> None:
    @around(pools.HTTPConnectionPool, "urlopen")
    def _(urlopen: Callable[..., Any], pool: Any, method: str, url: str, *args: Any, **kwargs: Any) -> Any:
        host = f"[{pool.host}]" if ":" in pool.host else pool.host
        origin = f"{pool.scheme}://{host}:{pool.port}" if pool.port else f"{pool.scheme}://{host}"
        path = _diverted_path(method, origin + url if url.startswith("/") else url)
        if path:
            pool, url = pools.HTTPConnectionPool("127.0.0.1", _PROVIDER), path
        return urlopen(pool, method, url, *args, **kwargs)


def _divert_urllib(urllib: ModuleType) -> None:
    @around(urllib.AbstractHTTPHandler, "do_open")
    def _(do_open: Callable[..., Any], handler: Any, http_class: Any, req: Any, **kwargs: Any) -> Any:
        path = _diverted_path(req.get_method(), req.full_url)
        if not path:
            return do_open(handler, http_class, req, **kwargs)
        other = urllib.Request(_ORIGIN + path, req.data, dict(req.header_items()), method=req.get_method())
        other.timeout = req.timeout
        return do_open(handler, urllib.http.client.HTTPConnection, other)


def _divert_http_client(client: ModuleType) -> None:
    @around(client.HTTPConnection, "putrequest")
    def _(putrequest: Callable[..., Any], connection: Any, method: str, url: str, *args: Any, **kwargs: Any) -> Any:
        scheme = "https" if connection.default_port == client.HTTPS_PORT else "http"
        name = connection._tunnel_host or connection.host
        host = f"[{name}]" if ":" in name else name
        origin = f"{scheme}://{host}:{connection._tunnel_port or connection.port}"
        path = _diverted_path(method, origin + url if url.startswith("/") else url)
        # One connection may carry requests for both, and it connects again when it has no socket.
        was_diverted = vars(connection).pop("_cacheblame_diverted", False)
        if path or was_diverted:
            connection.close()
        if path:
            connection.sock = socket.create_connection(("127.0.0.1", _PROVIDER))
            connection._cacheblame_diverted = True
        return putrequest(connection, method, path or url, *args, **kwargs)


def _guard_connections(event: str, args: tuple[Any, ...]) -> None:
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple) and args[0].type == socket.SOCK_STREAM:
        host = args[1][0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host or ""
    if not _LOOPBACK.fullmatch(host) and host != socket.gethostname():
        raise _refusal(f"a connection to {host}")


def _guard_tls_writes(ssl: ModuleType) -> None:
    _guard_writes(ssl.SSLSocket, "send")
    _guard_writes(ssl.SSLObject, "write")


def _guard_writes(owner: type, *names: str) -> None:
    def write(original: Callable[..., Any], connection: Any, data: Any, /, *args: Any, **kwargs: Any) -> Any:
        if _is_forbidden(bytes(memoryview(data).cast("B")[:2048])) and not _is_ours(connection):
            raise _refusal("a model request that it cannot answer")
        return original(connection, data, *args, **kwargs)

    for name in names:
        around(owner, name)(write)


def _is_forbidden(start: bytes) -> bool:
    """The start of a model request, or of any request that asks a proxy on this machine to reach another."""
    match = _REQUEST_LINE.match(start)
    if not match:
        return False
    method, target = match[1], match[2].decode("latin-1")
    is_sending = method == b"POST" or b"\nupgrade: " in start.lower()
    return not target.startswith("/") or (is_sending and is_model_path(target))


def _is_ours(connection: Any) -> bool:
    peer = connection.getpeername() if isinstance(connection, socket.socket) else None
    return isinstance(peer, tuple) and peer[1] in (_PROVIDER, _PROXY)


def _refusal(what: str) -> OSError:
    return ConnectionRefusedError(f"cacheblame run --offline refuses {what}.")
