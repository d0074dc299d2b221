import subprocess
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from helpers import COMMAND, any_board, board, each_rule_set, fits_kernel, python
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import bench


def walked(start, depth):
    children = (dc.apply(start, move) for move in dc.legal_moves(start))
    return sum(walked(child, depth - 1) for child in children) if depth else 1


@pytest.mark.parametrize("table", bench.tables(), ids=lambda t: f"{t.board.rules!r}-{t.name}")
def test_the_published_tables(table):
    most = 40_000_000 if fits_kernel(table.board.rules) else 50_000
    counts = [count for count in table.counts if count <= most]
    assert [dc.perft(table.board, depth + 1) for depth in range(len(counts))] == counts
    assert dc.perft(table.board, len(counts), hash_mb=1) == counts[-1]


@given(any_board, st.integers(0, 3))
def test_perft_is_a_walk_of_the_public_api(start, depth):
    assert dc.perft(start, depth) == walked(start, depth)


@each_rule_set
def test_divide(rules):
    start = dc.Board(rules)
    expected = {move: walked(dc.apply(start, move), 3) for move in dc.legal_moves(start)}
    assert list(dc.divide(start, 4).items()) == list(expected.items())


@pytest.mark.parametrize("hash_mb", [0, 1])
def test_jobs(hash_mb):
    depth, count = (11, 85242128) if dc.backend() == "c" else (6, 36768)
    assert dc.perft(dc.Board(), depth, jobs=3, hash_mb=hash_mb) == count
    assert dc.perft(board("B:W6:B1"), 9, jobs=3, hash_mb=hash_mb) == 0


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_an_executor(pool):
    with pool(2) as executor:
        assert dc.perft(dc.Board(), 7, executor=executor) == 179740
        assert dc.divide(dc.Board(), 3, executor=executor) == dc.divide(dc.Board(), 3)


@pytest.mark.slow
def test_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    settings["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, **settings) as cluster,
        cluster.get_client() as client,
    ):
        assert dc.perft(dc.Board(), 7, executor=client.get_executor()) == 179740


def test_a_count_past_64_bits_does_not_wrap():
    start, depth = board("B:WK32:BK1"), 60
    ways = {start.position: (start, 1)}
    for _ in range(depth):
        later = {}
        for at, count in ways.values():
            for move in dc.legal_moves(at):
                child = dc.apply(at, move)
                later[child.position] = child, count + later.get(child.position, (0, 0))[1]
        ways = later
    expected = sum(count for _, count in ways.values())
    assert expected > 2**64
    assert dc.perft(start, depth, hash_mb=32) == expected


@pytest.mark.parametrize(
    ("depth", "options", "error"),
    [
        (-1, {}, dc.DraughtsError),
        (10**5000, {}, dc.DraughtsError),
        (2.0, {}, TypeError),
        (2, {"jobs": 0}, dc.DraughtsError),
        (2, {"hash_mb": -1}, dc.DraughtsError),
        (2, {"executor": 2}, TypeError),
    ],
    ids=range(6),
)
def test_bad_arguments(depth, options, error):
    with pytest.raises(error):
        dc.perft(dc.Board(), depth, **options)


@pytest.mark.parametrize(
    "options", ["", "jobs=2", "hash_mb=8", "jobs=2, hash_mb=8"], ids=lambda text: text or "plain"
)
def test_ctrl_c_stops_an_endless_count(options):
    code = (
        "import draughts_core as dc, signal, threading\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()\n"
        f"dc.perft(dc.Board(), 255, {options})"
    )
    # The timer's thread can only run if the count lets go of the GIL.
    ran = subprocess.run([COMMAND[0], "-c", code], capture_output=True, text=True, timeout=60)
    assert ran.stderr.split()[-1] == "KeyboardInterrupt"


def test_a_worker_that_dies_is_an_error_and_no_hang():
    ran = python(
        "import draughts_core as dc, multiprocessing, threading, time\n"
        "def kill_one():\n"
        "    while not multiprocessing.active_children(): time.sleep(0.1)\n"
        "    time.sleep(1); multiprocessing.active_children()[0].kill()\n"
        "threading.Thread(target=kill_one).start()\n"
        "try: dc.perft(dc.Board(), 255, jobs=2)\n"
        "except ChildProcessError as error: print(error, multiprocessing.active_children())",
        DRAUGHTS_CORE_BACKEND="python",
    )
    assert (ran.stdout, ran.stderr) == ("a worker process died, so the work was given up []\n", "")


def test_tasks_are_taken_back_if_the_executor_refuses_one():
    sent = []

    class Full:
        def submit(self, *_task):
            if len(sent) == 5:
                raise RuntimeError("the queue is full")
            sent.append(Future())
            return sent[-1]

    with pytest.raises(RuntimeError, match="the queue is full"):
        dc.perft(dc.Board(), 7, executor=Full())
    assert [future.cancelled() for future in sent] == [True] * 5


def test_every_rule_set_has_a_table_and_each_says_whether_it_is_published():
    assert {table.board.rules.name for table in bench.tables()} == set(dc.RULE_SETS)
    assert all(t.published != t.source.startswith("unpublished") for t in bench.tables())
