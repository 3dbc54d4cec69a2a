"""Data that do not fit in memory, and predictions as a stream."""

import random
import resource
import struct
import subprocess
import zipfile
from array import array

from harness import CommandTest, caps_memory

MEBIBYTE = 1 << 20


def npy_header(*shape):
    text = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}".ljust(117) + "\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text.encode()


def capped(mebibytes):
    return lambda: resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * MEBIBYTE,) * 2)


class LargeData(CommandTest):
    def rows(self, count):
        """Of 255 inputs, and a target that is 2 x₀ + 1."""
        draw = random.Random(0)
        rows = [[draw.random() for _ in range(255)] for _ in range(count)]
        return [[*row, 2 * row[0] + 1] for row in rows]

    def write_table(self, mebibytes):
        block = array("f", (cell for row in self.rows(1024) for cell in row)).tobytes()
        with open(self.folder / "large.npy", "wb") as file:
            file.writelines([npy_header(1024 * mebibytes, 256)] + [block] * mebibytes)
        self.write("large.net", "input x[255]: scaled\nweight a = 0\nweight b = 0\noutput y = a * x[0] + b")

    def assert_trains(self, data, cap):
        process = self.start(f"train large.net {data} --epochs 1 --validation 0.1 --threads 2", preexec_fn=capped(cap))
        notes = process.communicate()[1]
        self.assertEqual(process.returncode, 0, notes)
        self.assertLess(self.json(f"eval large.safetensors {data}")["outputs"]["y"]["rmse"], 1e-3)

    @caps_memory
    def test_four_times_the_memory(self):
        self.write_table(384)
        self.assert_trains("large.npy", cap=96)

        rows = self.rows(1024)
        with zipfile.ZipFile(self.folder / "large.npz", "w") as file:
            for name, cells, columns in (("x", 255, slice(255)), ("y", 1, slice(255, None))):
                block = array("f", (cell for row in rows for cell in row[columns])).tobytes()
                with file.open(f"{name}.npy", "w", force_zip64=True) as entry:
                    entry.writelines([npy_header(1024 * 384, cells)] + [block] * 384)
        self.assert_trains("large.npz", cap=96)

    def test_a_file_that_changes_stops_the_run(self):
        for change, words in (
            (lambda file: file.write(b"?"), "changed"),
            (lambda file: file.truncate(128), "cut short"),
        ):
            self.write_table(40)
            process = self.start("train large.net large.npy --epochs 1000000 --checkpoint-every 0 --force")
            self.await_file("large.safetensors.checkpoint", process)
            with open(self.folder / "large.npy", "r+b") as file:
                change(file)
            self.assertRegex(process.communicate(timeout=120)[1], f"{words}|changed")
            self.assertEqual(process.returncode, 1)
            self.assertNotIn("large.safetensors", self.files())
            (self.folder / "large.safetensors.checkpoint").unlink()

    @caps_memory
    def test_predictions_need_no_memory_for_the_rows(self):
        self.write("wide.net", "input x\noutput y = [x + k for k < 64]")
        self.write("long.csv", "x\n" + "1\n" * 300_000)  # as doubles, its results would take 146 MiB
        process = self.start("predict wide.net long.csv --threads 2", preexec_fn=capped(128), stdout=subprocess.DEVNULL)
        self.assertEqual((process.communicate()[1], process.returncode), ("", 0))

    def test_sequences_go_on_from_block_to_block(self):
        self.write("sum.net", 'input x\noutput total = prev(total) + x\ntrain { sequence = "run" }')
        draw = random.Random(0)
        runs = [draw.randrange(1 + k // 4000) if k % 50_000 < 30_000 else 0 for k in range(400_000)]
        self.write("runs.csv", "run,x\n" + "".join(f"{run},{run % 3}\n" for run in runs))
        totals, expected = {}, []
        for run in runs:
            totals[run] = totals.get(run, 0) + run % 3
            expected.append(totals[run])
        self.assertTrue([float(line) for line in self.netc("predict sum.net runs.csv").split()[1:]] == expected)

    def test_each_row_draws_its_own_number(self):
        self.write("noise.net", "input x\ninput u ~ uniform(0, 1)\noutput y = x + u")
        self.write("zeros.csv", "x\n" + "0\n" * 1_000_000)
        drawn = self.netc("predict noise.net zeros.csv --precision f64").split()[1:]
        self.assertGreater(len(set(drawn)), 0.9 * len(drawn))
