"""The cases in JAX. Many epochs, with their batches and updates, are one compiled loop."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import lax, nn


class Errors:
    """Each method gives the summed error of one kind of case."""

    def __init__(self, case, weights, batch):
        self.sizes, self.w, self.batch = case.sizes, weights, batch

    def layer(self, name, x):
        return x @ self.w[f"{name}.w"] + self.w[f"{name}.b"]

    def layers(self, x, activation, last="y"):
        for name in sorted(key[:-2] for key in self.w if key[0] == "h" and key.endswith(".w")):
            x = activation(self.layer(name, x))
        return self.layer(last, x)

    def miss(self, y):
        target = self.batch["y"]
        if target.dtype.kind == "i":
            return -jnp.sum(nn.log_softmax(y) * nn.one_hot(target, y.shape[-1]))
        return jnp.sum((y - target) ** 2) / 2

    def dense(self):
        y = self.layers(self.batch["x"], getattr(nn, self.sizes["activation"]))
        return self.miss(nn.sigmoid(y) if self.sizes.get("squashed") else y)

    def rbf(self):
        offsets = self.w["h.sharpness"] * (self.batch["x"][:, None, :] - self.w["h.centre"])
        return self.miss(self.layer("y", jnp.exp(-jnp.sum(offsets**2, axis=2))))

    def through_time(self, cell, bias, states):
        fed = jnp.swapaxes(self.batch["x"], 0, 1) @ self.w["h.wx"] + bias
        start = (jnp.zeros((fed.shape[1], len(self.w["h.wh"])), fed.dtype),) * states
        return self.miss(jnp.swapaxes(self.layer("y", lax.scan(cell, start, fed)[1]), 0, 1))

    def lstm(self):
        def cell(state, fed):
            enter, forget, news, show = jnp.split(fed + state[0] @ self.w["h.wh"], 4, axis=1)
            memory = nn.sigmoid(forget) * state[1] + nn.sigmoid(enter) * nn.tanh(news)
            shown = nn.sigmoid(show) * nn.tanh(memory)
            return (shown, memory), shown

        return self.through_time(cell, self.w["h.b"], 2)

    def gru(self):
        def cell(state, fed):
            new, old = jnp.split(fed, 3, axis=1), jnp.split(state[0] @ self.w["h.wh"] + self.w["h.bh"], 3, axis=1)
            keep = nn.sigmoid(new[1] + old[1])
            shown = (1 - keep) * nn.tanh(new[2] + nn.sigmoid(new[0] + old[0]) * old[2]) + keep * state[0]
            return (shown,), shown

        return self.through_time(cell, self.w["h.bx"], 1)

    def pinn(self):
        points = jnp.stack([self.batch["x"], self.batch["t"]], axis=1)

        def along(axis, function):
            return lambda at: jax.jvp(function, (at,), (jnp.zeros_like(at).at[:, axis].set(1),))

        def solution(at):
            return self.layers(at, nn.tanh, "u")

        (u, u_x), (_, u_xx) = along(0, along(0, solution))(points)
        return jnp.sum((along(1, solution)(points)[1] + u * u_x - 0.01 / np.pi * u_xx) ** 2)

    def hmm(self):
        move, emit = nn.softmax(self.w["move"]), nn.softmax(self.w["emit"])

        def step(ahead, likelihoods):
            chance = jnp.sum(ahead * likelihoods, axis=1, keepdims=True)
            return (ahead * likelihoods / chance) @ move, chance

        seen = nn.one_hot(self.batch["symbol"].T, emit.shape[1], dtype=emit.dtype) @ emit.T
        return -jnp.sum(jnp.log(lax.scan(step, nn.softmax(self.w["start"]) + 0 * seen[0], seen)[1]))

    def pendulum(self):
        k, pushes = self.w["k"], self.batch["push"].T

        def pull(angle, speed, push):
            return k[2] * push - k[0] * jnp.sin(angle) - k[1] * speed

        def step(state, push):
            angle, speed = state
            midway = speed + pull(angle, speed, push) / 40
            state = angle + midway / 20, speed + pull(angle + speed / 40, midway, push) / 20
            return state, state[0]

        return self.miss(lax.scan(step, (0 * pushes[0],) * 2, pushes)[1].T)

    def graph(self):
        inputs, edges = self.batch["x"].T, jnp.array(self.sizes["edges"])

        def unit(k, nodes):
            return nodes.at[len(inputs) + k].set(nn.tanh(self.w["w"][k] @ nodes[edges[k]] + self.w["b"][k]))

        return self.miss(lax.fori_loop(0, len(edges), unit, jnp.pad(inputs, ((0, len(edges)), (0, 0))))[-1])

    def attention(self):
        q, k, v = (self.layer(name, self.batch["x"]) for name in "qkv")
        mixed = nn.softmax(q @ jnp.swapaxes(k, 1, 2) / q.shape[2] ** 0.5) @ v
        return self.miss(self.layer("y", mixed.mean(axis=1)))

    def embedding(self):
        return self.miss(self.layer("y", nn.tanh(self.w["e.w"][self.batch["word"]])))

    def settling(self):
        def repeat(step, start):
            def moving(pair):
                return jnp.any(jnp.abs(pair[1] - pair[0]) > 1e-6 * (1 + jnp.abs(pair[1])))

            return lax.while_loop(moving, lambda pair: (pair[1], step(pair[1])), (start, step(start)))[1]

        def solve_linear(linear, target):
            def solve(apply, right):
                return repeat(lambda x: x - apply(x) + right, right)

            return lax.custom_linear_solve(linear, target, solve, solve)

        def gap(state):
            return state - nn.tanh(state @ self.w["w"] + fed)

        fed = self.layer("fed", self.batch["x"])
        state = lax.custom_root(gap, 0 * fed, lambda f, start: repeat(lambda s: s - f(s), start), solve_linear)
        return self.miss(self.layer("y", state))


def prepare(case, data, weights):
    jax.config.update("jax_enable_x64", next(iter(weights.values())).dtype == np.float64)
    rule = {"adam": optax.adam, "gd": optax.sgd}[case.method](case.rate)
    differentiate = jax.jacfwd if "forward" in case.flags else jax.grad

    def error(weights, batch):
        return getattr(Errors(case, weights, batch), case.kind)() / (case.batch * case.steps)

    @jax.jit
    def updates(state, data, batches):
        def update(state, rows):
            batch = data if case.batch == case.count else jax.tree.map(lambda column: column[rows], data)
            change, memory = rule.update(differentiate(error)(state[0], batch), state[1])
            return (optax.apply_updates(state[0], change), memory), None

        return lax.scan(update, state, batches)[0]

    data, state, draw = jax.device_put(data), (jax.device_put(weights), rule.init(weights)), np.random.default_rng(0)

    def train(epochs):
        orders = [draw.permutation(case.count if case.batch < case.count else 1) for _ in range(epochs)]
        batches = np.concatenate(orders).reshape(epochs * case.count // case.batch, -1).astype("i4")
        jax.block_until_ready(updates(state, data, batches))
        return epochs

    return train, lambda: float(jax.jit(error)(weights, data)) * case.batch / case.count
