//! The host as a machine: one GPE, with no scratchpad and nobody to talk to.

use super::code;

pub fn fact<const CODE: u32>() -> usize {
    match CODE {
        code::GPES | code::TILES | code::END_GPE | code::IS_COHERENT => 1,
        code::LINE_SIZE => 64,
        _ => 0,
    }
}

pub fn operate<const CODE: u32>(_: usize, _: usize) {
    unreachable!("the host has no queues and no scratchpads")
}

pub fn request<const CODE: u32>(_: usize, _: usize) -> u32 {
    unreachable!("the host has no queues and no scratchpads")
}

/// The smaller of two numbers, in one instruction. `f32::min` takes several here, for the sake of NaN.
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The larger of two numbers, in one instruction.
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
