"""What only a GPU shows: streams, captures, the trace, and the frameworks other than PyTorch."""

import inspect
import math

import pytest
import torch

import bench_gpu

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
only_cuda = pytest.mark.skipif(torch.version.hip is not None, reason="needs CUPTI, or graphs by default")
both_ways = pytest.mark.parametrize("trace", [True, False], ids=["trace", "no trace"])


def randn(*shape, **options):
    return torch.randn(*shape, device="cuda", **options)


@only_cuda
def test_a_result_lists_its_kernels_and_the_hosts_time():
    x = randn(1 << 16)
    result = bench_gpu.run(lambda: torch.nn.functional.gelu(x + x).add(x))
    assert sorted(kernel.count for kernel in result.kernels) == [1, 2]
    assert sum(kernel.time_s for kernel in result.kernels) == pytest.approx(result.median_s, rel=0.1)
    assert result.host_s > 0 and result.method.mechanism == "traced"


@only_cuda
def test_without_a_trace_pytorch_is_captured_and_its_state_is_put_back():
    a = randn(256, 256)
    result = bench_gpu.run(lambda a: (a @ a).relu() + 1, a, check=lambda a: (a @ a).relu() + 1, trace=False)
    assert (result.method.mechanism, result.check) == ("graph", "passed"), result
    assert torch.cuda.current_stream() == torch.cuda.default_stream()


@both_ways
def test_work_on_the_gpu_is_timed_there_though_its_arrays_are_on_the_cpu(trace):
    a = randn(1024, 1024)
    result = bench_gpu.run(lambda x: (a @ a)[0, :1].cpu() + x, torch.ones(1), repeat=5, trace=trace)
    assert result.ok and result.device.backend != "cpu" and len(result.samples_s) == 5


def test_a_backward_pass_can_be_captured():
    model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.GELU(), torch.nn.Linear(64, 1)).cuda()
    step = lambda x: model(x).sum().backward()  # noqa: E731
    result = bench_gpu.run(step, randn(32, 64), grad_to_none=model.parameters(), mechanism="graph")
    assert result.method.mechanism == "graph", result


@pytest.mark.parametrize("kind", ["dropout", "item", "earlier forward", "default stream"])
def test_after_a_failed_capture_pytorch_still_works(kind):
    x = randn(1 << 16, requires_grad=True)
    y = (x * x).sum()

    def on_default_stream():
        with torch.cuda.stream(torch.cuda.default_stream()):
            return x.detach() + 1

    fn = {
        "dropout": lambda: torch.nn.functional.dropout(x.detach()),
        "item": lambda: x.sum().item(),
        "earlier forward": lambda: y.backward(retain_graph=True),
        "default stream": on_default_stream,
    }[kind]
    torch.manual_seed(1)
    expected = randn(100)
    result = bench_gpu.run(fn, mechanism="graph", trace=False, grad_to_none=[x])
    assert result.ok and result.method.mechanism != "graph" and result.warnings, result

    torch.manual_seed(1)
    assert torch.equal(randn(100), expected)
    torch.cuda.empty_cache()
    reserved = torch.cuda.memory_reserved()
    torch.empty(1 << 28, device="cuda")
    torch.cuda.empty_cache()
    assert torch.cuda.memory_reserved() == reserved
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        drawn = torch.rand(100, device="cuda")
    graph.replay()
    assert 0 < drawn.mean() < 1


@pytest.mark.parametrize("kind", [KeyboardInterrupt, ValueError])
def test_an_exception_during_a_capture_reaches_the_caller(kind):
    x = randn(1000)

    def fn():
        y = x + 1
        if torch.cuda.is_current_stream_capturing():
            raise kind
        return y

    with pytest.raises(kind):
        bench_gpu.run(fn, mechanism="graph")
    assert bench_gpu.run(torch.neg, x, mechanism="graph").method.mechanism == "graph"


@both_ways
@pytest.mark.parametrize("where", ["current", "caller's", "forked", "default"])
def test_work_is_found_on_any_stream(trace, where):
    spin = lambda: torch.cuda._sleep(400_000)  # noqa: E731
    expected_s = bench_gpu.run(spin, device="cuda", timer="events").median_s
    other = torch.cuda.default_stream() if where == "default" else torch.cuda.Stream()

    def elsewhere():
        with torch.cuda.stream(other):
            spin()

    with torch.cuda.stream(other if where == "caller's" else torch.cuda.default_stream()):
        result = bench_gpu.run(elsewhere if where in ("forked", "default") else spin, trace=trace)
        assert torch.cuda.current_stream() == (other if where == "caller's" else torch.cuda.default_stream())
    assert result.device.backend != "cpu"
    assert 0.9 < result.median_s / expected_s < (1.5 if result.warnings else 1.05), result


def test_copies_between_the_host_and_the_gpu():
    pinned = torch.zeros(1 << 20).pin_memory()
    assert bench_gpu.run(lambda h: h.cuda(), torch.ones(1 << 20)).device.backend != "cpu"
    assert bench_gpu.run(lambda h, d: h.copy_(d, non_blocking=h.is_pinned() or 1 / 0), pinned, randn(1 << 20)).ok
    assert not pinned.any()


def test_a_call_that_gives_the_gpu_no_work_has_no_time():
    x = randn(10, 10)
    assert bench_gpu.run(torch.t, x).status == "wrong"
    with pytest.warns(bench_gpu.MeasurementWarning, match="queued nothing"):
        assert math.isnan(bench_gpu.do_bench(x.t))
    with pytest.raises(bench_gpu.UsageError, match="only the launches would be timed"):
        bench_gpu.run(torch.neg, x, device="cpu")


def test_a_kernel_that_is_queued_without_trace_or_graph_warns():
    x = randn(1000)
    assert bench_gpu.run(torch.neg, x, trace=False, cache="flush").warns("queue_cost")


@both_ways
def test_a_compiled_module(trace):
    module = torch.nn.Sequential(torch.nn.LayerNorm(256), torch.nn.GELU()).cuda()
    result = bench_gpu.run(torch.compile(module), randn(64, 256), check=module, trace=trace)
    assert result.check == "passed", result


def test_tritons_autotuner_takes_do_bench_as_its_hook():
    triton = pytest.importorskip("triton")
    import triton.language as tl

    assert inspect.signature(triton.testing.do_bench).parameters.keys() == (
        inspect.signature(bench_gpu.do_bench).parameters.keys()
    )
    globals()["tl"] = tl
    configs = [triton.Config({"BLOCK": block}) for block in (1, 1024, 2)]

    @triton.autotune(configs, key=["n"], do_bench=bench_gpu.do_bench)
    @triton.jit
    def twice(x, y, n, BLOCK: tl.constexpr):
        tl.static_assert(BLOCK != 2)
        at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(y + at, 2 * tl.load(x + at, mask=at < n), mask=at < n)

    def launch(x, y):
        return twice[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, y, len(x))

    x = randn(1 << 18)
    result = bench_gpu.run(launch, x, bench_gpu.output(torch.empty_like(x)), check=lambda x, y: x + x, cache="rotate")
    assert (result.check, result.method.cache) == ("passed", "rotate"), result
    assert twice.best_config.kwargs == {"BLOCK": 1024}
    assert twice.configs_timings[configs[2]][0] == math.inf


@both_ways
def test_cupy(trace):
    cupy = pytest.importorskip("cupy")
    x = cupy.random.rand(256, 257, dtype="float32")[:, 1:]
    original = x.copy()
    fn = lambda x: cupy.multiply(x, 2, out=x) @ x  # noqa: E731
    result = bench_gpu.run(fn, x, check=fn, cache="rotate", trace=trace)
    assert (result.check, result.method.cache) == ("passed", "rotate"), result
    assert (x == original).all()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        assert bench_gpu.run(cupy.exp, x, check=cupy.exp, trace=trace).method.timer == "gpu"
        assert cupy.cuda.get_current_stream() == stream


@both_ways
def test_jax(trace, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    x = jax.numpy.arange(1 << 20, dtype="bfloat16")
    result = bench_gpu.run(jax.jit(lambda x: x * 2), x, check=lambda x: x + x, trace=trace)
    assert result.check == "passed" and result.device.backend != "cpu", result
    assert result.method.timer == "trace" or result.warns("host_time"), result


@only_cuda
@pytest.mark.parametrize("teardown", ["0", "1"])
def test_a_time_after_pytorchs_profiler_is_still_right(python, teardown):
    script = """if True:
        import bench_gpu, os, torch
        x = torch.ones(1, device="cuda")
        spin = lambda: (torch.cuda._sleep(40_000), x)
        before = bench_gpu.run(spin)
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
            during = bench_gpu.run(spin, repeat=3)
        after = bench_gpu.run(spin)
        print(before, during, after, sep="\\n")
        assert bool(after.kernels) == (os.environ["TEARDOWN_CUPTI"] == "1")
        assert during.ok and abs(after.median_s / before.median_s - 1) < 0.05"""
    python("-c", script, TEARDOWN_CUPTI=teardown)
