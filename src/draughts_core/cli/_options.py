"""Options that several commands share."""

import argparse
from collections.abc import Callable

from draughts_core import ENGLISH, RULE_SETS, Board, DraughtsError, Rules
from draughts_core._base.wording import quoted
from draughts_core._core.rules import rules_from_text
from draughts_core.pdn._diagnostics import Code


def whole_number(least: int) -> Callable[[str], int]:
    """Return an argument type for whole numbers from some least one."""

    def convert(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and int(text) >= least):
            raise argparse.ArgumentTypeError(
                f"must be a whole number of at least {least}, not {quoted(text)}"
            )
        return int(text)

    return convert


def name_and_value(example: str) -> Callable[[str], tuple[str, str]]:
    """Return an argument type for ``NAME=VALUE``."""

    def convert(text: str) -> tuple[str, str]:
        name, sign, value = text.partition("=")
        if not (name.strip() and sign):
            raise argparse.ArgumentTypeError(f"{quoted(text)} is not like {example}")
        return name.strip(), value

    return convert


def add_rules(parser: argparse.ArgumentParser, meaning: str = "the rule set (english)") -> None:
    """Add ``--rules``."""
    parser.add_argument(
        "--rules",
        type=_rules,
        metavar="NAME",
        help=f"{meaning}: {', '.join(RULE_SETS)}. Options may follow, as in english,width=6",
    )


def _rules(text: str) -> Rules:
    try:
        return rules_from_text(text)
    except DraughtsError as cause:
        raise argparse.ArgumentTypeError(str(cause)) from None


def add_reading(parser: argparse.ArgumentParser) -> None:
    """Add the options for reading PDN."""
    add_rules(parser, "the rule set, where no GameType tag gives one")
    parser.add_argument("--encoding", help="of text that is not UTF-8, such as cp1251")


def add_counting(parser: argparse.ArgumentParser) -> None:
    """Add the options for counting leaves."""
    parser.add_argument("--jobs", type=whole_number(1), default=1, metavar="N", help="cores to use")
    parser.add_argument(
        "--hash-mb", type=whole_number(0), default=0, metavar="MB", help="size of a hash table"
    )
    parser.add_argument(
        "--merge-routes",
        action=argparse.BooleanOptionalAction,
        help="whether captures with the same ends and victims count as one move",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_ignore(parser: argparse.ArgumentParser) -> None:
    """Add ``--ignore``."""
    parser.add_argument(
        "--ignore",
        action="extend",
        type=_codes,
        default=[],
        metavar="CODE",
        help="leave a kind of diagnostic out; repeat it, or join codes with commas",
    )


def _codes(text: str) -> list[str]:
    codes, known = [code.strip() for code in text.split(",")], [code.label for code in Code]
    for code in codes:
        if code not in known:
            message = f"{quoted(code)} is not a code; there are {', '.join(known)}"
            raise argparse.ArgumentTypeError(message)
    return codes


def board_for(fen: str | None, rules: Rules | None) -> Board:
    """Return the board that ``--fen`` and ``--rules`` describe."""
    return Board(rules or ENGLISH) if fen is None else Board.from_fen(fen, rules=rules or ENGLISH)
