"""`run`, `compare` and `best`: options, failures and interruptions."""

import gc
import itertools
import multiprocessing
import os
import signal
import statistics
import threading
import time
import weakref
from pathlib import Path

import numpy
import pytest
import torch

import bench_gpu


def busy_for(length_s):
    end = time.perf_counter() + length_s
    while time.perf_counter() < end:
        pass


@pytest.fixture
def ctrl_c_raises():
    """A shell makes its background jobs ignore the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_a_plain_function_is_timed_on_the_cpu():
    result = bench_gpu.run(busy_for, 0.002, repeat=9, device="cpu")
    assert (result.name, result.status, result.device.backend) == ("busy_for", "ok", "cpu")
    assert len(result.samples_s) == 9
    assert min(result.samples_s) >= 0.002
    assert result.median_s == statistics.median(result.samples_s)


def test_work_for_the_cpu_is_timed_there_even_beside_a_gpu(device):
    torch.ones(1, device=device)
    assert bench_gpu.run(numpy.sort, numpy.arange(1000), repeat=3).device.backend == "cpu"
    assert bench_gpu.run(lambda: sorted(range(1000)), repeat=3).device.backend == "cpu"
    rotated = bench_gpu.run(numpy.sort, numpy.arange(1000), cache="rotate", copies=2, batch=2, repeat=3)
    assert (rotated.device.backend, rotated.method.copies) == ("cpu", 2)
    wrong = bench_gpu.run(numpy.sort, numpy.arange(1000), check=numpy.flip)
    assert (wrong.device.backend, wrong.status) == ("cpu", "wrong")
    found = bench_gpu.compare({"right": lambda: sum(range(9)), "wrong": lambda: 0}, check=lambda: 36, repeat=8)
    assert [(row.device.backend, row.status) for row in found.results] == [("cpu", "ok"), ("cpu", "wrong")]


def test_rates_follow_from_the_work(taking):
    result = taking(0.002, flops=4e9, bytes=10**6, items=50, dtype=torch.bfloat16)
    assert (result.flops_per_s, result.bytes_per_s, result.items_per_s) == pytest.approx((2e12, 5e8, 25000))
    assert result.to_dict()["dtype"] == "bf16"


def test_options_reach_the_library(device):
    seen = []
    x = torch.ones(1000, device=device)
    result = bench_gpu.run(
        torch.add, x, x, kwargs={"alpha": 2}, name="twice", params={"n": numpy.int64(1000), "type": x.dtype},
        warmup=5, repeat=4, batch=3, cache="rotate", copies=6, seed=9, cache_bytes=1024, on_result=seen.append,
    )  # fmt: skip
    method = result.method
    assert (method.warmup, len(result.samples_s), method.batch, method.copies, method.seed) == (5, 4, 3, 6, 9)
    assert (result.name, result.params) == ("twice", {"n": 1000, "type": "torch.float32"})
    assert seen == [result]


def test_a_stopping_rule_decides_the_count():
    result = bench_gpu.run(lambda: 1e-3, timer="manual", stop_when=lambda samples_s, elapsed_s: len(samples_s) >= 40)
    assert len(result.samples_s) in (40, 41)


def test_reset_comes_before_every_call_if_asked():
    pile = []
    result = bench_gpu.run(pile.pop, reset=lambda: pile.append(1), restore_every_launch=True, repeat=5, device="cpu")
    assert result.ok and result.method.batch == 1


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"repeats": 3}, TypeError, "did you mean 'repeat'"),
        ({"repeat": 0}, ValueError, "repeat must be at least 1"),
        ({"repeat": 2.5}, TypeError, "repeat must be a whole number"),
        ({"seed": -1}, TypeError, "seed must be a whole number that is not negative"),
        ({"timer": "fast"}, ValueError, "timer: 'fast' is not one of gpu, events"),
        ({"budget": float("nan")}, ValueError, "budget must be a finite number"),
        ({"flops": -1}, ValueError, "flops: a count cannot be -1"),
        ({"copies": 4}, ValueError, "copies applies only"),
        ({"device": "gpu"}, ValueError, "'gpu' is not auto, cpu"),
        ({"check": True}, TypeError, "check must be a callable"),
        ({"rtol": 0.1}, ValueError, "rtol applies only with check"),
        ({"params": [1]}, TypeError, "params must be a dictionary"),
        ({"kwargs": [1]}, TypeError, "kwargs must be a dictionary"),
        ({"init": "noise"}, ValueError, "init: 'noise' is not one of"),
    ],
)
def test_a_bad_option_is_refused_before_any_call(options, error, text):
    with pytest.raises(error, match=text):
        bench_gpu.run(lambda: pytest.fail("it was called"), **options)


def test_mistaken_calls_get_advice():
    with pytest.raises(TypeError, match="Pass the function, not its result"):
        bench_gpu.run(torch.ones(3))
    with pytest.raises(TypeError, match="dictionary of callables"):
        bench_gpu.compare([print, print])
    with pytest.raises(TypeError, match="must return its time in seconds"):
        bench_gpu.run(lambda: None, timer="manual")
    with pytest.raises(bench_gpu.UsageError, match="cannot take a measurement while"):
        bench_gpu.run(lambda: bench_gpu.run(int, repeat=1, device="cpu"), device="cpu")
    with pytest.raises(bench_gpu.UsageError, match="(?i)hip|cuda"):
        bench_gpu.run(int, device="cuda:99")


class Mine(Exception):
    pass


@pytest.mark.parametrize("kind", [Mine, KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize("options", [{}, {"trace": False}, {"cache": "rotate", "copies": 3}])
def test_an_exception_in_any_call_reaches_the_caller_unchanged(device, kind, options):
    x = torch.ones(1000, device=device)

    def failing_at(last, error):
        calls = itertools.count(1)

        def fn(x):
            if next(calls) == last:
                raise error
            return x + 1

        return fn

    for last in (1, 2, 3, 5, 9, 20, 30, 45):
        error = kind("mine")
        with pytest.raises(kind) as caught:
            bench_gpu.run(failing_at(last, error), x, repeat=50, **options)
        assert caught.value is error
        assert caught.traceback[-1].name == "fn"
    assert gc.isenabled()
    assert bench_gpu.run(torch.neg, x, repeat=3, **options).ok


def test_an_exception_in_a_hook_or_a_comparison_reaches_the_caller():
    calls = itertools.count()
    with pytest.raises(ZeroDivisionError):
        bench_gpu.run(int, stop_when=lambda *_: 1 / 0, device="cpu")
    with pytest.raises(ZeroDivisionError):
        bench_gpu.compare({"a": int, "b": lambda: 1 / (next(calls) < 100)}, device="cpu", repeat=100)


@pytest.mark.parametrize("trace", [True, False])
def test_ctrl_c_stops_a_long_measurement(device, trace, ctrl_c_raises):
    x = torch.ones(1000, device=device)
    bench_gpu.run(torch.neg, x, repeat=1, trace=trace)
    fn = id if device == "cpu" else torch.neg  # neither runs Python code, which would notice the signal
    interrupt = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        interrupt.start()
        bench_gpu.run(fn, x, sustain=20, trace=trace, device=device)
    assert time.monotonic() - start < 10


def test_other_threads_run_while_a_built_in_is_measured():
    turns, done = [], threading.Event()

    def count():
        while not done.wait(0.001):
            turns.append(None)

    other = threading.Thread(target=count)
    other.start()
    try:
        bench_gpu.run(id, 1, sustain=2, device="cpu")
    finally:
        done.set()
        other.join()
    assert len(turns) >= 10


def test_compare_pairs_the_samples():
    found = bench_gpu.compare({"old": lambda: 4e-3, "new": lambda: 3e-3, "same": lambda: 4e-3}, timer="manual")
    assert [result.name for result in found] == ["old", "new", "same"]
    assert found.ratio_of("new") == (0.75, (0.75, 0.75), "faster")
    assert found.ratio_of("same").verdict == "tied"
    assert found.ratio_of("old", baseline="new").verdict == "slower"


def test_a_wrong_candidate_has_no_ratio_and_never_wins(device):
    x = torch.rand(1000, device=device)
    candidates = {"right": lambda x: x + x, "wrong": lambda x: x * 3}
    found = bench_gpu.compare(candidates, x, check=lambda x: 2 * x, repeat=8)
    assert (found["wrong"].status, found["wrong"].median_s, found.ratio_of("wrong")) == ("wrong", None, None)
    assert bench_gpu.best(candidates, x, check=lambda x: 2 * x, repeat=8).winner == "right"


def test_best_names_the_winner_and_its_ties():
    found = bench_gpu.best({"slow": lambda: 2e-3, "a": lambda: 1e-3, "b": lambda: 1.001e-3}, timer="manual")
    assert (found.winner, found.tied) == ("a", ["b"])


def test_nothing_of_the_callers_is_kept():
    class Callable:
        def __call__(self, x):
            return x + 1

    fn, x = Callable(), torch.ones(10)
    references = [weakref.ref(fn), weakref.ref(x)]
    gc.disable()
    try:
        bench_gpu.run(fn, x, check=fn, repeat=3, device="cpu")
        del fn, x
        assert [reference() for reference in references] == [None, None]
    finally:
        gc.enable()


def test_ten_thousand_measurements_leak_nothing(device):
    x = torch.ones(4096, device=device)
    # Beside a GPU, "auto" traces a trial of CPU arrays there, and CUPTI's own growth would hide a leak.
    where = "cpu" if device == "cpu" and torch.cuda.is_available() else "auto"

    def used_bytes_after(count):
        for i in range(count):
            colder = {"cache": "rotate", "copies": 2} if i % 10 == 0 else {}
            captured = {"mechanism": "graph"} if i % 10 == 5 and device != "cpu" else {}
            assert bench_gpu.run(torch.neg, x, device=where, repeat=1, warmup=0, batch=1, **colder, **captured).ok
        gc.collect()
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return resident, 0 if device == "cpu" else -torch.cuda.mem_get_info()[0]

    before = used_bytes_after(500)
    after = used_bytes_after(10_000)
    has_cupti = device != "cpu" and os.environ.get("BENCH_TRACE") != "0"  # it keeps up to 4 kB for each measurement
    assert after[0] - before[0] < (45e6 if has_cupti else 4e6)
    assert after[1] - before[1] < 4e6


def test_work_that_is_put_off_is_refused():
    def generator():
        yield

    async def coroutine():
        pass

    for fn in (generator, coroutine, lambda: map(busy_for, [1])):
        with pytest.raises(bench_gpu.UsageError, match="does its work later"):
            bench_gpu.run(fn)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_that_is_forked_during_a_measurement_can_measure():
    calls, started, ended = itertools.count(), threading.Event(), threading.Event()

    def wait():
        if next(calls):
            started.set()
            ended.wait()

    measuring = threading.Thread(target=lambda: bench_gpu.run(wait, repeat=1, device="cpu"))
    measuring.start()
    started.wait()
    child = multiprocessing.get_context("fork").Process(target=lambda: bench_gpu.run(int, repeat=1, device="cpu"))
    child.start()
    child.join(20)
    child.kill()
    ended.set()
    measuring.join()
    assert child.exitcode == 0
