"""The ``draughts-core`` command. Its modules parse and print; the library does the work."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from draughts_core import DraughtsError, __version__, backend
from draughts_core.cli._terminal import complain, prepare_streams, status_for

_COMMANDS = (
    "validate",
    "format",
    "find",
    "stats",
    "review",
    "perft",
    "bench",
    "show",
    "play",
    "endgames",
    "match",
    "hub",
)
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports these signals


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        prepare_streams()
        # Loading only the command that is named makes it start sooner.
        named = [name for name in arguments[:1] if name in _COMMANDS]
        options = _parser(named or _COMMANDS).parse_args(arguments)
        status: int = options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        complain("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except (DraughtsError, OSError) as error:
        complain(error)
        try:
            (sys.stdout or sys.stderr).flush()
        except OSError:
            _discard_output()
        return status_for(error)
    return status


def _discard_output() -> None:
    """Keep Python from failing again as it flushes standard output on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parser(names: Sequence[str] = _COMMANDS) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="draughts-core", description="Rules, PDN and perft for draughts.", allow_abbrev=False
    )
    version = f"%(prog)s {__version__} ({backend()} back end)"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in names:
        module = importlib.import_module(f"{__name__}.{name}")
        # With abbreviations, every new flag would break somebody's script.
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
