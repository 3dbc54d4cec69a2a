"""The cases at which PyTorch may be the fastest, with its own kernels and fused optimisers."""

import torch
from torch.nn import functional


class Outputs:
    """Each method gives the outputs of one kind of case."""

    def __init__(self, case, weights, batch):
        self.case, self.w, self.batch = case, weights, batch

    def layer(self, name, x):
        return functional.linear(x, self.w[f"{name}.w"].T, self.w[f"{name}.b"])

    def layers(self, x, activation):
        for name in sorted(key[:-2] for key in self.w if key[0] == "h" and key.endswith(".w")):
            x = activation(self.layer(name, x))
        return self.layer("y", x)

    def dense(self):
        return self.layers(self.batch["x"], getattr(torch, self.case.sizes["activation"]))

    def through_time(self, cell, start, biases):
        matrices = [self.w[name].T.contiguous() for name in ("h.wx", "h.wh")]
        return self.layer("y", cell(self.batch["x"], start, matrices + biases, True, 1, 0.0, True, False, True)[0])

    def start(self):
        return self.batch["x"].new_zeros(1, len(self.batch["x"]), len(self.w["h.wh"]))

    def lstm(self):
        return self.through_time(torch.lstm, [self.start()] * 2, [self.w["h.b"], torch.zeros_like(self.w["h.b"])])

    def gru(self):
        return self.through_time(torch.gru, self.start(), [self.w["h.bx"], self.w["h.bh"]])

    def convolution(self):
        image = self.batch["c0"].permute(0, 3, 1, 2)
        for name in sorted(key[:-2] for key in self.w if key[0] == "c" and key.endswith(".w")):
            image = functional.conv2d(image, self.w[f"{name}.w"].permute(3, 2, 0, 1), self.w[f"{name}.b"])
            image = functional.max_pool2d(image.relu(), 2)
        return self.layers(image.permute(0, 2, 3, 1).flatten(1), torch.relu)

    def attention(self):
        q, k, v = (self.layer(name, self.batch["x"])[:, None] for name in "qkv")
        return self.layer("y", functional.scaled_dot_product_attention(q, k, v).mean(dim=(1, 2)))

    def embedding(self):
        rows = functional.embedding(self.batch["word"], self.w["e.w"], sparse=self.case.method == "gd")
        return self.layer("y", rows.tanh())


def prepare(case, data, weights):
    torch.set_flush_denormal(True)
    data = {name: torch.from_numpy(column) for name, column in data.items()}
    weights = {name: torch.tensor(array, requires_grad=True) for name, array in weights.items()}

    def error(batch):
        y, target = getattr(Outputs(case, weights, batch), case.kind)(), batch["y"]
        if not target.is_floating_point():
            return functional.cross_entropy(y, target.long())
        return functional.mse_loss(y, target, reduction="sum") / (2 * len(target) * case.steps)

    def backward(rule, batch):
        rule.zero_grad()
        (found := error(batch)).backward()
        return found

    def descend(epochs):
        adam = case.method == "adam"
        rule = (torch.optim.Adam if adam else torch.optim.SGD)(weights.values(), case.rate, fused=adam)
        for _ in range(epochs):
            for rows in torch.randperm(case.count).split(case.batch):
                backward(rule, {name: column.index_select(0, rows) for name, column in data.items()})
                rule.step()
        return epochs

    def lbfgs(epochs):
        rule = torch.optim.LBFGS(weights.values(), 1, epochs, 10 * epochs, 0, 0, 50, "strong_wolfe")
        rule.step(lambda: backward(rule, data))
        return rule.state_dict()["state"][0]["n_iter"]

    return lbfgs if case.method == "lbfgs" else descend, lambda: error(data).item()
