"""Handwritten digits, of which a fifth is kept for testing."""

from tables import digits, write_table

rows = digits()
header = " ".join(f"pixels{k}" for k in range(64)) + " digit"
write_table("train.csv", header, (row for k, row in enumerate(rows) if k % 5 != 4))
write_table("test.csv", header, rows[4::5])
