"""The sizes that are timed."""

from cases import (
    attention,
    convolution,
    dense,
    embedding,
    graph,
    hmm,
    online,
    pendulum,
    pinn,
    rbf,
    recurrent,
    second_order,
    settling,
)

HEADLINE = [
    online("online", [14, 16, 3]),
    dense("tiny", [4, 32, 16, 4], 10000, 10000),
    dense("tabular", [16, 64, 64, 1], 16384, 64),
    dense("mnist", [784, 128, 10], 8192, 128, "relu", classes=True, peers=("jax", "torch")),
    dense("wide", [256, 512, 512, 10], 4096, 256, "relu", classes=True, peers=("jax", "torch")),
    rbf("rbf", 8, 64, 16384, 256),
    recurrent("lstm", "lstm", 4, 32, 100, 256, 32),
    pinn("pinn", [20, 20, 20], 8192),
    hmm("hmm", 8, 16, 500, 64),
    graph("graph", 200, 16384, 256),
    convolution("lenet", 28, [1, 6, 16], 5, [120, 84], 2048, 64),
]

SIZES = [
    *(dense(f"width-{n}", [16, n, n, 1], 4096, 64) for n in (1, 7, 17, 33, 65, 127, 257, 509, 1024)),
    *(dense(f"batch-{n}", [16, 64, 64, 1], 4096 // n * n, n) for n in (1, 2, 3, 8, 17, 33, 257, 4096)),
    *(recurrent(f"sequences-{n}", "lstm", 4, 32, 100, 64 // n * n, n) for n in (1, 2, 5, 17, 64)),
    *(dense(f"wide-batch-{n}", [16, 1024, 1024, 1], 64 * n, n, peers=("jax", "torch")) for n in (1, 8)),
    online("online-5", [3, 5, 1]),
    online("online-65", [33, 65, 7]),
    online("online-128", [100, 128, 10]),
    dense("softmax-784", [784, 10], 4096, 32, classes=True),
    dense("mnist-300", [400, 300, 26], 4000, 100, "relu", classes=True),
    rbf("rbf-17", 3, 17, 16000, 100),
    rbf("rbf-257", 17, 257, 4096, 128),
    rbf("rbf-batch-4", 8, 64, 4096, 4),
    recurrent("lstm-9", "lstm", 1, 9, 300, 120, 24),
    recurrent("lstm-128", "lstm", 16, 128, 50, 128, 32),
    recurrent("lstm-256", "lstm", 16, 256, 50, 8, 1),
    pinn("pinn-11", [11, 11], 3000),
    pinn("pinn-65", [65, 65, 65, 65], 3000),
    hmm("hmm-3", 3, 5, 2000, 7),
    hmm("hmm-33", 33, 50, 200, 50),
    hmm("hmm-128", 128, 30, 100, 16),
    graph("graph-1000", 1000, 4000, 100),
    convolution("conv-8", 32, [3, 8, 8], 5, [64], 512, 16),
    convolution("conv-32", 30, [3, 16, 32], 3, [64], 1024, 32),
]

PATHS = [
    second_order("lm-small", "lm", [1, 2, 1], 200),
    second_order("lm-long", "lm", [1, 3, 1], 200_000),
    second_order("lm-wide", "lm", [8, 30, 1], 5000),
    second_order("lbfgs-small", "lbfgs", [4, 16, 1], 500),
    second_order("lbfgs-large", "lbfgs", [64, 256, 256, 1], 4000),
    hmm("baum-welch-small", 3, 6, 1000, 1, baum_welch=True),
    hmm("baum-welch-large", 32, 64, 1000, 100, baum_welch=True),
    settling("settle-small", 8, 4096, 32),
    settling("settle-large", 128, 4096, 128),
    recurrent("long-gru-small", "gru", 1, 8, 10_000, 1, 1),
    recurrent("long-gru-large", "gru", 4, 96, 20_000, 1, 1),
    pendulum("pendulum-1", 20_000, 1),
    pendulum("pendulum-100", 500, 100),
    dense("linear-1000", [1000, 1], 8192, 128),
    attention("attention-small", 8, 16, 4096, 32),
    attention("attention-large", 128, 64, 256, 32),
    embedding("embedding-small", 1000, 16, 16384, 64),
    embedding("embedding-large", 50_000, 64, 16384, 256),
    embedding("embedding-gd", 50_000, 64, 16384, 256, method="gd"),
    dense("forward-small", [2, 4, 1], 4096, 256, flags=("--mode", "forward")),
    dense("forward-large", [16, 32, 32, 1], 1024, 128, flags=("--mode", "forward")),
]

SUITES = {"headline": HEADLINE, "sizes": SIZES, "paths": PATHS}
CASES = {case.name: case for suite in SUITES.values() for case in suite}
