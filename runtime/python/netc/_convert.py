"""Python's values in the forms that the compiled module takes."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import numpy as np


class Named(Protocol):
    """Anything that maps names to arrays: a dictionary, a DataFrame, an .npz file."""

    def keys(self) -> Iterable[Any]: ...
    def __getitem__(self, name: Any, /) -> Any: ...


def as_arrays(named: Named) -> dict[str, Any]:
    if not hasattr(named, "keys"):
        raise TypeError(f"expected a mapping of names to arrays, not {type(named).__name__}")
    return {str(name): _as_array(str(name), named[name]) for name in named.keys()}  # noqa: SIM118


def _as_array(name: str, column: Any) -> Any:
    """Numbers as they lie, wherever that can be; anything else as a list of labels and its shape."""
    array = np.asarray(column)
    if array is not column and np.ma.is_masked(column):
        array = np.where(column.mask, np.nan if array.dtype.kind in "fiub" else None, array)  # type: ignore[arg-type]
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind in "fiub":
        plain = size <= 8 and array.dtype.isnative and all(stride % size == 0 for stride in array.strides)
        return array if plain and array.flags.aligned else array.astype(np.float64)
    if kind == "c":
        raise TypeError(f"the array {name!r} is complex")
    missing = np.asarray(column.isna()).flat if hasattr(column, "isna") else map(_is_missing, array.flat)
    cells = [None if empty else cell for cell, empty in zip(array.flat, missing, strict=True)]
    if kind == "O" and all(isinstance(cell, int | float | np.number | np.bool_ | None) for cell in cells):
        return np.array(cells, dtype=np.float64).reshape(array.shape)
    return [_as_label(cell) for cell in cells], array.shape


def _is_missing(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and np.isnan(cell))


def _as_label(cell: object) -> str:
    return "" if cell is None else cell.decode() if isinstance(cell, bytes) else str(cell)


def as_options(values: Mapping[str, object]) -> list[tuple[str, str]]:
    return [(key, _as_text(value)) for key, value in values.items()]


def _as_text(value: object) -> str:
    if value is None:
        return "none"
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def as_defines(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Text is a constant expression already, and NumPy's lists are spelt as the language's."""
    return [
        (name, value if isinstance(value, str) else str(np.asarray(value, dtype=np.float64).tolist()))
        for name, value in values.items()
    ]
