"""Usage: seeds.py KIND FOLDER. Writes the first inputs of a fuzzer there, from the project's own samples."""

import gzip
import io
import itertools
import random
import struct
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def samples(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def with_options(files):
    """Each file after several choices of the two bytes that data.cpp reads first."""
    choices = random.Random(0)
    return [choices.randbytes(2) + file for file in files for _ in range(12)]


def net():
    imported = b'import "a.net"\ninput x\noutput y = f(x)\0const k = 2\nnode f(x) = k * x'
    return [imported, *samples("examples/*/*.net", "tests/models/*/*.net", "grammar/std.net")]


def text():
    tables = [table[:600] for table in samples("examples/*/*.csv")] + [
        b"id,x0,x1,y\n1,0,1,a\n1,2,NA,1\n2,1,0,\n2,1,1,a\n",
        b'\xef\xbb\xbfA title\r\n\r\nX;Y;\r\n1,5;"a ""b""";\r\n-2e3;caf\xc3\xa9;\r\nTotal;3;\r\n',
        b"# x y\n0 1\n1 2\n\n2 0\n",
        b"x\ty\n1,234\t?\n2\t1\n",
        b"2 2 1\n0 1\n1\n1 1\n0\n",
    ]
    return with_options([*tables, gzip.compress(tables[0])])


def npy(kind, shape, fortran=False):
    header = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    code = kind[0] + {"f2": "e", "f4": "f", "f8": "d", "i8": "q", "u1": "B"}[kind[1:]]
    cells = b"".join(struct.pack(code, sum(at) % 3) for at in itertools.product(*map(range, shape)))
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + cells


def npz(arrays, compression):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, array in arrays.items():
            archive.writestr(f"{name}.npy", array)
    return file.getvalue()


def numpy():
    files = []
    for kind, rows, fortran in itertools.product(["<f2", "<f4", ">f8", "<i8", "<u1"], [(4,), (2, 3)], [False, True]):
        arrays = {"x": npy(kind, (*rows, 2), fortran), "y": npy(kind, rows), "id": npy("<u1", rows)}
        files += [npy(kind, (*rows, 3), fortran), npz(arrays, zipfile.ZIP_STORED), npz(arrays, zipfile.ZIP_DEFLATED)]
    return with_options(files)


def model():
    return samples("tests/formats/1/*.safetensors*")


if __name__ == "__main__":
    kind, folder = sys.argv[1:]
    for number, seed in enumerate({"net": net, "text": text, "numpy": numpy, "model": model}[kind]()):
        (Path(folder) / f"seed-{number}").write_bytes(seed)
