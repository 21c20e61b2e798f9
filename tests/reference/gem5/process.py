"""One tile that runs a static Linux program, with a thread on each core. Its L1 is shared, or private and coherent.
Usage: gem5 process.py CASE.json"""

import json
import pathlib
import sys

import m5
from m5.objects import (
    AddrRange,
    BaseXBar,
    Cache,
    CoherentXBar,
    Process,
    Root,
    SEWorkload,
    SimpleMemory,
    SnoopFilter,
    SrcClockDomain,
    System,
    VoltageDomain,
)
from parts import LINE, banks, core, crossbar, log2

case = json.loads(pathlib.Path(sys.argv[1]).read_text())
hw, command = case["hw"], case["command"]
SIZE = 1 << 28

system = System(mem_mode="timing", cache_line_size=LINE, mem_ranges=[AddrRange(SIZE)])
system.clk_domain = SrcClockDomain(clock="1GHz", voltage_domain=VoltageDomain())
system.workload = SEWorkload.init_compatible(command[0])


def level(name: str, above: BaseXBar, below: BaseXBar) -> None:
    """Bank and set come from within a page, so gem5's choice of physical pages changes nothing."""
    count, size, ways = (hw[f"{name}_{key}"] for key in ("banks", "bank_bytes", "ways"))
    assert log2(size // (ways * LINE)) + log2(count) <= 6
    made = banks(count, size, ways, 0, SIZE)
    setattr(system, name, made)
    for bank in made:
        bank.cpu_side, bank.mem_side = above.mem_side_ports, below.cpu_side_ports


system.memory_bus = crossbar(LINE)
system.memory = SimpleMemory(
    range=AddrRange(SIZE), latency=f"{hw['memory_ns']}ns", bandwidth=f"{hw['memory_gb_s'] * 10**9}B/s"
)
system.memory.port = system.memory_bus.mem_side_ports
if hw["l1_mode"] == "shared":
    system.l1_bus, system.l2_bus = crossbar(8), crossbar(16)
    level("l1", system.l1_bus, system.l2_bus)
    system.system_port = system.l1_bus.cpu_side_ports
    ports = [system.l1_bus.cpu_side_ports] * hw["gpes"]
else:
    system.l2_bus = CoherentXBar(
        width=16,
        frontend_latency=1,
        forward_latency=0,
        response_latency=1,
        snoop_response_latency=1,
        snoop_filter=SnoopFilter(lookup_latency=0),
        point_of_coherency=True,
        point_of_unification=True,
    )
    system.l1 = [
        Cache(
            size=f"{hw['l1_bank_bytes']}B",
            assoc=hw["l1_ways"],
            tag_latency=1,
            data_latency=1,
            response_latency=1,
            mshrs=8,
            tgts_per_mshr=32,
            write_buffers=8,
        )
        for _ in range(hw["gpes"])
    ]
    for cache in system.l1:
        cache.mem_side = system.l2_bus.cpu_side_ports
    system.system_port = system.l2_bus.cpu_side_ports
    ports = [cache.cpu_side for cache in system.l1]
level("l2", system.l2_bus, system.memory_bus)

# Fetch is ideal: each core has its own copy of the text, which gem5 loads at physical address 0.
system.cpu = [core(hw["core"]) for _ in range(hw["gpes"])]
system.code = [
    SimpleMemory(
        range=AddrRange(1 << 21),
        latency="1ns",
        bandwidth="4000GB/s",
        in_addr_map=False,
        conf_table_reported=False,
        image_file=case["text"],
    )
    for _ in system.cpu
]
process = Process(cmd=command)
for n, cpu in enumerate(system.cpu):
    cpu.cpu_id, cpu.workload = n, process
    cpu.icache_port, cpu.dcache_port = system.code[n].port, ports[n]
    cpu.mmu.connectWalkerPorts(system.l2_bus.cpu_side_ports, system.l2_bus.cpu_side_ports)
    cpu.createInterruptController()
    cpu.createThreads()

root = Root(full_system=False, system=system)
m5.instantiate()
cause = m5.simulate().getCause()
assert "exiting with last active thread context" in cause, cause
print("CYCLES", m5.curTick() // 1000)
