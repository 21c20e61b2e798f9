//! The simulated machine: the custom instructions of `tilesim.h`, and what a panic does.

use core::{arch::asm, fmt, fmt::Write, panic::PanicInfo};

pub fn fact<const CODE: u32>() -> usize {
    let fact;
    // SAFETY: it only sets a register, to a value that stays the same while a kernel runs.
    unsafe { asm!(".insn i 0x0b, 1, {}, x0, {}", out(reg) fact, const CODE, options(pure, nomem, nostack)) };
    fact
}

/// The compiler moves no access across it.
pub fn operate<const CODE: u32>(a: usize, b: usize) {
    // SAFETY: no operation that the runtime uses changes a value in memory.
    unsafe { asm!(".insn r 0x0b, 0, {}, x0, {}, {}", const CODE, in(reg) a, in(reg) b, options(nostack)) };
}

/// An operation with a result.
pub fn request<const CODE: u32>(a: usize, b: usize) -> u32 {
    let word;
    // SAFETY: as above.
    unsafe {
        asm!(".insn r 0x0b, 0, {}, {}, {}, {}", const CODE, lateout(reg) word, in(reg) a, in(reg) b, options(nostack))
    };
    word
}

/// The smaller of two numbers, in one instruction.
pub fn min(a: f32, b: f32) -> f32 {
    a.min(b)
}

/// The larger of two numbers, in one instruction.
pub fn max(a: f32, b: f32) -> f32 {
    a.max(b)
}

/// Prints the message, and stops the run.
#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let _ = writeln!(StandardError, "{info}");
    // SAFETY: it traps.
    unsafe { asm!("ebreak", options(noreturn)) }
}

struct StandardError;

impl Write for StandardError {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const WRITE: usize = 64;
        // SAFETY: Linux's `write` only reads the bytes that it is given.
        unsafe { asm!("ecall", in("a7") WRITE, inout("a0") 2 => _, in("a1") text.as_ptr(), in("a2") text.len()) };
        Ok(())
    }
}
