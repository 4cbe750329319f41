"""Takes the packets of calls and inputs to the recorder, and never waits for it. protocol.ts describes the channel."""

from __future__ import annotations

import _socket
import _thread
import atexit
import os
import sys
from time import monotonic, sleep

from .patching import guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The most that undelivered packets may take of the agent's memory.
_MAX_HELD_BYTES = 256 * 1024 * 1024
# How long a finished delivery waits for a recorder that is away, as it is while the editor reloads.
_RECORDER_TIMEOUT_SECONDS = 120.0
# How long an exiting process waits for a recorder that takes nothing.
_EXIT_TIMEOUT_SECONDS = 1.0
_RETRY_WHEN_BUSY_SECONDS = 0.002
_RETRY_WHEN_AWAY_SECONDS = 0.5
# How often the background thread looks whether such a retry is due.
_POLL_WHEN_AWAY_SECONDS = 0.05
# A Windows pipe that does not block takes all of a write or none of it, so writes are kept small.
_MAX_PIPE_WRITE_BYTES = 16384
_PIPE_NOWAIT = 1

_folder = os.environ.get("CACHEBLAME_CHANNEL", "")
_address_file = os.path.join(_folder, "recorder")


def is_capturing() -> bool:
    return os.path.exists(_address_file)


class _Connection:
    """A write takes what fits and never blocks. `_socket` is out of reach of gevent and of a test's fakes."""

    def __init__(self) -> None:
        with open(_address_file, encoding="utf-8") as file:
            path = file.read()
        if sys.platform == "win32":
            import _winapi

            self._pipe = _winapi.CreateFile(path, _winapi.GENERIC_WRITE, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
            _winapi.SetNamedPipeHandleState(self._pipe, _PIPE_NOWAIT, None, None)
        else:
            # After a crash, another user could put a socket where the recorder's was.
            if os.stat(path).st_uid != os.getuid():
                raise PermissionError(path)
            self._socket = _socket.socket(_socket.AF_UNIX)
            try:
                self._socket.setblocking(False)
                self._socket.connect(path)
            except OSError:
                self._socket.close()
                raise

    def write(self, data: memoryview) -> int:
        if sys.platform == "win32":
            import _winapi

            return int(_winapi.WriteFile(self._pipe, bytes(data[:_MAX_PIPE_WRITE_BYTES]))[0])
        else:
            try:
                return self._socket.send(data, getattr(_socket, "MSG_NOSIGNAL", 0))
            except BlockingIOError:
                return 0

    def close(self) -> None:
        if sys.platform == "win32":
            import _winapi

            _winapi.CloseHandle(self._pipe)
        else:
            self._socket.close()


class Delivery:
    """One call's packets. They are kept until all are written, so that it can start again with a new recorder."""

    def __init__(self, on_exit: Callable[[], object], marks_loss: bool) -> None:
        """`on_exit` runs if the process exits first. With `marks_loss`, a failed delivery leaves a `lost-` file."""
        self.on_exit = on_exit
        self._marks_loss = marks_loss
        self.connection: _Connection | None = None
        self.retry_at = 0.0
        self._packets: list[bytes] = []
        self._packet_index = 0
        self._offset = 0
        self._is_writing = False
        self._ended_at: float | None = None
        with _writer.lock:
            _writer.deliveries.add(self)

    @property
    def is_written(self) -> bool:
        return self._packet_index == len(self._packets)

    def add(self, packet: bytes, *, is_last: bool) -> None:
        with _writer.lock:
            if self not in _writer.deliveries:
                return
            if _writer.held_bytes + len(packet) > _MAX_HELD_BYTES:
                self.give_up()
                return
            _writer.held_bytes += len(packet)
            if packet:
                self._packets.append(packet)
            if is_last:
                self._ended_at = monotonic()
            self.flush()
            if not self.is_written:
                _writer.wake()

    def flush(self) -> bool:
        """Says whether the recorder took anything."""
        position_before = (self._packet_index, self._offset)
        # The garbage collector can close a response in the middle of a write.
        if self._is_writing or self not in _writer.deliveries:
            return False
        if monotonic() >= self.retry_at:
            self._is_writing = True
            try:
                self._write()
            except OSError:
                self._start_again()
            finally:
                self._is_writing = False
        if self._ended_at is not None and self.is_written:
            self._close()
            return True
        if self._ended_at is not None and monotonic() - self._ended_at > _RECORDER_TIMEOUT_SECONDS:
            self.give_up()
        return (self._packet_index, self._offset) > position_before

    def give_up(self) -> None:
        self._close()
        if self._marks_loss and is_capturing():
            name = os.path.join(_folder, f"lost-{os.urandom(8).hex()}")
            os.close(os.open(name, os.O_CREAT | os.O_WRONLY, 0o600))

    def _write(self) -> None:
        connection = self.connection or _Connection()
        self.connection = connection
        while not self.is_written:
            packet = self._packets[self._packet_index]
            taken = connection.write(memoryview(packet)[self._offset :])
            if not taken:
                return
            self._offset += taken
            if self._offset == len(packet):
                self._packet_index += 1
                self._offset = 0

    def _start_again(self) -> None:
        self._disconnect()
        self.retry_at = monotonic() + _RETRY_WHEN_AWAY_SECONDS
        if not is_capturing():
            self._close()

    def _disconnect(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection = None
        self._packet_index = 0
        self._offset = 0

    def _close(self) -> None:
        self._disconnect()
        _writer.deliveries.discard(self)
        _writer.held_bytes -= sum(map(len, self._packets))
        self._packets.clear()


class _BackgroundWriter:
    """Writes what did not fit at once, from a thread that `threading` does not list and that no exit waits for."""

    def __init__(self) -> None:
        self.lock = _thread.RLock()  # type: ignore[attr-defined,unused-ignore]
        self.deliveries: set[Delivery] = set()
        self.held_bytes = 0
        self._is_running = False

    def wake(self) -> None:
        if not self._is_running:
            _thread.start_new_thread(guarded(self._run), ())
            self._is_running = True

    def _run(self) -> None:
        while True:
            with self.lock:
                for delivery in list(self.deliveries):
                    guarded(delivery.flush)()
                waiting = [delivery for delivery in self.deliveries if not delivery.is_written]
                if not waiting:
                    self._is_running = False
                    return
            is_connected = any(delivery.connection for delivery in waiting)
            sleep(_RETRY_WHEN_BUSY_SECONDS if is_connected else _POLL_WHEN_AWAY_SECONDS)

    def finish(self) -> None:
        """At exit: writes for as long as the recorder takes anything, and gives up the rest."""
        with self.lock:
            for delivery in list(self.deliveries):
                delivery.retry_at = 0.0
                delivery.on_exit()
            progressed_at = monotonic()
            while monotonic() - progressed_at < _EXIT_TIMEOUT_SECONDS:
                for delivery in list(self.deliveries):
                    has_progressed = delivery.flush()
                    if has_progressed:
                        progressed_at = monotonic()
                if not any(delivery.connection for delivery in self.deliveries):
                    break
                sleep(_RETRY_WHEN_BUSY_SECONDS)
            for delivery in list(self.deliveries):
                delivery.give_up()


def _forget_parents_calls() -> None:
    global _writer
    for delivery in _writer.deliveries:
        if delivery.connection:
            delivery.connection.close()
    _writer = _BackgroundWriter()


_writer = _BackgroundWriter()
# A lambda, since a forked child has a writer of its own.
atexit.register(guarded(lambda: _writer.finish()))
if sys.platform != "win32":
    os.register_at_fork(after_in_child=guarded(_forget_parents_calls))
