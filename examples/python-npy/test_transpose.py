import json
import math
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import npy

HERE = Path(__file__).parent
TILE = 16


def ptxkit_run(ptx: str, grid: str, block: str, args: list[str]) -> dict:
    """Launches a kernel, and returns ptxkit's report."""
    command = [shutil.which("npx"), "--no", "--", "ptxkit", "run", ptx, "--grid", grid, "--block", block, "--json"]
    for arg in args:
        command += ["--arg", arg]
    return json.loads(subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout)


class TransposeTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.input = Path(folder.name, "input.npy")
        self.output = Path(folder.name, "output.npy")

    def transpose(self, rows: int, columns: int) -> dict:
        grid = f"{math.ceil(columns / TILE)},{math.ceil(rows / TILE)}"
        args = [f"in:{self.input}", str(rows), str(columns), f"out:f32:{columns}x{rows}:{self.output}"]
        return ptxkit_run("transpose.ptx", grid, f"{TILE},{TILE}", args)

    def test_a_matrix_that_does_not_fill_its_tiles(self):
        matrix = [[100.0 * row + column for column in range(37)] for row in range(20)]
        npy.save(self.input, matrix)
        report = self.transpose(20, 37)
        self.assertTrue(report["ok"], report)
        self.assertEqual(npy.load(self.output), [list(column) for column in zip(*matrix)])

    def test_a_wrong_size_is_a_fault(self):
        npy.save(self.input, [[1.0, 2.0], [3.0, 4.0]])
        self.assertEqual(self.transpose(3, 2)["error"]["code"], "CUDA_ERROR_ILLEGAL_ADDRESS")
