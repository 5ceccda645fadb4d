"""The step that bench-layers --breakdown predicts, against a PyTorch CUDA graph of llama3-8B with random weights."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

HIDDEN, INNER, VOCABULARY, LAYERS = 4096, 14336, 128256, 32
HEADS, KV_HEADS, HEAD = 32, 8, 128
CONTEXT = 4096


def figure(what: str, value: float, target: str = "") -> None:
    print(f"figure\t{what}\t{value}\t{target}", flush=True)


def predicted_ms(batch: int) -> dict[str, float]:
    """By phase. No compiled kernel is cached."""
    command = f"bench-layers --breakdown --model llama3-8B --engine pytorch -S {CONTEXT} -B {batch}"
    start = time.perf_counter()
    run = subprocess.run(
        command.split(), stdout=subprocess.PIPE, text=True, check=False, env=os.environ | {"BENCH_CACHE_DIR": ""}
    )
    print(run.stdout)
    run.check_returncode()
    figure(f"the breakdown at batch {batch}, s", time.perf_counter() - start, "< 20")
    prefill, decode = re.findall(r"A step takes (\S+) ms", run.stdout)
    return {"prefill": float(prefill), "decode": float(decode)}


def normal(*shape: int, deviation: float = 1) -> Any:
    return torch.empty(shape, device="cuda", dtype=torch.bfloat16).normal_(std=deviation)


def weights(rows: int, columns: int) -> Any:
    return normal(rows, columns, deviation=columns**-0.5)


def rotated(x: Any, cos: Any, sin: Any) -> Any:
    first, second = x.chunk(2, -1)
    return torch.addcmul(x * cos, torch.cat((-second, first), -1), sin)


class Layer:
    def __init__(self) -> None:
        self.norms = [1 + normal(HIDDEN, deviation=0.1) for _ in range(2)]
        self.qkv = weights((HEADS + 2 * KV_HEADS) * HEAD, HIDDEN)
        self.out = weights(HIDDEN, HEADS * HEAD)
        self.fc1 = weights(2 * INNER, HIDDEN)
        self.fc2 = weights(HIDDEN, INNER)

    def __call__(self, x: Any, cache: Any, cos: Any, sin: Any) -> Any:
        """The new tokens are the last of the context."""
        batch, tokens, _ = x.shape
        heads = functional.linear(functional.rms_norm(x, [HIDDEN], self.norms[0], 1e-6), self.qkv)
        q, k, v = heads.view(batch, tokens, -1, HEAD).split([HEADS, KV_HEADS, KV_HEADS], 2)
        q = rotated(q, cos, sin)
        cache[0, :, -tokens:] = rotated(k, cos, sin)
        cache[1, :, -tokens:] = v
        seen = functional.scaled_dot_product_attention(
            *(t.transpose(1, 2) for t in (q, cache[0], cache[1])), is_causal=tokens > 1, enable_gqa=True
        )
        x = x + functional.linear(seen.transpose(1, 2).reshape(batch, tokens, -1), self.out)
        gate, up = functional.linear(functional.rms_norm(x, [HIDDEN], self.norms[1], 1e-6), self.fc1).chunk(2, -1)
        return x + functional.linear(functional.silu(gate) * up, self.fc2)


class Model:
    def __init__(self) -> None:
        self.embedding = normal(VOCABULARY, HIDDEN)
        self.layers = [Layer() for _ in range(LAYERS)]
        self.norm = 1 + normal(HIDDEN, deviation=0.1)
        self.head = weights(VOCABULARY, HIDDEN)

    def step(self, batch: int, tokens: int) -> Callable[[], Any]:
        ids = torch.randint(VOCABULARY, (batch, tokens), device="cuda")
        caches = [normal(2, batch, CONTEXT, KV_HEADS, HEAD) for _ in self.layers]
        angles = normal(1, tokens, 1, HEAD, deviation=3)
        cos, sin = angles.cos(), angles.sin()

        def run() -> Any:
            x = functional.embedding(ids, self.embedding)
            for layer, cache in zip(self.layers, caches, strict=True):
                x = layer(x, cache, cos, sin)
            return functional.linear(functional.rms_norm(x[:, -1], [HIDDEN], self.norm, 1e-6), self.head).topk(1)

        return run


def graph_ms(step: Callable[[], Any]) -> float:
    if not step().values.isfinite().all():
        raise ArithmeticError("the model's logits are not finite")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(12)]
    for event in events:
        graph.replay()
        event.record()
    torch.cuda.synchronize()
    return float(statistics.median(a.elapsed_time(b) for a, b in zip(events, events[1:], strict=False)))


def main() -> None:
    predictions = {batch: predicted_ms(batch) for batch in (1, 64)}
    print(torch.cuda.get_device_name())
    model = Model()
    for phase, batch, tokens in (("decode", 1, 1), ("decode", 64, 1), ("prefill", 1, CONTEXT)):
        with torch.inference_mode():
            real_ms = graph_ms(model.step(batch, tokens))
        what = f"{phase} at batch {batch}"
        figure(f"{what}: the graph, ms", real_ms)
        figure(f"{what}: the prediction over that", predictions[batch][phase] / real_ms, "1 +- 10%")


if __name__ == "__main__":
    main()
