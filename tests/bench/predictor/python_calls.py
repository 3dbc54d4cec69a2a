"""Times calls from Python, with NumPy's arrays in and out, beside NumPy, jitted JAX, PyTorch and SciPy."""

import timeit

import jax
import netc
import numpy as np
import torch
from scipy.optimize import least_squares

SOURCE = "input x[{0}]; g = tanh(dense(x, {1})); h = tanh(dense(g, {1})); output y = dense(h, {2})"
SIZES = [
    ((8, 16, 2), 1),
    ((8, 16, 2), 32),
    ((8, 16, 2), 1000),
    ((8, 16, 2), 100_000),
    ((64, 256, 10), 32),
    ((64, 256, 10), 10_000),
]
random = np.random.default_rng(0)


def best_seconds(calls):
    """The best of many short runs, taken in turn."""
    counts = [max(int(0.005 / min(timeit.repeat(call, number=1, repeat=3))), 1) for call in calls]
    rounds = [[timeit.timeit(call, number=n) / n for call, n in zip(calls, counts, strict=True)] for _ in range(25)]
    return np.min(rounds, axis=0)


def network(tanh, w, x):
    return tanh(tanh(x @ w["g.w"] + w["g.b"]) @ w["h.w"] + w["h.b"]) @ w["y.w"] + w["y.b"]


def error(tanh, w, x, y):
    return ((network(tanh, w, x) - y) ** 2).sum() / 2


def netc_calls(model, x, y):
    return {
        "predict": lambda: model.predict({"x": x})["y"],
        "gradient": lambda: model.gradient({"x": x, "y": y})[1]["g.w"],
        "jacobian": lambda: model.jacobian({"x": x}),
    }


def jax_calls(model, x, y):
    w = {name: jax.numpy.asarray(array, np.float32) for name, array in model.weights.items()}
    predict = jax.jit(lambda w, x: network(jax.numpy.tanh, w, x))
    gradient = jax.jit(jax.value_and_grad(lambda w, x, y: error(jax.numpy.tanh, w, x, y)))
    jacobian = jax.jit(jax.vmap(jax.jacrev(predict, 1), (None, 0)))
    return {
        "predict": lambda: np.asarray(predict(w, x)),
        "gradient": lambda: np.asarray(gradient(w, x, y)[1]["g.w"]),
        "jacobian": lambda: np.asarray(jacobian(w, x)),
    }


def torch_calls(model, x, y):
    w = {name: torch.tensor(array, dtype=torch.float32) for name, array in model.weights.items()}
    leaves = {name: tensor.clone().requires_grad_() for name, tensor in w.items()}
    x, y = torch.from_numpy(x), torch.from_numpy(y)
    jacobian = torch.vmap(torch.func.jacrev(lambda x: network(torch.tanh, w, x)))
    return {
        "predict": lambda: network(torch.tanh, w, x).numpy(),
        "gradient": lambda: torch.autograd.grad(error(torch.tanh, leaves, x, y), list(leaves.values()))[0].numpy(),
        "jacobian": lambda: jacobian(x).numpy(),
    }


def time_predictor():
    predictor = netc.compile(SOURCE.format(8, 16, 1)).predictor()
    x, w, out = np.ones(8, np.float32), np.ones((8, 16), np.float32), np.empty(1, np.float32)
    calls = {
        "predictor(x)": lambda: predictor(x),
        "predictor(x, out)": lambda: predictor(x, out),
        "x @ w": lambda: x @ w,
    }
    print("\n| From Python | ns |\n|---|--:|")
    for name, seconds in zip(calls, best_seconds(calls.values()), strict=True):
        print(f"| `{name}` | {seconds * 1e9:.0f} |")


def time_batches():
    print("\n| µs per call | Layers | Patterns | netc | JAX | PyTorch | fastest peer / netc |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for (inputs, units, outputs), rows in SIZES:
        model = netc.compile(SOURCE.format(inputs, units, outputs))
        x, y = (random.standard_normal((rows, size), np.float32) for size in (inputs, outputs))
        peers = [calls(model, x, y) for calls in (netc_calls, jax_calls, torch_calls)]
        for name in peers[0]:
            calls = [peer[name] for peer in peers]
            expected = calls[0]()
            for call in calls[1:]:
                np.testing.assert_allclose(call(), expected, atol=1e-4 * abs(expected).max())
            times = best_seconds(calls) * 1e6
            figures = " | ".join(f"{time:,.{int(time < 100)}f}" for time in times)
            layers = f"{inputs}-{units}-{units}-{outputs}"
            print(f"| `{name}` | {layers} | {rows:,} | {figures} | {min(times[1:]) / times[0]:.2f} |", flush=True)


def time_fit(rows):
    x = np.linspace(0, 4, rows)
    y = 2 * np.exp(-1.5 * x) + 0.3 + 0.01 * random.standard_normal(rows)
    model = netc.compile("input x; weight p[3]; output y = p[0] * exp(-p[1] * x) + p[2]")
    start = np.array([1.0, 1, 0])

    def with_netc():
        model.weights = {"p": start}
        model.train({"x": x, "y": y}, method="lm")
        return model.weights["p"]

    def slopes(p):
        decay = np.exp(-p[1] * x)
        return np.column_stack([decay, -p[0] * x * decay, np.ones(rows)])

    def with_scipy():
        return least_squares(lambda p: p[0] * np.exp(-p[1] * x) + p[2] - y, start, slopes, method="lm").x

    first = timeit.timeit(with_netc, number=1)
    np.testing.assert_allclose(with_netc(), with_scipy(), rtol=1e-4)
    ours, theirs = best_seconds([with_netc, with_scipy])
    print(f"| {rows:,} | {first * 1e3:.0f} | {ours * 1e3:.3f} | {theirs * 1e3:.3f} | {theirs / ours:.2f} |")


time_predictor()
time_batches()
print("\n| Points | netc's first fit, ms | A later one | SciPy | SciPy / netc |\n|--:|--:|--:|--:|--:|")
for count in (20, 200, 100_000):
    time_fit(count)
