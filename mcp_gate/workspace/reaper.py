"""A small process that outlives us by a moment, to end our children if we are killed before we can.

It reads process group IDs from a pipe and acts when the pipe closes. This file is also its program, so it imports
only the standard library.
"""

import contextlib
import os
import signal
import sys
from _thread import allocate_lock

# Children inherit this variable, which finds those that left their process group. That needs /proc.
MARK = "MCP_GATE_PROCESS"


class Reaper:
    def __init__(self) -> None:
        self._mark = os.urandom(8).hex() + "."
        self._count = 0
        self._pipe: int | None = None
        self._pid = 0
        self._lock = allocate_lock()

    def new_mark(self) -> str:
        """A value of MARK for the next child. The reaper is running once this returns."""
        with self._lock:
            if self._pipe is None and sys.platform != "win32":
                self._start()
            self._count += 1
            return f"{self._mark}{self._count}."

    def _start(self) -> None:
        reading, self._pipe = os.pipe()
        streams: list[tuple[int | str, ...]] = [(os.POSIX_SPAWN_DUP2, reading, 0)]
        streams += [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_WRONLY, 0) for number in (1, 2)]
        command = [sys.executable, "-I", "-S", __file__, self._mark]
        self._pid = os.posix_spawn(sys.executable, command, os.environ, file_actions=streams, setpgroup=0)
        os.close(reading)

    def watch(self, group: int) -> None:
        self._tell(group)

    def forget(self, group: int) -> None:
        self._tell(-group)

    def _tell(self, number: int) -> None:
        with self._lock, contextlib.suppress(OSError):
            if self._pipe is not None:
                os.write(self._pipe, b"%d\n" % number)

    def close(self) -> None:
        """End every child that is still running, and then the reaper."""
        with self._lock:
            if self._pipe is not None:
                os.close(self._pipe)
                self._pipe = None
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(self._pid, 0)


def end_marked(mark: str) -> None:
    """Kill each process whose MARK starts with `mark`."""
    wanted = f"{MARK}={mark}".encode()
    # A process may fork between the look and the kill, so look again until none is left.
    for _ in range(10):
        marked = [pid for pid in _processes_since_ours() if wanted in _about(pid, "environ")]
        if not marked:
            return
        for pid in marked:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)


def _processes_since_ours() -> list[int]:
    """An older process cannot be our descendant, and its environment is none of our business."""
    ours = _start_time(os.getpid())
    return (
        [int(name) for name in os.listdir("/proc") if name.isdigit() and _start_time(int(name)) >= ours] if ours else []
    )


def _start_time(pid: int) -> int:
    fields = _about(pid, "stat").rpartition(b")")[2].split()
    return int(fields[19]) if len(fields) > 19 else 0


def _about(pid: int, entry: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{entry}", "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def _main(mark: str) -> None:
    groups: set[int] = set()
    for line in sys.stdin.buffer:
        number = int(line)
        groups.add(number) if number > 0 else groups.discard(-number)
    for group in groups:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    end_marked(mark)


if __name__ == "__main__":
    _main(sys.argv[1])
