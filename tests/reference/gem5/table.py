"""Runs gem5, and fills in a table with what it counts."""

import csv
import json
import os
import pathlib
import re
import subprocess
from collections.abc import Callable

HERE = pathlib.Path(__file__).resolve().parent
HW = [
    "gpes",
    "l1_banks",
    "l1_bank_bytes",
    "l1_ways",
    "l2_banks",
    "l2_bank_bytes",
    "l2_ways",
    "memory_ns",
    "memory_gb_s",
]

Row = dict[str, str]


def simulate(script: str, case: dict[str, object], folder: pathlib.Path, row: Row) -> Row:
    """Runs `case` on the machine in `script`, and returns the results that `row` has columns for."""
    (folder / "case.json").write_text(json.dumps(case))
    command = [os.environ["GEM5"], "-d", ".", str(HERE / script), "case.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{row}\n{done.stdout[-800:]}\n{done.stderr[-2500:]}")
    stats = (folder / "stats.txt").read_text()

    def total(name: str) -> float:
        return sum(float(value) for value in re.findall(rf"^{name}\s+(\S+)", stats, re.MULTILINE))

    result: dict[str, object] = {"cycles": re.findall(r"CYCLES (\d+)", done.stdout)[0]}
    if "checksum" in row:
        result["checksum"] = re.findall(r"^(\d+)$", done.stdout, re.MULTILINE)[0]
    for level in ("l1", "l2"):
        hits, misses, merged = (
            int(total(rf"system\.{level}\d*\.demand{k}::total")) for k in ("Hits", "Misses", "MshrHits")
        )
        result |= {f"{level}_hits": hits, f"{level}_merged": merged, f"{level}_misses": misses - merged}
    if "dram" in row:
        for name, stat in (("bursts", "Bursts"), ("row_hits", "RowHits")):
            result[f"dram_{name}"] = int(total(rf"system\.memory\d*\.dram\.(?:read|write){stat}"))
    result |= {"instructions": int(total("simInsts")), "host_seconds": round(total("hostSeconds"), 1)}
    return {column: str(value) for column, value in result.items()}


def fill(path: str, measure: Callable[[Row], Row]) -> None:
    """Measures each row that has no cycles yet, and saves the table after each."""
    rows = list(csv.DictReader(pathlib.Path(path).read_text().splitlines()))
    for row in (row for row in rows if not row.get("cycles")):
        row.update(measure(row))
        with open(path, "w", newline="") as out:
            writer = csv.DictWriter(out, list(row), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
        print(*row.values(), flush=True)
