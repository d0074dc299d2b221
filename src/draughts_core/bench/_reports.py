"""The result of a run, as values and as text, Markdown, JSON and JUnit XML."""

import platform
import re
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree

from attrs import asdict, frozen

from draughts_core import Board, __version__, apply, backend, legal_moves
from draughts_core._base.errors import ValueEnum
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted, format_table, printable
from draughts_core.bench._check_counts import Bug
from draughts_core.bench._check_moves import Fault
from draughts_core.bench._move_lists import text_of

#: Keys may be added within a version.
RUN_VERSION = 2

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@!]|:(?=//)")
_TEXT_COLUMNS = 3  # those after them hold figures


@exported_from("draughts_core.bench")
class Verdict(ValueEnum):
    """How a generator did. Each member equals its text."""

    #: Every check was made, and no fault was found.
    PASSED = "passed"
    #: No fault was found, but the conformance check was not asked for.
    PARTLY_CHECKED = "partly checked"
    #: No fault was found before the time ran out.
    CUT_SHORT = "cut short"
    #: It is slower than ``fail_below`` allows.
    TOO_SLOW = "too slow"
    #: It gave a wrong answer, crashed or hung.
    FAILED = "failed"
    #: It could not be started.
    NOT_RUN = "not run"

    def __str__(self) -> str:
        return self.value


_JUNIT_TAGS = {
    Verdict.FAILED: "failure",
    Verdict.TOO_SLOW: "failure",
    Verdict.NOT_RUN: "error",
    Verdict.CUT_SHORT: "skipped",
}


@exported_from("draughts_core.bench")
@frozen
class Failure:
    """A crash, a hang, an unreadable answer, or the reason why a generator could not start.

    Attributes:
        cause: What happened, which ``str(failure)`` gives too.
        board: The position that got no answer, or None.
        depth: The depth of the count that got no answer, or None.
    """

    cause: str
    board: Board | None = None
    depth: int | None = None

    def __str__(self) -> str:
        return self.cause


@exported_from("draughts_core.bench")
@frozen
class TableResult:
    """The timed count of one table.

    Attributes:
        rules: The rule set, as ``--rules`` names it.
        table: The table's name.
        merge_routes: Whether the generator counts the routes of one capture once.
        code_path: The code that made this library's count.
        depth: The depth that was timed, which is the same for every generator of a run.
        checked_depth: The greatest depth at which the generator's count was checked.
        leaves: This library's count.
        seconds: Its fastest time.
        their_leaves: The generator's count, or None in a run of this library alone.
        their_seconds: Its fastest time, or None.
        now_over_saved: The speed divided by that of a saved run, or None.
    """

    rules: str
    table: str
    merge_routes: bool
    code_path: str
    depth: int
    checked_depth: int
    leaves: int
    seconds: float
    their_leaves: int | None = None
    their_seconds: float | None = None
    now_over_saved: float | None = None


@exported_from("draughts_core.bench")
@frozen(kw_only=True)
class GeneratorReport:
    """What a run found out about one generator.

    Attributes:
        name: Its name.
        verdict: How it did.
        faults: Each :class:`Bug`, :class:`Fault` or :class:`Failure`. ``str(fault)`` is its report.
        asked_for: What it was timed by: ``"counts"``, ``"moves"``, or ``"games"`` from the start.
        leaves_per_second: Its speed, or None. A generator that fails is not timed.
        ours_over_theirs: This library's speed on the same work, divided by that.
        now_over_saved: Its speed divided by that of a saved run, or None.
        conventions: The conventions that its answers have shown, in words.
        cut_short: Whether the time ran out before all was checked.
        covers: What the checks found and covered, in words.
        results: Its times on the tables.
        notes: Further remarks.
    """

    name: str
    verdict: Verdict
    faults: tuple[Bug | Fault | Failure, ...]
    asked_for: str
    leaves_per_second: float | None
    ours_over_theirs: float | None
    now_over_saved: float | None
    conventions: tuple[str, ...]
    cut_short: bool
    covers: str
    results: tuple[TableResult, ...]
    notes: tuple[str, ...]


@exported_from("draughts_core.bench")
@frozen(kw_only=True)
class Report:
    """The result of :func:`run`. ``str(report)`` is what the command prints.

    Attributes:
        generators: The generators in the order given, or else this library's own.
        rules: Their rule set, as ``--rules`` names it. It is None in a run of this library alone.
        jobs: The cores that this library counted on.
        hash_mb: The size of its hash table.
        is_compared: Whether speeds were compared with a saved run.
    """

    generators: tuple[GeneratorReport, ...]
    rules: str | None
    jobs: int
    hash_mb: int
    is_compared: bool

    @property
    def passed(self) -> bool:
        """Whether every generator passed all that it was asked."""
        return all(g.verdict in (Verdict.PASSED, Verdict.PARTLY_CHECKED) for g in self.generators)

    def __str__(self) -> str:
        if self.rules is None:
            return "\n".join([self._setup(), *self._details(self.generators[0])])
        lines = [*format_table(self._summary(), text_columns=_TEXT_COLUMNS), self._setup()]
        for each in self.generators:
            lines += ["", f"{printable(each.name)}: {each.verdict}", *self._details(each)]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """Return the data that ``--json`` prints, which a later run can be compared with."""
        generators = [_generator_data(each) for each in self.generators]
        return {
            "version": RUN_VERSION,
            "draughts_core": __version__,
            "python": platform.python_version(),
            "machine": platform.machine(),
            "backend": backend(),
            "jobs": self.jobs,
            "hash_mb": self.hash_mb,
            "rules": self.rules,
            "generators": generators,
            "conformance": generators[0]["conformance"],
            "results": generators[0]["results"],
        }

    def to_markdown(self) -> str:
        """Return the summary for a pull request, with each fault and what each pass covered."""
        grid = self._summary() if self.rules else self._table_rows(self.generators[0])
        heading, *rows = ([_escaped(cell) for cell in row] for row in grid)
        rule = ["---" if column < _TEXT_COLUMNS else "--:" for column in range(len(heading))]
        lines = [f"| {' | '.join(row)} |" for row in (heading, rule, *rows)]
        lines += ["", _escaped(self._setup())]
        for each in self.generators:
            # Indented, as nothing that a generator wrote can end such a block.
            lines += ["", f"### {_escaped(printable(each.name))}: {each.verdict}", ""]
            lines += [f"    {line}".rstrip() for line in self._details(each, with_tables=False)]
        return "\n".join(lines)

    def to_junit(self) -> str:
        """Return JUnit XML with a test case for each generator. One cut short is skipped."""
        tags = [_JUNIT_TAGS.get(each.verdict) for each in self.generators]
        totals = {"failures": "failure", "errors": "error", "skipped": "skipped"}
        counts = {"tests": str(len(tags))} | {key: str(tags.count(t)) for key, t in totals.items()}
        root = ElementTree.Element("testsuites", counts)
        suite = ElementTree.SubElement(root, "testsuite", counts, name="draughts-core bench")
        group = f"bench.{printable(self.rules or 'tables')}"
        for each, tag in zip(self.generators, tags, strict=True):
            name = printable(each.name)
            case = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
            message = {"message": str(each.verdict)} if tag else {}
            details = ElementTree.SubElement(case, tag or "system-out", message)
            details.text = "\n".join(self._details(each))
        ElementTree.indent(root)
        document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
        return f"{document.decode()}\n"

    def _setup(self) -> str:
        table = f"a hash table of {self.hash_mb} MB" if self.hash_mb else "no hash table"
        jobs = counted(self.jobs, "job")
        ours = f"draughts_core {__version__}, {backend()} back end, {jobs}, {table}"
        return f"Rules: {printable(self.rules)}. Ours: {ours}." if self.rules else ours

    def _summary(self) -> list[list[str]]:
        grid = [["generator", "verdict", "asked for", "leaves a second", "ours", "ours/theirs"]]
        grid[0] += ["now/saved"] if self.is_compared else []
        for each in self.generators:
            speed, ratio = each.leaves_per_second, each.ours_over_theirs
            cells = [printable(each.name), each.verdict, each.asked_for]
            cells += [_rate(speed), _rate(speed and ratio and speed * ratio), _times(ratio)]
            if self.is_compared:
                cells.append(_times(each.now_over_saved, "not saved" if speed else "-"))
            grid.append(cells)
        has_speeds = any(each.leaves_per_second for each in self.generators)
        return grid if has_speeds else [row[:_TEXT_COLUMNS] for row in grid]

    def _table_rows(self, generator: GeneratorReport) -> list[list[str]]:
        grid = [["rules", "table", "routes", "depth", "leaves", "seconds", "leaves/s"]]
        grid[0] += ["our leaves/s", "ours/theirs", "checked to"] if self.rules else ["code path"]
        grid[0] += ["now/saved"] if self.is_compared else []
        for row in generator.results:
            leaves, seconds = row.their_leaves or row.leaves, row.their_seconds or row.seconds
            speed, ours = leaves / seconds, row.leaves / row.seconds
            cells = [printable(row.rules), row.table, "merged" if row.merge_routes else "apart"]
            cells += [str(row.depth), f"{leaves:,}", f"{seconds:.3f}", _rate(speed)]
            if self.rules:
                cells += [_rate(ours), _times(speed and ours / speed), str(row.checked_depth)]
            else:
                cells.append(row.code_path)
            cells += [_times(row.now_over_saved, "not saved")] if self.is_compared else []
            grid.append(cells)
        return grid

    def _details(self, generator: GeneratorReport, *, with_tables: bool = True) -> list[str]:
        """Return lines that hold nothing for a terminal to obey, or that XML cannot hold."""
        parts = []
        if generator.conventions:
            parts.append(f"Conventions: {'; '.join(generator.conventions)}.")
        parts.append(generator.covers)
        for number, fault in enumerate(generator.faults, start=1):
            parts.append(f"\nFault {number}: {fault}")
        if generator.results and with_tables:
            parts += format_table(self._table_rows(generator), text_columns=_TEXT_COLUMNS)
        parts += generator.notes
        return [printable(line) for part in parts if part for line in part.split("\n")]


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _rate(speed: float | None) -> str:
    return f"{speed:,.0f}" if speed else "-"


def _times(ratio: float | None, absent: str = "-") -> str:
    """Give three significant digits, with no exponent."""
    return f"{Decimal(f'{ratio:.2e}'):,f}x" if ratio else absent


def _generator_data(generator: GeneratorReport) -> dict[str, Any]:
    return {
        "name": generator.name,
        "verdict": generator.verdict.value,
        "asked_for": generator.asked_for,
        "leaves_per_second": generator.leaves_per_second,
        "ours_over_theirs": generator.ours_over_theirs,
        "now_over_saved": generator.now_over_saved,
        "conventions": list(generator.conventions),
        "cut_short": generator.cut_short,
        "conformance": {"text": generator.covers} if generator.covers else None,
        "results": [asdict(row) for row in generator.results],
        "faults": [fault_data(fault) | {"text": str(fault)} for fault in generator.faults],
    }


def fault_data(fault: Bug | Fault | Failure) -> dict[str, Any]:
    """Return a fault's fields as JSON can hold them."""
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
        misplayed = [
            {"move": str(move), "expected": apply(fault.board, move).fen(), "found": fen}
            for move, fen in fault.misplayed
        ]
        return {
            "kind": "wrong moves",
            "fen": fault.board.fen(),
            "played": [str(move) for move in fault.played],
            "missing": [str(move) for move in fault.missing],
            "extra": [text_of(each) for each in fault.extra],
            "misplayed": misplayed,
            "cause": fault.cause,
            "positions": fault.positions,
        }
    if fault.board and fault.depth:
        return {"kind": "no count", "fen": fault.board.fen(), "depth": fault.depth}
    return {"kind": "error"}
