"""A model, and all that can be done with one."""

import json
import math
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netc import _core
from netc._convert import Named, as_arrays, as_defines, as_options

Array = NDArray[np.float64]
Path = str | os.PathLike[str]
Data = Named | Path | None


class DataWarning(UserWarning):
    """Something in a model or its data that is allowed, but may be a mistake."""


class Progress(NamedTuple):
    """Where training is. Errors are per pattern."""

    block: int
    method: str
    epoch: int
    epochs: int
    epoch_ended: bool
    error: float
    validation_error: float | None


class Weights(Mapping[str, Array]):
    """Read-only copies of a model's weights. Assigning to a name changes the model."""

    def __init__(self, model: _core.Model) -> None:
        self._model = model
        self._read()

    def _read(self) -> None:
        self._arrays: dict[str, Array] = self._model.weights().arrays()
        for array in self._arrays.values():
            array.flags.writeable = False

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name]

    def __setitem__(self, name: str, elements: ArrayLike) -> None:
        self.update({name: elements})

    def update(self, weights: Named) -> None:
        self._model.set_weights(as_arrays(weights))
        self._read()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a plain dictionary, with no tie to the model."""
        return dict, (self._arrays,)

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return repr(self._arrays)


class Model:
    """Made by `compile` or `load`.

    Data are a mapping of names to arrays, such as a DataFrame, or a file's path. Keyword arguments are the settings of
    a train block, and beat those in the source. Calls release the GIL; those on one model take turns.
    """

    def __init__(self, handle: _core.Model) -> None:
        self._handle = handle

    def __getstate__(self) -> bytes:
        return self._handle.serialise()

    def __setstate__(self, saved: bytes) -> None:
        self._handle = _core.Model.parse(saved)

    def __repr__(self) -> str:
        return f"<netc.Model from {self.inputs} to {self.outputs}>"

    @property
    def inputs(self) -> dict[str, tuple[int, ...]]:
        """Each input's shape for one pattern, in the order declared."""
        return self._shapes("inputs")

    @property
    def outputs(self) -> dict[str, tuple[int, ...]]:
        """Each output's shape for one pattern. That of a class ends with its probabilities."""
        return self._shapes("outputs")

    def labels(self, name: str) -> list[str]:
        """The labels of a class input or output, by index."""
        labels: list[str] | None = self._handle.describe().arrays().get(f"{name}.labels")
        if labels is None:
            raise _core.Error(f"error: the model has no class named {name!r}")
        return labels

    @property
    def weights(self) -> Weights:
        return Weights(self._handle)

    @weights.setter
    def weights(self, weights: Named) -> None:
        self._handle.set_weights(as_arrays(weights))

    def save(self, path: Path) -> None:
        self._handle.save(os.fspath(path))

    def load_weights(self, path: Path, take: str = "") -> None:
        """From a safetensors file; with `take`, only those that patterns such as "code.*" pick."""
        self._handle.load_weights(os.fspath(path), take)

    def train(
        self, data: Data = None, *, on_progress: Callable[[Progress], bool | None] | None = None, **settings: Any
    ) -> dict[str, Any]:
        """Runs the train blocks, and gives the figures of `netc train --json` and the error "curve".

        If `on_progress` returns False or raises, or on Ctrl-C, training stops with the weights so far.
        """

        def relay(*figures: Any) -> bool:
            progress = Progress(*figures)
            if math.isnan(figures[-1]):
                progress = progress._replace(validation_error=None)
            verdict = on_progress(progress) if on_progress else None
            return verdict is None or bool(verdict)

        result = self._call("train", data, {}, settings, relay if on_progress else None)
        return {**json.loads(result.json()), "curve": result.arrays()["curve"]}

    def cancel(self) -> None:
        """Stops `train` from another thread."""
        self._handle.cancel()

    def step(self, data: Data, **settings: Any) -> float:
        """One update from all these data. Gives the error per pattern from before it."""
        return float(self._call("step", data, {}, settings).arrays()["error"])

    def predict(self, data: Data, **settings: Any) -> dict[str, Array]:
        """Each output, in the data's units; a class as its probabilities."""
        return self._call("predict", data, {}, settings).arrays()

    def evaluate(self, data: Data, **settings: Any) -> dict[str, Any]:
        """The figures of `netc eval --json`."""
        return dict(json.loads(self._call("evaluate", data, {}, settings).json()))

    def gradient(self, data: Data, **settings: Any) -> tuple[float, dict[str, Array]]:
        """The error and its derivative by each weight, both summed over the patterns."""
        arrays = self._call("gradient", data, {}, settings).arrays()
        return float(arrays.pop("error")), arrays

    def jacobian(self, data: Data, **settings: Any) -> Array:
        """The outputs' derivatives by the inputs, [patterns, outputs, inputs], within one time step."""
        jacobian: Array = self._call("jacobian", data, {}, settings).arrays()["jacobian"]
        return jacobian

    def jvp(self, data: Data, vectors: Named, **settings: Any) -> dict[str, Array]:
        """How each output moves, as some inputs and weights move along their vectors."""
        return self._call("jvp", data, vectors, settings).arrays()

    def vjp(self, data: Data, vectors: Named, **settings: Any) -> dict[str, Array]:
        """Sends vectors for some outputs back to each numeric input, and to each weight over all patterns."""
        return self._call("vjp", data, vectors, settings).arrays()

    def hvp(self, data: Data, vectors: Named, **settings: Any) -> dict[str, Array]:
        """The Hessian of the summed error, times vectors for some weights."""
        return self._call("hvp", data, vectors, settings).arrays()

    def predictor(self, **settings: Any) -> _core.Predictor:
        """For one pattern at a time, with a copy of the present weights. Make one for each thread."""
        return self._handle.predictor(as_options(settings))

    def show(self, stage: str, **settings: Any) -> str:
        """A stage of the compiler: network, error, gradient, loops, llvm or asm."""
        return self._call("show", None, {}, {"stage": stage, **settings}).text()

    def build(self, path: Path, *, extras: Sequence[str] = (), **settings: Any) -> None:
        """Writes an object file and a C header, as `netc build` does. `extras` are "jacobian" and "gradient"."""
        self._call("build", None, {}, {"save": path, "with": ",".join(extras), **settings})

    def _shapes(self, kind: str) -> dict[str, tuple[int, ...]]:
        arrays = self._handle.describe().arrays()
        return {name: tuple(int(extent) for extent in arrays[f"{name}.shape"]) for name in arrays[kind]}

    def _call(
        self, name: str, data: Data, vectors: Named, settings: dict[str, Any], relay: Callable[..., bool] | None = None
    ) -> _core.Result:
        arrays = {}
        if isinstance(data, str | os.PathLike):
            settings["data"] = data
        elif data is not None:
            arrays = as_arrays(data)
        result, messages = self._handle.call(name, arrays, as_arrays(vectors), as_options(settings), relay)
        _warn(messages)
        return result


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=4)


def _opened(handle: _core.Model) -> Model:
    _warn(handle.describe().arrays()["warnings"])
    return Model(handle)


def compile(source: str, /, **defines: ArrayLike) -> Model:
    """A model from source text. Keyword arguments replace its top-level constants."""
    return _opened(_core.Model.compile(source, as_defines(defines)))


def load(path: Path, /, **defines: ArrayLike) -> Model:
    """A model from a .net file, or a saved one."""
    return _opened(_core.Model.load(os.fspath(path), as_defines(defines)))
