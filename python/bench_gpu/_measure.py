"""`run`, `compare` and `best`: choosing a device and a stream, and calling the C++ library."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core, _devices, _frameworks, _options
from ._case import Case
from ._frameworks import HOST, Place
from ._result import Result, plain_params, plain_text
from ._results import Comparison, Ranking
from ._streams import Streams

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Engine = Callable[[_core.Device, list[Case], dict[str, Any]], str]

_TRIAL_OPTIONS = ("timer", "mechanism", "trace", "waits", "audit", "device_warmup")

#: Each is called with every result.
listeners: list[Callable[[Result], object]] = []

# Measurements would disturb each other, and a process has one trace.
_lock = threading.RLock()
_is_measuring = False


def _forget_parent() -> None:
    """A forked process does not have the thread that was measuring."""
    global _lock, _is_measuring
    _lock, _is_measuring = threading.RLock(), False


os.register_at_fork(after_in_child=_forget_parent)


def run(fn: Callable[..., Any], /, *args: Any, **options: Unpack[_options.Options]) -> Result:
    """Times `fn(*args)`.

    Tensors among the arguments are copied, so the caller's stay unchanged. An exception in `fn` is raised here. Any
    other failure, such as a failed check, is the result's status.
    """
    return _measure(_core.run, {options.get("name") or _name_of(fn): fn}, args, options)[0][0]


def compare(
    callables: Mapping[str, Callable[..., Any]], /, *args: Any, **options: Unpack[_options.Options]
) -> Comparison:
    """Times the callables in turns, each on its own copy of `args`. The first is the baseline."""
    return Comparison(_measure(_core.compare, _named(callables, options), args, options)[0])


def best(callables: Mapping[str, Callable[..., Any]], /, *args: Any, **options: Unpack[_options.Options]) -> Ranking:
    """Times each callable, and then compares the fastest of them in turns."""
    results, found = _measure(_core.best, _named(callables, options), args, options)
    return Ranking(results, found["winner"], found["tied"])


def _name_of(fn: Any) -> str:
    if isinstance(fn, functools.partial):
        return _name_of(fn.func)
    return str(getattr(fn, "__name__", type(fn).__name__)).strip("<>")


def _named(callables: Any, options: Mapping[str, Any]) -> Mapping[str, Callable[..., Any]]:
    if not isinstance(callables, Mapping) or not callables:
        raise TypeError('expected a dictionary of callables, such as {"old": f, "new": g}')
    if options.get("name"):
        raise _core.UsageError("name applies only to run: here, the dictionary's keys are the names")
    return callables


def _measure(
    engine: _Engine, callables: Mapping[str, Callable[..., Any]], args: tuple[Any, ...], given: Mapping[str, Any]
) -> tuple[list[Result], dict[str, Any]]:
    options = _options.checked(given)
    params = plain_params(options.get("params", {}))
    with _lock:
        if _is_measuring:
            raise _core.UsageError("a callable cannot take a measurement while it is being measured")
        asked = _devices.named_place(options.get("device", "auto"))
        cases = [Case(plain_text(name), fn, args, options) for name, fn in callables.items()]
        found = _measure_where_they_work(engine, cases, asked, options)
    results = [Result(row | {"params": params}) for row in found["results"]]
    for result in results:
        for listener in [*listeners, *([options["on_result"]] if "on_result" in options else [])]:
            listener(result)
    return results, found


def _measure_where_they_work(
    engine: _Engine, cases: list[Case], asked: Place | None, options: dict[str, Any]
) -> dict[str, Any]:
    places = [place for case in cases for place in case.places]
    gpu = next((place for place in places if place != HOST), None)
    if gpu and asked == HOST:
        raise _core.UsageError(
            f"device is cpu, but the callable's arrays are on {gpu}, so only the launches would be timed. "
            "For the host's time with a wait for the GPU, use timer='cpu'"
        )
    if known := asked or gpu:
        return _measure_on(known, engine, cases, options)

    # No array shows a GPU, but the callable may still launch work on one.
    guess = _devices.gpu_in_use() if options.get("timer") != "manual" else None
    if guess and guess.backend not in _devices.backends() and not places:
        raise _core.UsageError(
            f"this process uses {guess}, and bench_gpu was built without {guess.backend}. Install it again where the "
            "GPU's toolkit is found or, if the callable uses only the CPU, pass device='cpu'"
        )
    if not guess or guess.backend not in _devices.backends():
        return _measure_on(HOST, engine, cases, options)
    if places:
        # The arrays are on the CPU. A brief trial of the GPU leaves out what applies only to them, such as rotation.
        trial = {name: options[name] for name in _TRIAL_OPTIONS if name in options} | {"repeat": 1}
        is_idle = _left_gpu_idle(_measure_on(guess, _core.run, cases, trial), has_arrays=True)
        return _measure_on(HOST if is_idle else guess, engine, cases, options)
    found = _measure_on(guess, engine, cases, options)
    return _measure_on(HOST, engine, cases, options) if _left_gpu_idle(found, has_arrays=False) else found


def _left_gpu_idle(found: dict[str, Any], has_arrays: bool) -> bool:
    """A case that fails its check ends before its work is looked for, so it says nothing either way."""
    rows = [Result(row) for row in found["results"]]
    rows = [row for row in rows if not row.reason.startswith("the check failed")]
    if not rows:
        return has_arrays
    return all(row.queued_nothing or (has_arrays and row.warns("no_device_work")) for row in rows)


def _measure_on(place: Place, engine: _Engine, cases: list[Case], options: dict[str, Any]) -> dict[str, Any]:
    global _is_measuring
    options, warnings = _with_cold_cache(place, cases, options)
    device = _devices.open_device(place)
    no_trace = ""
    on_side_stream = False
    if place != HOST:
        if options.get("timer", "gpu") == "gpu" and "mechanism" not in options:
            no_trace = device.why_no_trace() if options.get("trace", True) else "it is turned off"
        # The trace needs no graph. Graphs have crashed under ROCm's wheels, so there they must be asked for.
        needs_graphs = bool(no_trace) and place.backend == "cuda" and options.get("cache") != "flush"
        may_capture = options.get("mechanism") == "graph" or (needs_graphs and all(c.suits_graphs() for c in cases))
        for case in cases:
            case.may_capture = may_capture
        on_side_stream = may_capture or not all(f.is_on_default_stream(place) for f in _frameworks.loaded())

    cache_bytes = options.get("cache_bytes", device.cache_bytes)
    rotates = options.get("cache") == "rotate"
    if place != HOST and (rotates or device.free_bytes() < 4 * cache_bytes + _argument_bytes(cases)):
        for framework in _frameworks.loaded():
            framework.release_cached_memory()
    with contextlib.ExitStack() as scope:
        streams = Streams(place, on_side_stream, scope)
        for case in cases:
            case.prepare(place, streams, cache_bytes if rotates else None, scope)
        try:
            _is_measuring = True
            found: dict[str, Any] = json.loads(engine(_devices.open_device(place, on_side_stream), cases, options))
        finally:
            _is_measuring = False
    of_case = {case.name: case.warnings for case in cases}
    for row in found["results"]:
        if row["status"] == "ok":
            row["warnings"] += of_case.get(row["name"], []) + warnings + _warn_of_queue(row, no_trace)
        if "init" in options and row["method"]["init"] == "user":
            row["method"]["init"] = options["init"]
    return found


def _argument_bytes(cases: list[Case]) -> int:
    """A copy, its saved contents, and the copy that the audit makes."""
    return 3 * sum(span.size for case in cases for span in case.arguments.spans)


def _with_cold_cache(place: Place, cases: list[Case], options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Replaces a rotation that would leave data in the cache with a flush. Returns the options, and any warning."""
    if options.get("cache") != "rotate":
        return options, []
    cause = next((f"{case.name} cannot rotate: {why}" for case in cases if (why := case.why_not_rotated(place))), "")
    if not cause:
        return options, []
    if "mechanism" in options or options.get("batch", 1) > 1:
        raise _core.UsageError(f"{cause}. Use cache='flush', without a batch or a mechanism")
    flushing = {name: value for name, value in options.items() if name != "copies"} | {"cache": "flush"}
    return flushing, [f"not_rotated: {cause}. The cache was flushed instead"]


def _warn_of_queue(row: dict[str, Any], no_trace: str) -> list[str]:
    is_explained = any(text.startswith(("not_captured:", "single_launches:")) for text in row["warnings"])
    if not no_trace or row["method"]["mechanism"] != "gated" or row["median_s"] > 1e-3 or is_explained:
        return []
    cost = "about a microsecond for each kernel" if row["method"]["batch"] > 1 else "a few microseconds for the events"
    return [f"queue_cost: there is no trace ({no_trace}) and no graph, so the time includes {cost}"]
