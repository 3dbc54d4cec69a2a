"""Finds how much of each of five substances a spectrum holds. netc gives the gradient; SciPy keeps the amounts ≥ 0."""

import netc
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize  # type: ignore[import-untyped, import-not-found, unused-ignore]

SOURCE = """
const centres = [1, 2, 3, 4, 5]
input wavelength
weight amounts[5] = 1
weight width = 1
output brightness = sum(amounts * exp(-((wavelength - centres) / width)^2))
"""

wavelength = np.linspace(0, 6, 300)
peaks = np.exp(-(((wavelength[:, None] - np.arange(1, 6)) / 0.7) ** 2))
noise = np.random.default_rng(1).normal(0, 0.05, len(wavelength))
spectrum = {"wavelength": wavelength, "brightness": peaks @ [2, 0, 0.5, 0, 1] + noise}

model = netc.compile(SOURCE)


def error_and_gradient(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    model.weights = {"amounts": point[:5], "width": point[5]}
    error, gradient = model.gradient(spectrum, precision="f64")
    return error, np.append(gradient["amounts"], gradient["width"])


fit = minimize(error_and_gradient, np.ones(6), jac=True, method="L-BFGS-B", bounds=[(0, None)] * 5 + [(0.1, None)])
print("amounts:", *(f"{amount:.3f}" for amount in fit.x[:5]))
print(f"width: {fit.x[5]:.3f}")
