//! The unit costs under `energy` and `area`.

use std::ops::RangeInclusive;

pub const COST: RangeInclusive<f64> = 0.0..=1e9;

keys! {
    /// The `energy` keys.
    #[derive(Copy)]
    pub struct EnergyCosts {
        instruction_pj: f64 = 5, COST, ASSUMED, "Fetch, decode and registers, for any instruction.";
        int_pj: f64 = 0.21, COST, ALADDIN, "An integer addition; also charged for logic, moves and branches.";
        int_mul_pj: f64 = 12.7, COST, ALADDIN, "An integer multiplication.";
        int_div_pj: f64 = 50, COST, ASSUMED, "An integer division or remainder.";
        float_add_pj: f64 = 16.7, COST, ALADDIN, "A float addition; also charged for a comparison.";
        float_mul_pj: f64 = 35.3, COST, ALADDIN, "A float multiplication.";
        float_div_pj: f64 = 140, COST, ASSUMED, "A float division.";
        float_sqrt_pj: f64 = 140, COST, ASSUMED, "A square root.";
        word_pj: f64 = 2, COST, ASSUMED, "An access to a queue, the stack or the synchronisation scratchpad.";
        crossbar_pj: f64 = 0.002, COST, ASSUMED, "For each bit that crosses, times the crossbar's ports.";
        snoop_pj: f64 = 2, COST, ASSUMED, "Coherent L1s: a look at the snoop filter, or at another L1's tags." if is_coherent;
        memory_pj: f64 = 3.97, COST, HBM2, "For each bit to or from fixed memory. A DRAM standard has its own.";
        leakage_mw: f64 = 30, COST, ASSUMED, "For each mm² outside the banks.";
    }

    /// The `area` keys.
    #[derive(Copy)]
    pub struct AreaCosts {
        core_um2: f64 = 10000, COST, ASSUMED, "A core's fetch, decode, registers and stack.";
        int_um2: f64 = 278, COST, ALADDIN, "A core's integer adder.";
        int_mul_um2: f64 = 6350, COST, ALADDIN, "Its integer multiplier.";
        float_add_um2: f64 = 4360, COST, ALADDIN, "A GPE's float adder.";
        float_mul_um2: f64 = 8970, COST, ALADDIN, "Its float multiplier.";
        crosspoint_um2: f64 = 4, COST, ASSUMED, "For each bit of a crossbar's width, times its inputs and its outputs.";
        buffer_um2: f64 = 3, COST, ASSUMED, "For each bit of a queue, a load or store buffer, an MSHR or a prefetcher.";
        snoop_filter_um2: f64 = 1, COST, ASSUMED, "Coherent L1s: for each bit of the snoop filter." if is_coherent;
        channel_um2: f64 = 20000, COST, ASSUMED, "A memory controller of 8 GB/s.";
        bandwidth_share: f64 = 0.75, 0.0..=1.0, ASSUMED, "The share of that which grows in proportion to a channel's bandwidth.";
        port_growth: f64 = 0.6, COST, ASSUMED, "The share that each further port adds to a bank's \"auto\" area and energy.";
    }
}
