"""Kinds of model, at any size, with seeded data. peer_*.py have the same ones in other libraries."""

from dataclasses import dataclass, field

import numpy as np


@dataclass
class Case:
    name: str
    kind: str  # names the function that each peer has for it
    source: str
    columns: dict  # for one pattern or sequence: a shape, or a shape and a number of classes
    count: int
    batch: int
    peers: tuple = ("jax",)
    method: str = "adam"
    rate: float = 0.001
    steps: int = 1
    flops: float = 0  # of the products, for one pattern
    flags: tuple = ()
    sizes: dict = field(default_factory=dict)

    def data(self):
        draw = np.random.default_rng(0)
        return {
            name: draw.integers(column[1], size=(self.count, *column[0]), dtype="i4")
            if column and isinstance(column[0], tuple)
            else draw.uniform(-1, 1, (self.count, *column)).astype("f4")
            for name, column in self.columns.items()
        }


def layers(first, widths, activation):
    lines = [f"h{k} = {activation}(dense({f'h{k - 1}' if k else first}, {n}))" for k, n in enumerate(widths)]
    return "\n".join(lines), f"h{len(widths) - 1}" if widths else first


def dense(name, widths, count, batch, activation="tanh", classes=False, **rest):
    hidden, last = layers("x", widths[1:-1], activation)
    kind = f": class({widths[-1]})" if classes else ""
    products = [a * b for a, b in zip(widths, widths[1:], strict=False)]
    return Case(
        name,
        "dense",
        f"input x[{widths[0]}]\n{hidden}\noutput y{kind} = dense({last}, {widths[-1]})",
        {"x": (widths[0],), "y": ((), widths[-1]) if classes else (widths[-1],)},
        count,
        batch,
        flops=6 * sum(products) - 2 * products[0],
        sizes={"activation": activation, "widths": widths},
        **rest,
    )


def online(name, widths, count=8192):
    case = dense(name, widths, count, 1, "sigmoid", method="gd", rate=0.1, peers=("fann", "jax"))
    case.source = case.source.replace("y = dense(", "y = sigmoid(dense(") + ")"
    case.sizes["squashed"] = True
    return case


def rbf(name, inputs, units, count, batch):
    source = f"input x[{inputs}]\nh = rbf(x, {units})\noutput y = dense(h, 1)"
    return Case(name, "rbf", source, {"x": (inputs,), "y": (1,)}, count, batch)


def recurrent(name, cell, inputs, units, steps, count, batch):
    source = f"input x[{inputs}]\nh = {cell}(x, {units})\noutput y = dense(h, 1)"
    flops = 6 * {"gru": 3, "lstm": 4}[cell] * units * (units + inputs)
    columns = {"x": (steps, inputs), "y": (steps, 1)}
    return Case(name, cell, source, columns, count, batch, ("jax", "torch"), steps=steps, flops=flops)


def pinn(name, widths, count):
    hidden, last = layers("[x, t]", widths, "tanh")
    source = f"""input x\ninput t\n{hidden}\noutput u = dense({last}, 1)
        slope = deriv(u, x)\nerror = (deriv(u, t) + u * slope - 0.01 / pi * deriv(slope, x))^2"""
    flops = 24 * sum(a * b for a, b in zip(widths, widths[1:], strict=False))
    return Case(name, "pinn", source, {"x": (), "t": ()}, count, count, flops=flops)


def hmm(name, states, symbols, steps, count, baum_welch=False):
    start, rows = (" ~ uniform(0.5, 1)", "") if baum_welch else ("", "softmax")
    source = f"""input symbol: class({symbols})
        weight start[{states}]{start}\nweight move[{states}, {states}]{start}\nweight emit[{states}, {symbols}]{start}
        joint = prev(ahead, {rows}(start)) * ({rows}(emit) @ symbol)
        ahead[{states}] = (joint / sum(joint)) @ {rows}(move)\nerror = -log(sum(joint))"""
    rest = {"method": "baum_welch", "peers": ("hmmlearn",)} if baum_welch else {}
    return Case(name, "hmm", source, {"symbol": ((steps,), symbols)}, count, count, steps=steps, **rest)


def graph(name, units, count, batch, inputs=8, fan_in=5):
    draw = np.random.default_rng(1)
    edges = [[*draw.choice(n - 1, fan_in - 1, replace=False), n - 1] for n in range(inputs, inputs + units)]
    node = [f"x[{k}]" for k in range(inputs)] + [f"u{k}" for k in range(units)]
    lines = [f"input x[{inputs}]\nweight w[{units}, {fan_in}] ~ uniform(-0.5, 0.5)\nweight b[{units}]"]
    for k, sources in enumerate(edges):
        lines.append(f"u{k} = tanh({' + '.join(f'w[{k}, {j}] * {node[n]}' for j, n in enumerate(sources))} + b[{k}])")
    source = "\n".join([*lines, f"output y = {node[-1]}"])
    return Case(name, "graph", source, {"x": (inputs,), "y": ()}, count, batch, sizes={"edges": edges})


def convolution(name, side, channels, size, widths, count, batch):
    lines, flops, now = [f"input c0[{side}, {side}, {channels[0]}]"], 0, side
    for k in range(1, len(channels)):
        lines.append(f"c{k} = max_pool(relu(conv2d(c{k - 1}, {channels[k]}, {size})), 2)")
        flops += (6 if k > 1 else 4) * (now - size + 1) ** 2 * size**2 * channels[k - 1] * channels[k]
        now = (now - size + 1) // 2
    hidden, last = layers(f"flatten(c{len(channels) - 1})", widths, "relu")
    source = "\n".join([*lines, hidden, f"output y: class(10) = dense({last}, 10)"])
    flops += 6 * sum(a * b for a, b in zip([now**2 * channels[-1], *widths], [*widths, 10], strict=True))
    columns = {"c0": (side, side, channels[0]), "y": ((), 10)}
    return Case(name, "convolution", source, columns, count, batch, ("torch",), flops=flops)


def attention(name, length, width, count, batch):
    source = f"""input x[{length}, {width}]
        q = dense(x, {width})\nk = dense(x, {width})\nv = dense(x, {width})
        output y = dense(mean(attention(q[i], k, v) for i < {length}), 1)"""
    flops = 12 * length * width * (width + length)
    return Case(
        name, "attention", source, {"x": (length, width), "y": (1,)}, count, batch, ("jax", "torch"), flops=flops
    )


def embedding(name, words, width, count, batch, **rest):
    source = f"input word: class({words})\ne = embed(word, {width})\noutput y = dense(tanh(e), 1)"
    return Case(name, "embedding", source, {"word": ((), words), "y": (1,)}, count, batch, ("jax", "torch"), **rest)


def settling(name, units, count, batch):
    source = f"""input x[8]\nweight w[{units}, {units}] ~ normal(0, 0.4 / sqrt({units}))
        fed = dense(x, {units})\nsettle s[{units}] = tanh(s @ w + fed)\noutput y = dense(s, 1)"""
    return Case(name, "settling", source, {"x": (8,), "y": (1,)}, count, batch, rate=1e-6)


def pendulum(name, steps, count):
    source = """input push\nweight k[3] = 0.5
        layer pull(angle, speed, push) = k[2] * push - k[0] * sin(angle) - k[1] * speed
        midway = prev(speed) + pull(prev(y), prev(speed), push) / 40
        speed = prev(speed) + pull(prev(y) + prev(speed) / 40, midway, push) / 20
        output y = prev(y) + midway / 20"""
    return Case(name, "pendulum", source, {"push": (steps,), "y": (steps,)}, count, count, steps=steps)


def second_order(name, method, widths, count):
    return dense(name, widths, count, count, method=method, peers=({"lm": "scipy", "lbfgs": "torch"}[method],))
