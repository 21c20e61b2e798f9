"""A Transmuter-style machine from stock gem5 parts. Usage: gem5 machine.py CASE.json"""

import json
import pathlib
import sys

import m5
from m5.objects import (
    AddrRange,
    MemCtrl,
    NoncoherentCache,
    Process,
    Root,
    SEWorkload,
    SimpleMemory,
    SrcClockDomain,
    StridePrefetcher,
    System,
    TaggedPrefetcher,
    VoltageDomain,
)
from parts import LINE, banks, core, crossbar, log2, span

case = json.loads(pathlib.Path(sys.argv[1]).read_text())
hw, images, stub = case["hw"], case["images"], case["stub"]
DATA, DATA_SIZE, QUEUES, CODE, CODE_SIZE = 0x40000000, 1 << 26, 0x20000000, 0x50000000, 1 << 23
QUEUE = 0x20000
tiles, gpes, has_queues = hw["tiles"], hw["gpes"], "data" in case

system = System(mem_mode="timing", cache_line_size=LINE)
system.clk_domain = SrcClockDomain(clock="1GHz", voltage_domain=VoltageDomain())
system.mem_ranges = [AddrRange(0, size=1 << 28)]
system.workload = SEWorkload.init_compatible(stub)


def ideal(start: int, size: int, **more: object) -> SimpleMemory:
    return SimpleMemory(range=AddrRange(start, size=size), latency="1ns", bandwidth="4000GB/s", **more)


def tile_of(n: int) -> int:
    return int(n // gpes if n < tiles * gpes else n - tiles * gpes)


def level(name: str, count: int) -> list[NoncoherentCache]:
    return banks(count, hw[f"{name}_bank_bytes"], hw[f"{name}_ways"], DATA, DATA_SIZE)


def add_prefetcher(bank: NoncoherentCache) -> None:
    """gem5's prefetcher fills its own bank, so it makes sense only where a cache has one."""
    assert hw["l1_mode"] == "private" or hw["l1_banks"] == 1
    options = {"degree": hw["prefetch_degree"], "page_bytes": f"{DATA_SIZE}B"}
    if hw["prefetcher"] == "stride":
        bank.prefetcher, bank.prefetch_on_access = StridePrefetcher(**options), True
    else:
        bank.prefetcher, bank.prefetch_on_pf_hit = TaggedPrefetcher(**options), True


system.host_bus = crossbar(64)
system.host_memory = ideal(0, 1 << 28)
system.host_memory.port = system.host_bus.mem_side_ports
system.system_port = system.host_bus.cpu_side_ports

system.memory_bus = crossbar(LINE)
if hw["dram"]:  # line n is on channel n % channels
    masks = [1 << (6 + b) for b in range(log2(hw["channels"]))]
    system.memory = [
        MemCtrl(dram=getattr(m5.objects, hw["dram"])(range=span(DATA, DATA_SIZE, masks, c)))
        for c in range(hw["channels"])
    ]
else:
    system.memory = [
        SimpleMemory(
            range=AddrRange(DATA, size=DATA_SIZE),
            latency=f"{hw['memory_ns']}ns",
            bandwidth=f"{hw['memory_gb_s'] * 10**9}B/s",
            image_file=case.get("data", ""),
        )
    ]
for channel in system.memory:
    channel.port = system.memory_bus.mem_side_ports
system.l2_bus = crossbar(16)
system.l2 = level("l2", hw["l2_banks"])
for bank in system.l2:
    bank.cpu_side, bank.mem_side = system.l2_bus.mem_side_ports, system.memory_bus.cpu_side_ports

system.l1_bus = [crossbar(4) for _ in range(tiles)]
for bus in system.l1_bus:
    bus.default = system.host_bus.cpu_side_ports
ports = [system.l1_bus[tile_of(n)].cpu_side_ports for n in range(len(images))]
if hw["l1_mode"] == "shared":
    system.l1 = [bank for _ in range(tiles) for bank in level("l1", hw["l1_banks"])]
    for n, bank in enumerate(system.l1):
        bank.cpu_side = system.l1_bus[n // hw["l1_banks"]].mem_side_ports
else:  # for traces only
    system.l1 = [level("l1", 1)[0] for _ in range(tiles * gpes)]
    ports = [bank.cpu_side for bank in system.l1]
is_direct = hw["l1_mode"] == "private"
if is_direct:  # the way to the process's own memory, at start-up
    system.l2_bus.default = system.host_bus.cpu_side_ports
for bank in system.l1:
    bank.mem_side = system.l2_bus.cpu_side_ports
    if hw["prefetcher"]:
        add_prefetcher(bank)
if has_queues:
    # Two spare ones take MinorCPU's loads past the end of a loop.
    system.queues = [ideal(QUEUES + q * QUEUE, QUEUE, conf_table_reported=False) for q in range(2 * tiles * gpes + 2)]
    for q, queue in enumerate(system.queues):
        queue.port = system.l1_bus[min(q // (2 * gpes), tiles - 1)].mem_side_ports

system.cpu = [core(hw["core"]) for _ in images]
system.code = [ideal(CODE, CODE_SIZE, in_addr_map=False, conf_table_reported=False, image_file=i) for i in images]
for n, cpu in enumerate(system.cpu):
    cpu.cpu_id = n
    cpu.icache_port, cpu.dcache_port = system.code[n].port, ports[n]
    idle_bus = system.l1_bus[tile_of(n)] if is_direct else system.host_bus  # gem5 wants a port on every bus
    cpu.mmu.connectWalkerPorts(idle_bus.cpu_side_ports, idle_bus.cpu_side_ports)
    cpu.createInterruptController()
    cpu.workload = Process(cmd=[stub], pid=100 + n)
    cpu.createThreads()

root = Root(full_system=False, system=system)
m5.instantiate()
for n, cpu in enumerate(system.cpu):
    # An LCP sees its own tile's queues as the first ones, so kernel.c needs no change.
    first_queue = 2 * gpes * tile_of(n) if n >= tiles * gpes else 0
    for start, physical, size in (
        (DATA, DATA, DATA_SIZE),
        (CODE, CODE, CODE_SIZE),
        (QUEUES, QUEUES + first_queue * QUEUE, 1 << 24),
    ):
        cpu.workload[0].map(start, physical, size, True)
cause = m5.simulate().getCause()
assert "exiting with last active thread context" in cause, cause
print("CYCLES", m5.curTick() // 1000)
