"""Levenberg–Marquardt in SciPy, for one hidden layer, with the Jacobian written out. The faster method counts."""

from time import perf_counter

import numpy as np
from scipy.optimize import least_squares


def prepare(case, data, weights):
    x, target = np.column_stack([data["x"], np.ones(case.count)]), data["y"][:, 0]
    start = np.concatenate([weights[name].ravel() for name in ("h0.w", "h0.b", "y.w", "y.b")])
    units = len(weights["h0.b"])

    def hidden(w):
        return np.tanh(x @ w[: -units - 1].reshape(-1, units))

    def residuals(w):
        return hidden(w) @ w[-units - 1 : -1] + w[-1] - target

    def jacobian(w):
        h = hidden(w)
        first = x[:, :, None] * ((1 - h * h) * w[-units - 1 : -1])[:, None, :]
        return np.column_stack([first.reshape(case.count, -1), h, x[:, -1]])

    def fit(epochs, method):
        return least_squares(
            residuals, start, jacobian, method=method, max_nfev=2 * epochs, ftol=1e-15, gtol=1e-15
        ).njev

    def pace(method):
        began = perf_counter()
        iterations = fit(2, method)
        return (perf_counter() - began) / iterations

    method = min(("lm", "trf"), key=pace)
    return lambda epochs: fit(epochs, method), lambda: np.mean(residuals(start) ** 2) / 2
