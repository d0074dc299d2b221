"""What subprocess lacks on Windows: ending a tree of processes, and a pipe that never blocks."""

import ctypes
import os
import sys
import threading
from ctypes import wintypes
from typing import TYPE_CHECKING, Any

assert sys.platform == "win32" or not TYPE_CHECKING  # elsewhere mypy reads no further

if sys.platform == "win32":
    import _winapi
    import msvcrt

    # Those in ctypes.windll would share their result types with all other code.
    _kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel32.CreateJobObjectW.restype = wintypes.HANDLE
    _ntdll = ctypes.WinDLL("ntdll")

CREATE_SUSPENDED = 0x4

_PIPE_NOWAIT = 0x1
_PIPE_SIZE = 1 << 20
_JOB_EXTENDED_LIMIT_INFORMATION = 9
_JOB_LIMIT_KILL_ON_JOB_CLOSE = 0x2000


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION. The fields that we leave at 0 are run together."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priorities", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class Job:
    """A job object. Its processes and all that they start end when it is closed, or when we do."""

    def __init__(self) -> None:
        self._closing = threading.Lock()
        self._handle: int | None = _checked(_kernel32.CreateJobObjectW(None, None))
        limits = _JobLimits(flags=_JOB_LIMIT_KILL_ON_JOB_CLOSE)
        _checked(
            _kernel32.SetInformationJobObject(
                wintypes.HANDLE(self._handle),
                _JOB_EXTENDED_LIMIT_INFORMATION,
                ctypes.byref(limits),
                ctypes.sizeof(limits),
            )
        )

    def adopt(self, pid: int) -> None:
        """Take a process that was created suspended, and so has no child yet, and let it run."""
        process = wintypes.HANDLE(_winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, pid))
        try:
            _checked(_kernel32.AssignProcessToJobObject(wintypes.HANDLE(self._handle), process))
            if status := _ntdll.NtResumeProcess(process):
                raise ctypes.WinError(_ntdll.RtlNtStatusToDosError(status))
        finally:
            _kernel32.CloseHandle(process)

    def close(self) -> None:
        """End every process in the job."""
        with self._closing:
            handle, self._handle = self._handle, None
        if handle:
            _kernel32.TerminateJobObject(wintypes.HANDLE(handle), 1)
            _winapi.CloseHandle(handle)


def nonblocking_pipe() -> tuple[int, int]:
    """Return descriptors to read and to write. That of ``os.pipe`` would be full after 4 kB."""
    reader, writer = _winapi.CreatePipe(None, _PIPE_SIZE)
    _winapi.SetNamedPipeHandleState(writer, _PIPE_NOWAIT, None, None)
    return (
        msvcrt.open_osfhandle(reader, os.O_RDONLY | os.O_NOINHERIT),
        msvcrt.open_osfhandle(writer, os.O_WRONLY | os.O_NOINHERIT),
    )


def _checked(result: int | None) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
