#!/usr/bin/env python3
"""Runs the rows of a reference CSV that have no result yet on an existing gem5 binary (RISC-V, v23.0).

GEM5=/path/to/gem5.fast measure.py FILE.csv
"""

import pathlib
import shlex
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent))
import inputs
from table import HERE, HW, Row, fill, simulate

OPTIONAL: dict[str, str | int] = {
    "core": "simple",
    "l1_mode": "shared",
    "prefetcher": "",
    "prefetch_degree": 0,
    "dram": "",
    "channels": 1,
}
CC = shlex.split(
    "riscv64-linux-gnu-gcc -O2 -march=rv64imfd -mabi=lp64d -ffreestanding -fno-pic -no-pie -nostdlib -static"
)
KERNEL_FLAGS = [
    "-ffp-contract=off",
    "-mcmodel=medany",
    "-fno-stack-protector",
    "-fno-asynchronous-unwind-tables",
    "-ffixed-s0",
    *(f"-fcall-used-s{i}" for i in range(1, 12)),
    "-Wl,-Ttext=0x50001000,-e,start,--build-id=none",
]


def lui(rd: int, value: int) -> int:
    return ((value + 0x800) & 0xFFFFF000) | rd << 7 | 0x37


def addi(rd: int, rs: int, value: int) -> int:
    return (value & 0xFFF) << 20 | rs << 15 | rd << 7 | 0x13


def lw(rd: int, rs: int, value: int) -> int:
    return (value & 0xFFF) << 20 | rs << 15 | 2 << 12 | rd << 7 | 0x03


def sw(src: int, rs: int, value: int) -> int:
    return (value & 0xFE0) << 20 | src << 20 | rs << 15 | 2 << 12 | (value & 31) << 7 | 0x23


def words(code: list[int]) -> bytes:
    return struct.pack(f"<{len(code)}I", *code)


EXIT = [addi(10, 0, 0), addi(17, 0, 93), 0x73] + [addi(0, 0, 0)] * 64


def toolchain(folder: pathlib.Path) -> None:
    (folder / "stub.s").write_text(".globl _start\n_start: nop\n")
    subprocess.run([*CC, "-Wl,-e,0x50000000", folder / "stub.s", "-o", folder / "stub"], check=True)
    subprocess.run([*CC, *KERNEL_FLAGS, HERE / "kernel.c", "-o", folder / "kernel"], check=True)
    subprocess.run(
        ["riscv64-linux-gnu-objcopy", "-O", "binary", "-j", ".text", folder / "kernel", folder / "kernel.bin"],
        check=True,
    )


def kernel_images(row: Row, tools: pathlib.Path) -> Iterator[bytes]:
    job = [int(row[k]) for k in ("points", "samples", "sectors", "window", "gpes")]
    for core in range(job[-1] + 1):
        code = [op for rd, v in enumerate([core, *job], 10) for op in (lui(rd, v), addi(rd, rd, v))]
        code += [lui(5, 0x50001000), 0x00028067]
        yield words(code).ljust(0x1000, b"\0") + (tools / "kernel.bin").read_bytes()


def trace_images(row: Row) -> Iterator[bytes]:
    count, span, gap, store_every = (int(row[k]) for k in ("accesses", "span", "gap", "store_every"))
    for core in range(int(row["tiles"]) * int(row["gpes"])):
        code: list[int] = []
        for store, at in inputs.accesses(row["pattern"], core, count, span, store_every):
            code += [lui(5, at)] + [addi(6, 6, 1)] * (gap - 1) + [sw(6, 5, at) if store else lw(7, 5, at)]
        yield words(code + EXIT)


def measure(row: Row, folder: pathlib.Path) -> Row:
    hw = {k: int(row[k]) for k in ["tiles", *HW]} | {k: type(v)(row.get(k) or v) for k, v in OPTIONAL.items()}
    images = []
    for n, image in enumerate(kernel_images(row, folder) if "points" in row else trace_images(row)):
        (folder / f"{n}.bin").write_bytes(image)
        images.append(str(folder / f"{n}.bin"))
    case: dict[str, object] = {"hw": hw, "stub": str(folder / "stub"), "images": images}
    if "points" in row:
        (folder / "data.bin").write_bytes(b"".join(struct.pack("<3f", *p) for p in inputs.cloud(int(row["points"]))))
        case["data"] = str(folder / "data.bin")
    return simulate("machine.py", case, folder, row)


def main(table: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        toolchain(folder)
        fill(table, lambda row: measure(row, folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
