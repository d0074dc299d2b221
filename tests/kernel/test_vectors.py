"""Each vector path counts as the scalar one does."""

import itertools
import os
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from helpers import ROOT, board, crowded, needs_kernel, skip_if_too_wide

import draughts_core as dc
from draughts_core._api.perft import leaf_counter
from draughts_core._core.geometry import ORTHOGONAL, Geometry
from draughts_core._core.options import Priority
from draughts_core._core.reference import LeafCounter

pytestmark = needs_kernel
#: Ask NumPy and not the kernel, whose choice is being tested.
CPU_FEATURES = (np.core if np.__version__ < "2" else np._core)._multiarray_umath.__cpu_features__
ON_X86 = [("256", "AVX2", "AVX2"), ("512", "AVX512VPOPCNTDQ", "AVX-512")]
ON_ARM = [("256", "ASIMD", "NEON")]
KERNEL = ROOT / "src" / "draughts_core" / "_kernel"
IS_FULL_BUILD = os.environ.get("DRAUGHTS_CORE_KERNEL") == "required"
ACCEPTED = [
    rules.with_options(merge_routes=merged)
    for rules in (
        *dc.RULE_SETS.values(),
        dc.ENGLISH.with_options(width=10, height=12, forced_capture=False),
        dc.ITALIAN.with_options(width=12, height=10, capture_priority=("most-kings",)),
        dc.ENGLISH.with_options(width=8, height=14),
        dc.RUSSIAN.with_options(width=14, height=14),
        dc.THAI.with_options(width=12, height=12, crowns_in_passing=True),
        dc.ENGLISH.with_options(flying_kings=True),
        dc.ENGLISH.with_options(men_capture_backwards=True, forced_capture=False),
        dc.RUSSIAN.with_options(flying_kings=False),
        dc.TURKISH.with_options(flying_kings=False, men_capture_backwards=True),
        *(
            evolve(base, movement=base._movement._replace(stops_behind_last_king=True))
            for base in (dc.INTERNATIONAL, dc.RUSSIAN, dc.TURKISH)
        ),
        evolve(dc.ENGLISH, geometry=Geometry(6, 6), start_rows=(0, 1)),
        evolve(dc.RUSSIAN, geometry=Geometry(8, 12, mirrored=True)),
        evolve(dc.TURKISH, geometry=Geometry(6, 4, lines=ORTHOGONAL), start_rows=(0,)),
    )
    for merged in (False, True)
]


def ending(rules, rng):
    """A few men and kings of each colour, after some moves that may have begun king runs."""
    inner = [square for square in rules.squares if 0 < rules.locate(square)[0] < rules.height - 1]
    squares = rng.sample(inner, rng.randint(4, 9))
    names = [f"K{s}" if i < 2 or rng.random() < 0.3 else str(s) for i, s in enumerate(squares)]
    now = board(f"W:W{','.join(names[::2])}:B{','.join(names[1::2])}", rules)
    for _ in range(rng.randint(0, 6)):
        now = dc.apply(now, rng.choice(moves)) if (moves := dc.legal_moves(now)) else now
    return now


def cases(rules, how_many):
    """Crowded set-ups, endings and positions from play, each to a depth that fills some vectors."""
    rng, played = random.Random(1), dc.Board(rules)
    for number in range(how_many):
        for _ in range(rng.randint(1, 12)):
            moves = dc.legal_moves(played)
            played = dc.apply(played, rng.choice(moves)) if moves else dc.Board(rules)
        start = (crowded, ending)[number % 3](rules, rng) if number % 3 < 2 else played
        yield start, next((depth for depth in range(1, 9) if dc.perft(start, depth) > 20_000), 9)


def counter(rules, bits, hash_mb=0):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAUGHTS_CORE_VECTOR", bits)
        return leaf_counter(rules, hash_mb)


@pytest.mark.parametrize("rules", ACCEPTED, ids=repr)
@pytest.mark.parametrize(("bits", "flag", "path"), ON_ARM if CPU_FEATURES.get("ASIMD") else ON_X86)
def test_on_this_cpu(rules, bits, flag, path):
    if not CPU_FEATURES.get(flag):
        pytest.skip(f"this CPU has no {path}")
    if not IS_FULL_BUILD and counter(dc.ENGLISH, bits).path != f"vector, {path}":
        pytest.skip("a build from source may hold one width of vector, or with MinGW none")
    skip_if_too_wide(rules)
    scalar, vector, hashed = counter(rules, "0"), counter(rules, bits), counter(rules, bits, 1)
    assert (scalar.path, vector.path) == ("scalar", f"vector, {path}")
    reference = LeafCounter(rules, 0)
    for start, _ in cases(rules, 9):
        assert vector.count(start._state, 3) == reference.count(start._state, 3), start
    for start, depth in cases(rules, 100):
        counts = {each.count(start._state, depth) for each in (scalar, vector, hashed)}
        assert len(counts) == 1, (start, depth)


@pytest.mark.parametrize("missing", [0, pytest.param(4, marks=pytest.mark.exhaustive)])
def test_more_routes_than_the_vectors_follow(missing):
    rules = dc.RUSSIAN.with_options(width=14, height=14)
    men = "c13 e13 g13 i13 k13 g11 i11 e9 g9 k9 m9 g7 k7 m7 c5 g5 c3 e3 g3 i3 k3 m3 e7 i5 k11 c9"
    start = board(f"W:WKd2:B{','.join(men.split()[: 26 - missing])}", rules)
    skip_if_too_wide(rules)

    def count(bits):
        try:
            return counter(rules, bits).count(start._state, 3)
        except dc.DraughtsError as error:
            return str(error)

    assert count("512") == count("0")
    assert isinstance(count("0"), int) == bool(missing)


def test_routes_that_meet_on_their_third_hop():
    start = board("B:Wb4,c4,f4,h4,a3,c3,d3,f3,h3,b2,d2,e2,f2:Bc7,f7", dc.TURKISH)
    assert dc.perft(start, 3) == LeafCounter(dc.TURKISH, 0).count(start._state, 3)


@pytest.mark.parametrize("base", [dc.ITALIAN, dc.SPANISH, dc.INTERNATIONAL], ids=repr)
def test_rankings_that_are_in_no_catalogue(base):
    for ranking in (*zip(Priority), *itertools.permutations(Priority, 2)):
        rules = evolve(base, movement=base._movement._replace(ranking=ranking))
        scalar, vector = counter(rules, "0"), counter(rules, "512")
        for start, depth in cases(rules, 15):
            assert vector.count(start._state, depth) == scalar.count(start._state, depth), ranking


def in_c(value):
    if isinstance(value, tuple):
        return f"{{{', '.join(map(in_c, value))}}}"
    upper, lower = divmod(value, 2**64)
    return f"((Bitboard){upper}u << 64 | {lower}u)" if upper else f"{lower}u"


@pytest.mark.skipif(
    not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")),
    reason="needs GCC and QEMU for Arm",
)
@pytest.mark.slow
def test_neon_by_emulation(tmp_path):
    from draughts_core._kernel.description import _movement

    calls, expected = [], []
    for rules in ACCEPTED:
        fields = ", ".join(f".{k} = {in_c(v)}" for k, v in _movement(rules).items() if v != ())
        for start, depth in cases(rules, 20):
            if not start._state[4]:
                calls.append(
                    f"count((Movement){{{fields}}}, (State){in_c(start._state[:4])}, {depth});"
                )
                expected.append(f"vector, NEON {counter(rules, '0').count(start._state, depth)}")
    (tmp_path / "calls.h").write_text("\n".join(calls))
    sources = [*KERNEL.glob("engine/*.c"), *KERNEL.glob("perft/**/*.c")]
    build = ["aarch64-linux-gnu-gcc", "-std=c11", "-O1", "-static", f"-I{KERNEL}", f"-I{tmp_path}"]
    main, program = Path(__file__).parent / "emulated.c", tmp_path / "emulated"
    subprocess.run([*build, *sources, main, "-o", program], check=True)
    ran = subprocess.run(["qemu-aarch64", program], capture_output=True, text=True, check=True)
    assert ran.stdout.splitlines() == expected
