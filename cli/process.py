"""The start and the end of the `goldspan` process: signals, and the standard output.

It imports next to nothing, so that it is ready for a Ctrl-C during all other imports.
"""

import gc
import io
import os
import signal
import sys
import time
from contextlib import suppress
from types import FrameType
from typing import Any, NoReturn

_SIGNALS = {"SIGINT": "Ctrl-C", "SIGTERM": "SIGTERM", "SIGHUP": "SIGHUP"}
_REPEAT_SECONDS = 0.2
# How long clearing up may wait, as for a worker's last shard.
_PATIENCE_SECONDS = 5


def run() -> NoReturn:
    """Run the command line, and exit with its code or by the signal that stopped it."""
    # Imports and records make millions of objects and few cycles, so collect them seldom.
    gc.set_threshold(100_000)
    stop = _Stop()
    try:
        try:
            stop.listen()
            code = _command(stop)
        finally:
            stop.over = True
    except BaseException as error:
        # An interrupted import or kernel raises an error of its own.
        if not stop.cause:
            raise
        stop.end(error)
    gc.freeze()  # Or the exit would search them all once more.
    sys.exit(code)


def _command(stop: "_Stop") -> int:
    import click

    from goldspan.nets import interpreting

    from .main import main, one_line

    if sys.stdout and not sys.stdout.isatty():
        stream = io.BufferedWriter(_Stdout(sys.stdout.fileno(), "w", closefd=False))
        # A pipe or file gets UTF-8 like every output, where Windows would choose cp1252.
        sys.stdout = io.TextIOWrapper(stream, "utf-8", "backslashreplace")
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with one_line(), interpreting.while_short():
            code = main.main(prog_name="goldspan", standalone_mode=False)
            if sys.stdout:
                sys.stdout.flush()
    except click.ClickException as error:
        if stop.cause:
            raise
        with suppress(OSError):
            error.show()
        return error.exit_code
    return code or 0


class _Stdout(io.FileIO):
    """Names itself when it fails, and fails once, as Python flushes it again on exit."""

    failed = False

    def write(self, data: Any) -> int:
        if self.failed:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self.failed = bool(len(data))  # click tries a stream out with no bytes.
            closed = isinstance(error, BrokenPipeError)
            reason = "the pipe was closed before all was written" if closed else error.strerror
            raise OSError(None, reason, "stdout") from error


class _Stop:
    """Turns a signal into a KeyboardInterrupt, so that drafts are removed on the way out."""

    def __init__(self) -> None:
        self.cause: signal.Signals | None = None
        self.over = False
        self._since, self._process = 0.0, os.getpid()

    def listen(self) -> None:
        for name in _SIGNALS:
            # `nohup` and a shell's background jobs ask for some to be ignored.
            if (number := getattr(signal, name, 0)) and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._interrupt)

    def end(self, error: BaseException) -> NoReturn:
        assert self.cause
        notes = [note for each in _chain(error) for note in getattr(each, "__notes__", ())]
        line = " ".join([f"Stopped by {_SIGNALS[self.cause.name]}.", *notes[-1:]])
        with suppress(OSError):
            print("\n" * sys.stderr.isatty() + line, file=sys.stderr, flush=True)
        _die_of(self.cause)  # Unlike an exit code, this also ends a shell's loop.

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if os.getpid() != self._process:  # A worker that has only just been forked.
            if number != signal.SIGINT:
                _die_of(number)
            return
        if self.over:
            return
        if not self.cause:
            self.cause, self._since = signal.Signals(number), time.monotonic()
            # A compiler's callback or a finaliser swallows the interrupt, so it is repeated.
            sys.unraisablehook = lambda unraisable: None
            if hasattr(signal, "setitimer"):
                signal.signal(signal.SIGALRM, self._interrupt)
                signal.setitimer(signal.ITIMER_REAL, _REPEAT_SECONDS, _REPEAT_SECONDS)
        clearing_up = any(isinstance(each, KeyboardInterrupt) for each in _chain(sys.exception()))
        if not clearing_up or time.monotonic() > self._since + _PATIENCE_SECONDS:
            raise KeyboardInterrupt


def _chain(error: BaseException | None) -> list[BaseException]:
    return [error, *_chain(error.__context__)] if error else []


def _die_of(number: int) -> NoReturn:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # A container's first process is spared by the kernel.
