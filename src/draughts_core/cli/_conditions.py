"""The conditions on games that ``find`` and ``stats`` take."""

import argparse

from draughts_core.cli._options import name_and_value
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import note
from draughts_core.pdn._archive._search import CONDITIONS
from draughts_core.pdn._archive._selection import Selection
from draughts_core.pdn._reading import GameReader


def add_conditions(parser: argparse.ArgumentParser) -> None:
    """Declare the conditions on games. They are gathered in ``conditions`` and ``repeats``."""
    parser.set_defaults(conditions={})
    for name, (_, metavar, description) in CONDITIONS.items():
        kind = name_and_value("Event=Open") if name == "tag" else str
        parser.add_argument(
            f"--{name}", action=_Gather, type=kind, metavar=metavar, help=description
        )
    parser.add_argument("--unique", action="store_true", help="drop true copies of another game")
    looser = parser.add_mutually_exclusive_group()
    for name, shared in (("same_players", "moves and players"), ("same_moves", "moves")):
        looser.add_argument(
            f"--{name.replace('_', '-')}",
            action="store_const",
            const=name,
            dest="repeats",
            help=f"drop the games that have another's {shared}, whatever else differs",
        )


class _Gather(argparse.Action):
    def __call__(
        self, _parser: object, options: argparse.Namespace, value: object, _flag: object = None
    ) -> None:
        values = [*options.conditions.get(self.dest, ()), value]
        options.conditions = options.conditions | {self.dest: values}


def selection_for(
    reader: GameReader,
    report: Report,
    conditions: dict[str, list[object]],
    repeats: str | None,
    *,
    unique: bool,
) -> Selection:
    """Return the search that :func:`add_conditions` has gathered."""
    repeats = repeats or ("true_copy" if unique else None)
    return Selection(reader, conditions, repeats, report.fail, note)
