"""Under --offline: diverts the requests of the HTTP clients that we know to the scripted provider."""

from __future__ import annotations

import socket
import sys
from urllib.parse import urlsplit

from . import offline_guard
from .imports import after_import
from .offline_guard import LOOPBACK, PROVIDER_PORT, PROXY_PORT
from .patching import around
from .paths import is_model_path
from .tap_sockets import report_connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

_PROVIDER_ORIGIN = f"http://127.0.0.1:{PROVIDER_PORT}"


def install() -> None:
    offline_guard.install()
    after_import("httpx", _divert_httpx)
    after_import("httpx2", _divert_httpx)
    after_import("aiohttp", _divert_aiohttp)
    after_import("urllib3.connectionpool", _divert_urllib3)
    after_import("urllib.request", _divert_urllib)
    after_import("http.client", _divert_http_client)


def _diverted_path(method: str, url: object) -> str | None:
    """The path at which the provider takes this request, or None if it goes where it was meant to.

    Servers on this machine stay in reach. But one may be a gateway, so none gets a model request.
    """
    parts = urlsplit(str(url))
    is_for_model = method.upper() == "POST" and is_model_path(parts.path)
    may_reach_gateway = is_for_model and parts.port not in (PROVIDER_PORT, PROXY_PORT)
    is_local = LOOPBACK.fullmatch(parts.hostname or "") is not None
    if parts.scheme not in ("http", "https") or (is_local and not may_reach_gateway):
        return None
    if parts.hostname and parts.port:
        # The provider passes on what only looks like a model request, and so connects in the program's place.
        report_connection(parts.hostname, parts.port)
    default_port = ":443" if parts.scheme == "https" else ":80"
    host = parts.netloc.rpartition("@")[2].removesuffix(default_port)
    query = f"?{parts.query}" if parts.query else ""
    return f"/cacheblame-offline/{parts.scheme}/{host}{parts.path}{query}"


def _divert_httpx(httpx: ModuleType) -> None:
    def diverted(request: Any) -> Any:
        path = _diverted_path(request.method, request.url)
        if not path:
            return None
        options = {"headers": request.headers, "stream": request.stream, "extensions": request.extensions}
        return httpx.Request(request.method, _PROVIDER_ORIGIN + path, **options)

    # A new transport, since the client's own may lead to a proxy. It keeps no connection, so nothing need close it.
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
            str_or_url = sys.modules["yarl"].URL(_PROVIDER_ORIGIN + path, encoded=True)
            kwargs.update(proxy=None, proxy_auth=None)
        return request(session, method, str_or_url, **kwargs)


def _divert_urllib3(pools: ModuleType) -> None:
    @around(pools.HTTPConnectionPool, "urlopen")
    def _(urlopen: Callable[..., Any], pool: Any, method: str, url: str, *args: Any, **kwargs: Any) -> Any:
        host = f"[{pool.host}]" if ":" in pool.host else pool.host
        origin = f"{pool.scheme}://{host}:{pool.port}" if pool.port else f"{pool.scheme}://{host}"
        path = _diverted_path(method, origin + url if url.startswith("/") else url)
        if path:
            pool = pools.HTTPConnectionPool("127.0.0.1", PROVIDER_PORT)
            url = path
        return urlopen(pool, method, url, *args, **kwargs)


def _divert_urllib(urllib: ModuleType) -> None:
    @around(urllib.AbstractHTTPHandler, "do_open")
    def _(do_open: Callable[..., Any], handler: Any, http_class: Any, req: Any, **kwargs: Any) -> Any:
        path = _diverted_path(req.get_method(), req.full_url)
        if not path:
            return do_open(handler, http_class, req, **kwargs)
        other = urllib.Request(_PROVIDER_ORIGIN + path, req.data, dict(req.header_items()), method=req.get_method())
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
        # One connection may carry diverted requests and others. Once closed, it connects to its own host again.
        was_diverted = vars(connection).pop("_cacheblame_diverted", False)
        if path or was_diverted:
            connection.close()
        if path:
            connection.sock = socket.create_connection(("127.0.0.1", PROVIDER_PORT))
            connection._cacheblame_diverted = True
        return putrequest(connection, method, path or url, *args, **kwargs)
