"""A run of ``bench`` as text, Markdown, JSON and JUnit XML."""

import platform
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple
from xml.etree import ElementTree

from draughts_core import __version__, backend, legal_moves
from draughts_core._base.wording import counted, printable
from draughts_core.bench._check_counts import Conformance
from draughts_core.bench._check_moves import Fault, MoveReport, fault_data
from draughts_core.bench._diagnosis import Bug
from draughts_core.bench._drivers import NoCountError
from draughts_core.bench._run import Trial, Verdict
from draughts_core.bench._saved_runs import RUN_VERSION, Speeds
from draughts_core.bench._tables import Row, RunSettings

_Grid = list[list[str]]
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@!]|:(?=//)")
_JUNIT_TAGS = {
    Verdict.FAILED: "failure",
    Verdict.TOO_SLOW: "failure",
    Verdict.NOT_RUN: "error",
    Verdict.CUT_SHORT: "skipped",
}


class Run(NamedTuple):
    """All that a report is made from."""

    #: The rule set that users' generators played, as ``--rules`` names it.
    rules: str | None
    settings: RunSettings
    #: Each generator, with its saved speeds if there is a comparison.
    trials: list[tuple[Trial, Speeds | None]]
    #: In our own run, the tables that hold counts only for the other way to count routes.
    left_out: int = 0
    is_only_timed: bool = False


def as_text(run: Run) -> str:
    """Give the table of generators, and then each one's details."""
    if run.rules is None:
        return "\n".join([_setup(run), *_details(run, *run.trials[0])])
    lines = [*_aligned(_overview(run), left=3), _setup(run), *_notes_on_speed(run)]
    for trial, saved in run.trials:
        lines += ["", f"{printable(trial.name)}: {trial.verdict}", *_details(run, trial, saved)]
    return "\n".join(lines)


def as_markdown(run: Run) -> str:
    """Give the table of generators, or our own tables, and details, which are brief for a pass."""
    trial, saved = run.trials[0]
    grid = _overview(run) if run.rules else _table_rows(trial, saved)
    heading, *rows = ([_escaped(cell) for cell in row] for row in grid)
    rule = ["---" if column < 3 else "--:" for column in range(len(heading))]
    lines = [f"| {' | '.join(row)} |" for row in (heading, rule, *rows)]
    lines += ["", *map(_escaped, [_setup(run), *_notes_on_speed(run)])]
    for trial, saved in run.trials:
        details = _scope(trial) if trial.verdict is Verdict.PASSED else _details(run, trial, saved)
        if details:
            # Indented, as nothing that a generator wrote can end such a block.
            lines += ["", f"### {_escaped(printable(trial.name))}: {trial.verdict}", ""]
            lines += [f"    {line}".rstrip() for line in details]
    return "\n".join(lines)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def as_junit(run: Run) -> bytes:
    """Give a test case for each generator. One that was cut short is skipped, and no pass."""
    tags = [_JUNIT_TAGS.get(trial.verdict) for trial, _ in run.trials]
    totals = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    counts = {"tests": str(len(tags))} | {key: str(tags.count(tag)) for key, tag in totals.items()}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="draughts-core bench")
    for (trial, saved), tag in zip(run.trials, tags, strict=True):
        group = f"bench.{printable(run.rules or 'tables')}"
        case = ElementTree.SubElement(
            suite, "testcase", classname=group, name=printable(trial.name)
        )
        message = {"message": str(trial.verdict)} if tag else {}
        details = ElementTree.SubElement(case, tag or "system-out", message)
        details.text = "\n".join(_details(run, trial, saved))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _setup(run: Run) -> str:
    jobs, hash_mb = run.settings.jobs, run.settings.hash_mb
    table = f"a hash table of {hash_mb} MB" if hash_mb else "no hash table"
    ours = f"draughts_core {__version__}, {backend()} back end, {counted(jobs, 'job')}, {table}"
    return f"Rules: {printable(run.rules)}. Ours: {ours}." if run.rules else ours


def _notes_on_speed(run: Run) -> Iterator[str]:
    listers = [t.entrant for t, _ in run.trials if t.entrant and t.entrant.lists_moves]
    if any(each.is_timed for each in listers):
        yield "The speed of a function that lists moves includes its adapter."
    if not all(each.is_timed for each in listers):
        yield "A program that lists moves gets no speed, as its input and output would be timed."


def _quotient(top: float, bottom: float) -> float | None:
    return top / bottom if top and bottom else None


def _rate(leaves: int, seconds: float) -> str:
    return f"{leaves / seconds:,.0f}" if leaves and seconds else "-"


def _times(ratio: float | None, absent: str = "-") -> str:
    """Give three significant digits, with no exponent."""
    return absent if ratio is None else f"{Decimal(f'{ratio:.2e}'):,f}x"


def _asked_for(trial: Trial) -> str:
    return "moves" if trial.entrant and trial.entrant.lists_moves else "counts"


def _overview(run: Run) -> _Grid:
    grid = [["generator", "verdict", "asked for", "leaves a second", "ours", "ours/theirs"]]
    grid[0] += [] if run.trials[0][1] is None else ["now/saved"]
    for trial, saved in run.trials:
        leaves, seconds, ours = trial.timing()
        cells = [printable(trial.name), trial.verdict, _asked_for(trial), _rate(leaves, seconds)]
        cells += [_rate(leaves, ours), _times(_quotient(seconds, ours))]
        if saved is not None:
            cells.append(_times(trial.over_saved, "not saved" if seconds else "-"))
        grid.append(cells)
    has_speeds = any(trial.entrant and trial.entrant.is_timed for trial, _ in run.trials)
    return grid if has_speeds else [row[:3] for row in grid]


def _table_rows(trial: Trial, saved: Speeds | None) -> _Grid:
    grid = [["rules", "table", "routes", "depth", "leaves", "seconds", "leaves/s"]]
    grid[0] += ["our leaves/s", "ours/theirs"] if trial.entrant else ["code path"]
    grid[0] += [] if saved is None else ["now/saved"]
    for row in trial.rows:
        cells = [printable(row.rules), row.table, "merged" if row.merge_routes else "apart"]
        leaves, seconds = row.their_leaves or row.leaves, row.their_seconds or row.seconds
        cells.append(str(row.depth))
        if row.fault:
            cells += ["FAILED"]
        else:
            cells += [f"{leaves:,}", f"{seconds:.3f}", _rate(leaves, seconds)]
            ours = [_rate(row.leaves, row.seconds), _times(_quotient(seconds, row.seconds))]
            cells += ours if trial.entrant else [row.code_path]
            cells += [] if saved is None else [_times(saved.ratio([row]), "not saved")]
        grid.append(cells + [""] * (len(grid[0]) - len(cells)))
    return grid


def _aligned(grid: _Grid, *, left: int) -> Iterator[str]:
    """Set the first columns to the left, and the figures after them to the right."""
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    for row in grid:
        cells = enumerate(zip(row, widths, strict=True))
        yield "  ".join(c.ljust(w) if n < left else c.rjust(w) for n, (c, w) in cells).rstrip()


def _conventions(trial: Trial) -> list[str]:
    return [f"Conventions: {'; '.join(trial.conventions)}."] if trial.conventions else []


def _scope(trial: Trial) -> list[str]:
    """Say what a pass stands for."""
    checked = trial.moves or trial.conformance
    return [*_conventions(trial), *(checked.covers.splitlines() if checked else ())]


def _details(run: Run, trial: Trial, saved: Speeds | None) -> list[str]:
    """Return lines that hold nothing for a terminal to obey, or that XML cannot hold."""
    parts: list[object] = [trial.error, *_conventions(trial), trial.conformance]
    if trial.moves:
        parts += _move_details(trial.moves)
    if trial.rows:
        parts += _aligned(_table_rows(trial, saved), left=3)
        parts += [row.fault for row in trial.rows]
        if run.left_out:
            parts.append(
                f"Left out: {counted(run.left_out, 'table')} with routes counted the other way."
            )
        parts.append(_summary(run, trial))
    if any(isinstance(fault, Bug) and not fault.cause for fault in trial.faults):
        parts.append("Counts do not show the cause. With --moves, the wrong move is named.")
    if trial.cut_short:
        parts.append("Cut short by --seconds before all was checked, so this is no pass.")
    parts.append(trial.too_slow)
    return [printable(line) for part in parts if part for line in str(part).split("\n")]


def _move_details(moves: MoveReport) -> Iterator[str | None]:
    found = f"{counted(len(moves.faults), 'kind')} of fault" if moves.faults else "no wrong list"
    yield f"Move lists: {found} in {counted(moves.positions, 'position')}."
    yield moves.covers if moves.positions else None
    for number, fault in enumerate(moves.faults, start=1):
        yield f"\nFault {number}. {fault}"
    yield moves.error and f"The check has ended early: {moves.error}"


def _summary(run: Run, trial: Trial) -> str:
    tables_run = counted(len(trial.rows), "table")
    if faults := sum(bool(row.fault) for row in trial.rows):
        return f"{tables_run}: {faults} failed"
    if run.is_only_timed:
        return "No table is known for these rules, so the counts are only timed."
    limits = []
    if trial.stopped_early and trial.is_whole_check and not trial.cut_short:
        limits.append("--depth N goes deeper")
    elif trial.stopped_early:
        limits.append(f"{trial.stopped_early} cut short for time")
    if not trial.is_whole_check:
        limits.append("--table leaves out the conformance check")
    if limits or trial.cut_short:
        return "; ".join([f"{tables_run}: no fault to the depths shown", *limits])
    return f"{tables_run}: all counts right"


def as_data(run: Run) -> dict[str, object]:
    """Give what JSON holds. The last two keys are those of the first generator, or ours."""
    first, saved = run.trials[0]
    return {
        "version": RUN_VERSION,
        "generators": [_generator_data(*each) for each in run.trials if each[0].entrant],
        "rules": run.rules,
        "cut_short": any(trial.cut_short for trial, _ in run.trials),
        "draughts_core": __version__,
        "python": platform.python_version(),
        "machine": platform.machine(),
        "backend": backend(),
        "jobs": run.settings.jobs,
        "hash_mb": run.settings.hash_mb,
        "conformance": first.conformance and _conformance_data(first.conformance),
        "results": [_row_data(row, saved) for row in first.rows],
    }


def _generator_data(trial: Trial, saved: Speeds | None) -> dict[str, object]:
    assert trial.entrant
    checked = trial.moves or trial.conformance
    leaves, seconds, ours = trial.timing()
    return {
        "name": trial.name,
        "verdict": trial.verdict,
        "kind": trial.entrant.kind,
        "source": trial.entrant.source,
        "asked_for": _asked_for(trial),
        "leaves": leaves,
        "seconds": seconds or None,
        "leaves_per_second": round(leaves / seconds) if seconds else None,
        "our_seconds": ours or None,
        "ours_over_theirs": _quotient(seconds, ours),
        "now_over_saved": trial.over_saved,
        "cut_short": trial.cut_short,
        "conventions": trial.conventions,
        "positions": trial.moves and trial.moves.positions,
        "covers": checked and checked.covers,
        "error": trial.error,
        "faults": [_fault_data(fault) | {"text": str(fault)} for fault in trial.faults],
        "conformance": trial.conformance and _conformance_data(trial.conformance),
        "results": [_row_data(row, saved) for row in trial.rows],
    }


def _fault_data(fault: object) -> dict[str, object]:
    if isinstance(fault, Bug):
        return {
            "kind": "wrong count",
            "fen": fault.board.fen(),
            "depth": fault.depth,
            "expected": fault.expected,
            "found": fault.found,
            "legal_moves": [str(move) for move in legal_moves(fault.board)],
            "cause": fault.cause,
        }
    if isinstance(fault, Fault):
        return {"kind": "wrong moves", **fault_data(fault)}
    if isinstance(fault, NoCountError):
        return {"kind": "no count", "fen": fault.fen, "depth": fault.depth}
    return {"kind": "error"}


def _conformance_data(checked: Conformance) -> dict[str, object]:
    return {
        "counts": checked.right + bool(checked.fault),
        "right": checked.right,
        "covers": checked.covers,
        "fault": checked.fault and str(checked.fault),
        "cut_short": checked.cut_short,
    }


def _row_data(row: Row, saved: Speeds | None) -> dict[str, object]:
    data = row._asdict() | {"leaves_per_second": round(row.leaves / max(row.seconds, 1e-9))}
    if saved is not None:
        before = saved.match(row)
        data["saved_seconds"] = before.seconds if before and before.key == row.key else None
        data["now_over_saved"] = saved.ratio([row])
    return data
