"""Check and time perft against the published tables, and check and compare your generators."""

import argparse
import contextlib
import functools
import json
import re
from pathlib import Path, PurePath
from typing import Any

from draughts_core import ENGLISH, Board, DraughtsError, Rules, bench
from draughts_core._base.processes import split_command
from draughts_core._base.wording import printable, quoted
from draughts_core.cli._options import add_counting, add_rules, whole_number
from draughts_core.cli._output import check_report_path, write_report
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, progress, say, with_flags

_LONGEST_NAME = 40
_KINDS = ("python", "command", "pipe")


class _InOrder(argparse.Action):
    """Keeps options in one list, as some belong to the generator before them."""

    def __call__(
        self, _parser: object, options: argparse.Namespace, value: Any, _flag: object = None
    ) -> None:
        options.in_order = [*options.in_order, (self.dest, value)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    reach = parser.add_mutually_exclusive_group()
    reach.add_argument("--quick", action="store_true", help="take seconds (the default)")
    reach.add_argument("--deep", action="store_true", help="take minutes")
    reach.add_argument("--depth", type=whole_number(1), metavar="N", help="count to this depth")
    add_rules(parser, "run one rule set's tables (all, or english for your generator)")
    add("--table", metavar="NAME", help="run one position, such as start")
    add("--repeat", type=whole_number(1), default=1, metavar="N", help="keep the fastest of N")
    add("--compare", type=Path, metavar="FILE", help="a run that --json saved")
    add("--fail-below", type=_positive, metavar="RATIO", help="least speed over the saved one")
    add("--seconds", type=_positive, metavar="N", help="end the whole run within this time")
    add_counting(parser)
    add("--markdown", action="store_true", help="print the result as Markdown")
    add("--junit", type=Path, metavar="FILE", help="also write it as JUnit XML")
    parser.set_defaults(in_order=[])
    ordered = functools.partial(add, action=_InOrder)
    ordered("--python", metavar="MODULE:FUNCTION", help="your (fen, depth) -> int; give any number")
    ordered("--command", help="your program, as in 'prog {fen} {depth}'")
    ordered("--pipe", metavar="COMMAND", help="your program, sent lines 'FEN DEPTH'")
    ordered("--name", help="what to call the generator before it")
    add("--moves", action="store_true", help="your generators list moves")
    ordered(
        "--from-start",
        nargs=0,
        help="the generator before it (or all, if it is first) lists moves after the moves played",
    )
    add("--count-regex", type=_count_regex, metavar="REGEX", help=r"as in 'Nodes searched: (\d+)'")
    add("--fen", action="append", default=[], help="check this position too")
    add("--fens", type=Path, action="append", default=[], metavar="FILE", help="a FEN on each line")
    add("--timeout", type=_positive, default=60, metavar="SECONDS", help="for each of your answers")
    for kind in _KINDS:
        ordered(
            f"--moves-{kind}",
            metavar="MODULE:FUNCTION" if kind == "python" else "COMMAND",
            help=f"the move lists of the generator before it, run as by --{kind}",
        )


def _positive(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= 1_000_000:
            return float(text)
    raise argparse.ArgumentTypeError(f"must be above 0 and at most 1,000,000, not {quoted(text)}")


def _count_regex(text: str) -> str:
    try:
        bench.Program("", count_regex=text)
    except DraughtsError as cause:
        raise argparse.ArgumentTypeError(str(cause).removeprefix("count_regex ")) from None
    return text


def run(options: argparse.Namespace) -> int:
    """Run our generator on the tables, or each of the user's on the checks and the tables."""
    generators = _generators(options)
    _refuse_clashes(options, generators)
    boards = [b for path in options.fens for b in _boards_in(path, options.rules or ENGLISH)]
    with progress("bench") as on_progress:
        report = bench.run(
            *generators,
            rules=options.rules,
            seconds=options.seconds,
            merge_routes=options.merge_routes,
            positions=[*options.fen, *boards],
            table=options.table,
            depth=options.depth,
            deep=options.deep,
            repeat=options.repeat,
            timeout=options.timeout,
            jobs=options.jobs,
            hash_mb=options.hash_mb,
            compare=options.compare,
            fail_below=options.fail_below,
            progress=on_progress,
        )
    not_run = [each for each in report.generators if each.verdict is bench.Verdict.NOT_RUN]
    if not_run and len(generators) == 1:
        raise DraughtsError(str(not_run[0].faults[-1]))
    for each in not_run:
        complain(f"{each.name}: {each.faults[-1]}")
    if options.json:
        say(with_flags(json.dumps(report.to_dict(), indent=2)))
    else:
        say(with_flags(report.to_markdown() if options.markdown else str(report)))
    if options.junit:
        write_report(options.junit, with_flags(report.to_junit()).encode())
    if not_run:
        return BAD_CALL
    return OK if report.passed else FAULTS


def _generators(options: argparse.Namespace) -> list[bench.Generator]:
    """Give each generator the options that follow it."""
    given: list[dict[str, Any]] = [{}]  # the first holds a --from-start that is for all
    for option, value in options.in_order:
        key, _, kind = option.partition("_")
        if option in _KINDS:
            given.append(given[0] | {"moves" if options.moves else "perft": (option, value)})
        elif option == "from_start":
            given[-1][option] = True
        elif len(given) > 1 and key not in given[-1]:
            given[-1][key] = (kind, value) if kind else value
        else:
            raise DraughtsError(
                f"--{option.replace('_', '-')} {quoted(value)} must follow a --python, --command "
                f"or --pipe that has no {key} yet"
            )
    if (options.moves or given[0]) and len(given) == 1:
        raise DraughtsError("--moves and --from-start need a --python, --command or --pipe")
    names = {each["name"] for each in given if "name" in each}
    for each in given[1:]:
        if "from_start" in each and "moves" not in each:
            each["moves"] = each.pop("perft")
        names.add(each.setdefault("name", _new_name(each.get("perft") or each["moves"], names)))
        for key, count_regex in (("perft", options.count_regex), ("moves", None)):
            if key in each:
                kind, text = each[key]
                program = bench.Program(text, pipe=kind == "pipe", count_regex=count_regex)
                each[key] = text if kind == "python" else program
    return [bench.Generator(**each) for each in given[1:]]


def _new_name(source: tuple[str, str], taken: set[str]) -> str:
    """Name a generator by its function, or by its command without folders and placeholders."""
    kind, text = source
    if kind != "python":
        words = (word for word in split_command(text) if not re.search("{(fen|depth|moves)}", word))
        text = " ".join(" ".join(PurePath(word).name for word in words).split())[:_LONGEST_NAME]
    usual = text.strip() or kind
    numbered = (f"{usual} ({number})" for number in range(2, len(taken) + 2))
    return next(name for name in (usual, *numbered) if name not in taken)


def _refuse_clashes(options: argparse.Namespace, generators: list[bench.Generator]) -> None:
    has_positions = options.fen or options.fens
    if options.count_regex and not any(isinstance(g.perft, bench.Program) for g in generators):
        raise DraughtsError("--count-regex finds a program's count: give --command or --pipe")
    if has_positions and not generators:
        raise DraughtsError("--fen and --fens check your generator; to time ours, use perft --fen")
    if options.table and generators and not (has_positions or any(g.perft for g in generators)):
        raise DraughtsError("--table is for counts, and these generators list moves")
    if options.fail_below and not options.compare:
        raise DraughtsError("--fail-below needs a saved run to compare with: give --compare FILE")
    if options.json and options.markdown:
        raise DraughtsError("--json and --markdown both go to standard output: give one of them")
    if junit := options.junit:  # found now, and not after a run of minutes
        if junit.is_dir() or not junit.parent.is_dir():
            raise DraughtsError(f"--junit {quoted(str(junit))} is not a file in an existing folder")
        check_report_path(junit)


def _boards_in(path: Path, rules: Rules) -> list[Board]:
    """Read a FEN, or a FEN tag, from each line that is neither blank nor a comment."""
    name, data, boards = printable(str(path)), path.read_bytes(), []
    text = data.decode(json.detect_encoding(data), errors="replace")  # UTF-8, 16 or 32
    for number, line in enumerate(text.splitlines(), start=1):
        if fen := re.sub(r'^\[FEN\s+"(.*)"\s*\]$', r"\1", line.partition("#")[0].strip()):
            try:
                boards.append(Board.from_fen(fen, rules=rules))
            except DraughtsError as error:
                raise DraughtsError(f"{name}, line {number}: {error}") from None
    if not boards:
        raise DraughtsError(f"{name} holds no FEN")
    return boards
