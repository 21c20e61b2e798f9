#!/usr/bin/env python3
"""Runs the rows of a table of programs that have no result yet on an existing gem5 binary (RISC-V, v23.0).

GEM5=/path/to/gem5.fast measure_programs.py FILE.csv SOURCE.c
"""

import pathlib
import shlex
import subprocess
import sys
import tempfile

from table import HERE, HW, Row, fill, simulate

CC = shlex.split("riscv64-linux-gnu-gcc -O2 -march=rv64imafd -mabi=lp64d -static -pthread -fno-math-errno")


def measure(row: Row, folder: pathlib.Path) -> Row:
    hw = {k: int(row[k]) for k in HW} | {k: row[k] for k in ("core", "l1_mode")}
    command = ["./program", row["workload"], row["size"], row["gpes"]]
    return simulate("process.py", {"hw": hw, "text": "text.bin", "command": command}, folder, row)


def main(table: str, source: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        subprocess.run([*CC, "-I", HERE.parent / "programs", source, "-o", folder / "program"], check=True)
        # Without its magic number, gem5 loads the file as it is.
        (folder / "text.bin").write_bytes(bytes(4) + (folder / "program").read_bytes()[4:])
        fill(table, lambda row: measure(row, folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
