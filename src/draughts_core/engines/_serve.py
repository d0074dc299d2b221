"""The process of a player that is a function. Each line in is a board, and each line out a path,
or the text of a failure."""

import json
import os
import sys
import traceback
from pathlib import Path

from draughts_core import Board, DraughtsError, LiveGame
from draughts_core._base.processes import load_function
from draughts_core.engines._players import cause_in_words

_LONGEST_CAUSE = 1000


def serve(name: str) -> None:
    """Answer until the input ends. The first line only asks whether the function has loaded."""
    with os.fdopen(os.dup(0)) as questions, os.fdopen(os.dup(1), "w", 1) as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        questions.readline()
        if isinstance(function := load_function(name), str):
            print(json.dumps(f"{name} cannot be loaded: {function}"[:_LONGEST_CAUSE]), file=answers)
            return
        print("[]", file=answers)
        for line in questions:
            board = Board.from_dict(json.loads(line))
            try:
                answer: object = LiveGame(board).play(function(board)).moves[0].path
            except (Exception, SystemExit) as cause:
                answer = cause_in_words(cause)[:_LONGEST_CAUSE]
                if not isinstance(cause, DraughtsError):
                    frame = traceback.extract_tb(cause.__traceback__)[-1]
                    answer = f"{answer}, at {Path(frame.filename).name}:{frame.lineno}"
            sys.stdout.flush()
            print(json.dumps(answer), file=answers)
