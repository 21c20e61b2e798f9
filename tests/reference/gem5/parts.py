"""What both gem5 machines are made of."""

from m5.objects import (
    AddrRange,
    BaseCPU,
    MinorDefaultFloatSimdFU,
    MinorDefaultFUPool,
    MinorDefaultIntDivFU,
    MinorDefaultIntFU,
    MinorDefaultIntMulFU,
    MinorDefaultMemFU,
    MinorDefaultMiscFU,
    NoncoherentCache,
    NoncoherentXBar,
    RiscvMinorCPU,
    RiscvTimingSimpleCPU,
)

LINE = 64


def log2(n: int) -> int:
    return n.bit_length() - 1


def crossbar(width: int) -> NoncoherentXBar:
    return NoncoherentXBar(width=width, frontend_latency=1, forward_latency=0, response_latency=1)


def span(start: int, size: int, masks: list[int], match: int) -> AddrRange:
    """One of the interleaved parts of a range."""
    return AddrRange(start, size=size, masks=masks, intlvMatch=match) if masks else AddrRange(start, size=size)


def banks(count: int, size: int, ways: int, start: int, length: int) -> list[NoncoherentCache]:
    """Line `n` of the `length` bytes from `start` lives in bank (n ^ (n / sets)) % count, set n % sets."""
    set_bits = log2(size // (ways * LINE))
    masks = [(1 << (6 + b)) | (1 << (6 + set_bits + b)) for b in range(log2(count))]
    return [
        NoncoherentCache(
            size=f"{size}B",
            assoc=ways,
            tag_latency=1,
            data_latency=1,
            response_latency=1,
            mshrs=8,
            tgts_per_mshr=32,
            write_buffers=8,
            addr_ranges=[span(start, length, masks, b)],
        )
        for b in range(count)
    ]


def core(kind: str) -> BaseCPU:
    if kind != "minor":
        return RiscvTimingSimpleCPU()
    pool = MinorDefaultFUPool()
    pool.funcUnits = [
        MinorDefaultIntFU(),
        MinorDefaultIntFU(),
        MinorDefaultIntMulFU(),
        MinorDefaultIntDivFU(),
        MinorDefaultFloatSimdFU(opLat=3),
        MinorDefaultMemFU(),
        MinorDefaultMiscFU(),
    ]
    return RiscvMinorCPU(
        decodeInputWidth=1, executeInputWidth=1, executeIssueLimit=1, executeCommitLimit=1, executeFuncUnits=pool
    )
