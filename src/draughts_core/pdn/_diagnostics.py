"""What can be wrong with a PDN file, and how it is reported."""

import enum
from typing import Any, NamedTuple

from attrs import astuple, field, frozen

from draughts_core._base.errors import DraughtsError, ValueEnum, as_member
from draughts_core._base.public import exported_from
from draughts_core._base.wording import printable
from draughts_core._core.board import Board

exported = exported_from("draughts_core.pdn")


@exported
class Severity(ValueEnum):
    """How much a diagnostic matters."""

    #: The game cannot be trusted.
    ERROR = "error"
    #: Something was read by a guess, or the data looks wrong.
    WARNING = "warning"
    #: The text departs from PDN 3.0's rules for writing. Reported only when strict.
    STYLE = "style"


@exported
@frozen
class Suggestion:
    """The one change of a move with which the rest of its line replays.

    Attributes:
        ply: The move's place, from 1. It may come before the one that could not be played.
        written: What the file says.
        meant: What was most likely meant.
    """

    ply: int
    written: str
    meant: str

    def __reduce__(self) -> tuple[Any, ...]:
        return Suggestion, astuple(self)


def _as_severity(severity: Severity | str) -> Severity:
    return as_member("severity", severity, Severity)


@exported
@frozen
class Diagnostic:
    """One thing wrong with a file. ``str()`` gives ``line:column: severity: message [code]``.

    Attributes:
        severity: How much it matters.
        code: A name that never changes, such as ``illegal-move``.
        message: The cause, in plain words.
        game: The game's place in its file, from 1.
        line: The line in the file, from 1. A game that a program built has no text, and gives 1.
        column: The character in that line, from 1.
        ply: For a move, its place in the game, from 1.
        fen: For a move, the position that it is played in.
        suggestion: For a wrong move, what was meant, where one answer is clearly the best.
        file: The file, where a folder or a zip was read. ``str()`` then begins with it.
    """

    severity: Severity = field(converter=_as_severity)
    code: str
    message: str
    game: int
    line: int
    column: int
    ply: int | None = None
    fen: str | None = None
    suggestion: Suggestion | None = None
    file: str | None = None

    def __str__(self) -> str:
        place = f"{printable(self.file) + ':' if self.file else ''}{self.line}:{self.column}"
        return f"{place}: {self.severity.value}: {self.message} [{self.code}]"

    def __reduce__(self) -> tuple[Any, ...]:
        return Diagnostic, astuple(self, recurse=False)


@exported
class PdnError(DraughtsError):
    """A game cannot be replayed or written, or a file holds no game.

    Attributes:
        diagnostic: The fault in the text that caused it, if there is one.
    """

    diagnostic: Diagnostic | None

    def __init__(self, message: str, diagnostic: Diagnostic | None = None) -> None:
        super().__init__(message)
        self.diagnostic = diagnostic


class Code(enum.Enum):
    """Every kind of diagnostic. The names are a promise to users: add, but never rename."""

    ILLEGAL_MOVE = "illegal-move", Severity.ERROR
    AMBIGUOUS_MOVE = "ambiguous-move", Severity.ERROR
    DAMAGED_MOVE = "damaged-move", Severity.ERROR
    UNKNOWN_MOVE = "unknown-move", Severity.ERROR
    BAD_FEN = "bad-fen", Severity.ERROR
    DAMAGED_TAG = "damaged-tag", Severity.ERROR
    UNCLOSED_COMMENT = "unclosed-comment", Severity.ERROR
    UNCLOSED_VARIATION = "unclosed-variation", Severity.ERROR
    UNMATCHED_BRACKET = "unmatched-bracket", Severity.ERROR
    BAD_RULES_TAG = "bad-rules-tag", Severity.ERROR
    UNSUPPORTED_RULES = "unsupported-rules", Severity.ERROR
    RULES_NEEDED = "rules-needed", Severity.ERROR
    BAD_ENCODING = "bad-encoding", Severity.ERROR
    TOO_DEEP = "too-deep", Severity.ERROR
    TOO_LARGE = "too-large", Severity.ERROR
    DAMAGED_ARCHIVE = "damaged-archive", Severity.ERROR
    NOT_PDN = "not-pdn", Severity.ERROR
    NO_GAME = "no-game", Severity.ERROR
    UNCLEAR_OWNER = "unclear-owner", Severity.ERROR
    TOO_MANY_ROUTES = "too-many-routes", Severity.ERROR

    GUESSED_ENCODING = "guessed-encoding", Severity.WARNING
    ESCAPED_LINE_ENDS = "escaped-line-ends", Severity.WARNING
    GUESSED_RULES = "guessed-rules", Severity.WARNING
    RULES_MISMATCH = "rules-mismatch", Severity.WARNING
    GUESSED_MOVE = "guessed-move", Severity.WARNING
    GUESSED_TURN = "guessed-turn", Severity.WARNING
    GUESSED_TAG = "guessed-tag", Severity.WARNING
    GUESSED_RESULT = "guessed-result", Severity.WARNING
    GUESSED_VARIATION = "guessed-variation", Severity.WARNING
    MISSING_MOVES = "missing-moves", Severity.WARNING
    PASSED_OVER = "passed-over", Severity.WARNING
    PROSE = "prose", Severity.WARNING
    SUSPECT_COMMENT = "suspect-comment", Severity.WARNING
    REPEATED_TAG = "repeated-tag", Severity.WARNING
    RESULT_MISMATCH = "result-mismatch", Severity.WARNING
    BAD_RESULT = "bad-result", Severity.WARNING
    BAD_PLY_COUNT = "bad-ply-count", Severity.WARNING
    BAD_DATE = "bad-date", Severity.WARNING
    TOO_MANY_PIECES = "too-many-pieces", Severity.WARNING

    MOVE_NOTATION = "move-notation", Severity.STYLE
    TERMINATOR = "terminator", Severity.STYLE
    RESULT_SCALE = "result-scale", Severity.STYLE
    DATE_FORMAT = "date-format", Severity.STYLE
    FEN_FORMAT = "fen-format", Severity.STYLE
    PLAY_AFTER_DRAW = "play-after-draw", Severity.STYLE

    def __init__(self, label: str, severity: Severity) -> None:
        self.label = label
        self.severity = severity


class Finding(NamedTuple):
    """A diagnostic before it has been given a game and a line."""

    code: Code
    message: str
    #: In the game's text.
    offset: int = 0
    #: The tag that it is about, where the offset is still to be looked up.
    tag: str = ""
    #: These three place a faulty move.
    board: Board | None = None
    ply: int | None = None
    move_number: int | None = None
    suggestion: Suggestion | None = None
    suggestion_path: tuple[int, ...] = ()

    @property
    def is_error(self) -> bool:
        """Whether the game cannot be trusted."""
        return self.code.severity is Severity.ERROR


UNDECODED_BYTES = (
    "these bytes are not valid in the file's encoding; check encoding=, "
    "and whether files in two encodings were joined"
)


def file_error(code: Code, message: str) -> PdnError:
    """Build the error for a whole file."""
    return PdnError(message, Diagnostic(code.severity, code.label, message, 1, 1, 1))


def no_game(cause: str) -> PdnError:
    """Build the error for a file that holds no game."""
    return file_error(Code.NO_GAME, f"no game found: {cause}")


def undecodable(cause: UnicodeError) -> PdnError:
    """Build the error for a file that was opened as text in the wrong encoding."""
    return PdnError(
        f"the file cannot be decoded ({cause}); give its path, or open it in binary mode"
    )
