"""Reads HTTP/1 as it is on the wire, for the taps that see it at that level."""

from __future__ import annotations

END_OF_HEAD = b"\r\n\r\n"


def parse_head(head: bytes) -> tuple[str, list[tuple[str, str]]]:
    """The request line or status line, and the headers with their names in lower case."""
    first_line, *lines = head.decode("latin-1").split("\r\n")
    headers = []
    for line in lines:
        name, _, value = line.partition(": ")
        headers.append((name.lower(), value))
    return first_line, headers


def join_codings(*codings: str | None) -> str:
    """At this level a body still has its chunks' framing, which the recorder takes off like any other coding."""
    return ",".join(filter(None, codings))
