"""Takes copies to the recorder, and never waits for it. protocol.ts describes the channel."""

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

# The most that undelivered copies may take of the agent's memory.
MAX_HELD_BYTES = 256 * 1024 * 1024
# How long a finished copy waits for a recorder that is away, as it is while the editor reloads.
PATIENCE_SECONDS = 120.0
# How long an exiting process waits for a recorder that takes nothing.
EXIT_PATIENCE_SECONDS = 1.0
BUSY_SECONDS = 0.002
AWAY_SECONDS = 0.5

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
            _winapi.SetNamedPipeHandleState(self._pipe, 1, None, None)  # PIPE_NOWAIT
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

            # Such a pipe takes all of a write or none of it.
            return int(_winapi.WriteFile(self._pipe, bytes(data[:16384]))[0])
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
        self.on_exit = on_exit
        self._marks_loss = marks_loss
        self.connection: _Connection | None = None
        self.retry_at = 0.0
        self._packets: list[bytes] = []
        self._next = 0
        self._offset = 0
        self._is_writing = False
        self._ended_at: float | None = None
        with _courier.lock:
            _courier.deliveries.add(self)

    @property
    def is_written(self) -> bool:
        return self._next == len(self._packets)

    def add(self, packet: bytes, is_last: bool) -> None:
        with _courier.lock:
            if self not in _courier.deliveries:
                return
            if _courier.held + len(packet) > MAX_HELD_BYTES:
                self.give_up()
                return
            _courier.held += len(packet)
            if packet:
                self._packets.append(packet)
            if is_last:
                self._ended_at = monotonic()
            self.flush()
            if not self.is_written:
                _courier.wake()

    def flush(self) -> bool:
        """Says whether the recorder took anything."""
        place = (self._next, self._offset)
        # The garbage collector can close a response in the middle of a write.
        if self._is_writing or self not in _courier.deliveries:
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
        if self._ended_at is not None and monotonic() - self._ended_at > PATIENCE_SECONDS:
            self.give_up()
        return (self._next, self._offset) > place

    def give_up(self) -> None:
        self._close()
        if self._marks_loss and is_capturing():
            name = os.path.join(_folder, f"lost-{os.urandom(8).hex()}")
            os.close(os.open(name, os.O_CREAT | os.O_WRONLY, 0o600))

    def _write(self) -> None:
        connection = self.connection = self.connection or _Connection()
        while not self.is_written:
            packet = self._packets[self._next]
            taken = connection.write(memoryview(packet)[self._offset :])
            if not taken:
                return
            self._offset += taken
            if self._offset == len(packet):
                self._next += 1
                self._offset = 0

    def _start_again(self) -> None:
        self._disconnect()
        self.retry_at = monotonic() + AWAY_SECONDS
        if not is_capturing():
            self._close()

    def _disconnect(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection = None
        self._next = self._offset = 0

    def _close(self) -> None:
        self._disconnect()
        _courier.deliveries.discard(self)
        _courier.held -= sum(map(len, self._packets))
        self._packets.clear()


class _Courier:
    """Writes what did not fit at once, from a thread that `threading` does not list and that no exit waits for."""

    def __init__(self) -> None:
        self.lock = _thread.RLock()  # type: ignore[attr-defined,unused-ignore]
        self.deliveries: set[Delivery] = set()
        self.held = 0
        self._is_awake = False

    def wake(self) -> None:
        if not self._is_awake:
            _thread.start_new_thread(guarded(self._run), ())
            self._is_awake = True

    def _run(self) -> None:
        while True:
            with self.lock:
                for delivery in list(self.deliveries):
                    guarded(delivery.flush)()
                waiting = [delivery for delivery in self.deliveries if not delivery.is_written]
                if not waiting:
                    self._is_awake = False
                    return
            sleep(BUSY_SECONDS if any(delivery.connection for delivery in waiting) else AWAY_SECONDS / 10)

    def finish(self) -> None:
        with self.lock:
            for delivery in list(self.deliveries):
                delivery.retry_at = 0.0
                delivery.on_exit()
            progressed = monotonic()
            while monotonic() - progressed < EXIT_PATIENCE_SECONDS:
                if sum(delivery.flush() for delivery in list(self.deliveries)):
                    progressed = monotonic()
                if not any(delivery.connection for delivery in self.deliveries):
                    break
                sleep(BUSY_SECONDS)
            for delivery in list(self.deliveries):
                delivery.give_up()


def _forget_parents_calls() -> None:
    global _courier
    for delivery in _courier.deliveries:
        if delivery.connection:
            delivery.connection.close()
    _courier = _Courier()


_courier = _Courier()
atexit.register(guarded(lambda: _courier.finish()))
if sys.platform != "win32":
    os.register_at_fork(after_in_child=guarded(_forget_parents_calls))
