"""Time the API and PDN beside the libraries on PyPI, and draw the chart for the docs.

Each peer is installed into an environment of its own under build/, as two share an import
name. The libraries take turns, and each keeps its best round.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import NamedTuple

import draughts_core as dc
from draughts_core import pdn

HERE = Path(__file__).parent
BASELINE = "py-draughts 1.10.1"


class Library(NamedTuple):
    name: str
    worker: str
    depth: int  # for about a second of walking
    requirement: str = ""
    backend: str = ""
    reads_pdn: bool = True


LIBRARIES = [
    Library("draughts_core, C", "draughts_core", 8, backend="c"),
    Library("draughts_core, Python", "draughts_core", 7, backend="python"),
    Library(BASELINE, "py_draughts", 6, "py-draughts==1.10.1"),
    Library("OpenSpiel 2.0.2", "open_spiel", 7, "open_spiel==2.0.2", reads_pdn=False),
    Library("pydraughts 0.6.7", "pydraughts", 4, "pydraughts==0.6.7", reads_pdn=False),
]


def interpreter(library: Library) -> str:
    """Return the Python that has a library, and install it first if need be."""
    if not library.requirement:
        return sys.executable
    folder = HERE.parent / "build" / "peers" / library.requirement.replace("==", "-")
    python = str(folder / ("Scripts" if os.name == "nt" else "bin") / "python")
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", library.requirement], check=True)
        (folder / "ready").touch()
    return python


def race(task: str, entries: dict[Library, tuple[object, int]], rounds: int) -> dict[str, float]:
    """Run a task with each library's argument, and print the rates and any wrong counts."""
    counts: dict[Library, int] = {}
    rates: dict[str, float] = {}
    for _ in range(rounds):
        for library, (argument, _) in entries.items():
            words = [
                interpreter(library),
                HERE / "workers.py",
                f"{task}_{library.worker}",
                str(argument),
            ]
            environment = os.environ | {"DRAUGHTS_CORE_BACKEND": library.backend}
            ran = subprocess.run(words, env=environment, stdout=subprocess.PIPE, check=True)
            counts[library], seconds = json.loads(ran.stdout.splitlines()[-1])
            rates[library.name] = max(rates.get(library.name, 0), counts[library] / seconds)
    for library, (_, right) in entries.items():
        rate, count = rates[library.name], counts[library]
        verdict = "right" if count == right else f"WRONG, should be {right:,}"
        ratio = rate / rates[BASELINE]
        print(f"  {library.name:24}{rate:>12,.0f}{ratio:>9.3g}x  {count:,}: {verdict}")
    return rates


def draw(panels: dict[str, dict[str, float]], file: Path) -> None:
    """Save the rates as bars."""
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "peers"})
    heights = [len(rates) for rates in panels.values()]
    figure, axes = pyplot.subplots(
        len(panels), figsize=(7, 5.5), height_ratios=heights, layout="constrained"
    )
    for axis, (title, rates) in zip(axes, panels.items(), strict=True):
        colors = ["#3b7a57" if name.startswith("draughts_core") else "#999999" for name in rates]
        bars = axis.barh(list(rates), list(rates.values()), color=colors)
        axis.bar_label(
            bars, [f"{rate / rates[BASELINE]:.3g}x" for rate in rates.values()], padding=3
        )
        axis.set_title(title, loc="left", fontsize=11)
        axis.xaxis.set_major_formatter("{x:,.0f}")
        axis.locator_params(axis="x", nbins=5)
        axis.spines[["top", "right"]].set_visible(False)
        axis.margins(x=0.1)
        axis.invert_yaxis()
    figure.savefig(file, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pdn", type=Path, default=HERE.parent / "examples" / "sample.pdn")
    parser.add_argument("--games", type=int, default=2000, help="cut or repeat the file to this")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, help="an .svg file; needs matplotlib")
    options = parser.parse_args()

    walking, replaying = "Leaves a second, through the API", "PDN moves read and replayed a second"
    print(walking)
    depths = {lib: (lib.depth, dc.perft(dc.Board(), lib.depth)) for lib in LIBRARIES}
    panels = {walking: race("walk", depths, options.rounds)}

    print(replaying)
    texts = re.split(r"\n\n(?=\[Event )", options.pdn.read_text(encoding="utf-8").strip())
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "games.pdn")
        file.write_text("\n\n".join(texts[n % len(texts)] for n in range(options.games)), "utf-8")
        plies = sum(len(game.mainline) for game in pdn.read(file))
        readers = {library: (file, plies) for library in LIBRARIES if library.reads_pdn}
        panels[replaying] = race("replay", readers, options.rounds)
        print(exporting := "Moves of a game in progress written as PDN a second")
        panels[exporting] = race("export", readers, options.rounds)
    if options.chart:
        draw(panels, options.chart)


if __name__ == "__main__":
    main()
