"""Matrices of float32 as .npy files, with the standard library alone. With NumPy, use numpy.save and numpy.load."""

import ast
import struct
from pathlib import Path

MAGIC = b"\x93NUMPY\x01\x00"


def save(path: Path, matrix: list[list[float]]) -> None:
    header = repr({"descr": "<f4", "fortran_order": False, "shape": (len(matrix), len(matrix[0]))}).ljust(117) + "\n"
    values = [value for row in matrix for value in row]
    body = struct.pack(f"<{len(values)}f", *values)
    path.write_bytes(MAGIC + struct.pack("<H", len(header)) + header.encode() + body)


def load(path: Path) -> list[list[float]]:
    data = path.read_bytes()
    (length,) = struct.unpack_from("<H", data, len(MAGIC))
    start = len(MAGIC) + 2
    _, columns = ast.literal_eval(data[start : start + length].decode())["shape"]
    return [list(row) for row in struct.iter_unpack(f"<{columns}f", data[start + length :])]
