//! From a function to its caller, by the call frame information of `.eh_frame` and `.debug_frame`.

use addr2line::gimli::{
    BaseAddresses, CfaRule, DebugFrame, EhFrame, EndianSlice, LittleEndian, RegisterRule, RiscV, UnwindContext,
    UnwindSection,
};

use super::Executable;
use crate::riscv::Memory;

/// A call that is under way: what the calling function gets back when it returns.
#[derive(Clone, Copy)]
pub struct Call {
    pub return_address: u64,
    pub stack_pointer: u64,
    pub frame_pointer: u64,
}

/// Where a function keeps its own [`Call`], while it stands at some instruction.
#[derive(Clone, Copy)]
pub struct FrameLayout {
    /// The frame ends this far above the stack pointer, or above the frame pointer.
    end: i64,
    uses_frame_pointer: bool,
    /// From that end.
    return_address: i64,
    frame_pointer: Option<i64>,
}

impl FrameLayout {
    /// That at `address`, if the file tells it.
    pub fn at(executable: &Executable, address: u64) -> Option<Self> {
        let from_eh_frame = executable.section(".eh_frame").and_then(|(start, bytes)| {
            Self::read(EhFrame::new(bytes, LittleEndian), &BaseAddresses::default().set_eh_frame(start), address)
        });
        from_eh_frame.or_else(|| {
            let section = DebugFrame::new(executable.section(".debug_frame")?.1, LittleEndian);
            Self::read(section, &BaseAddresses::default(), address.wrapping_sub(executable.placed(0)))
        })
    }

    fn read<'a, S>(section: S, bases: &BaseAddresses, address: u64) -> Option<Self>
    where
        S: UnwindSection<EndianSlice<'a, LittleEndian>>,
    {
        let mut context = UnwindContext::new();
        let row = section.unwind_info_for_address(bases, &mut context, address, S::cie_from_offset).ok()?;
        let saved = |register| match row.register(register) {
            Some(RegisterRule::Offset(offset)) => Some(offset),
            _ => None,
        };
        let &CfaRule::RegisterAndOffset { register: base @ (RiscV::SP | RiscV::S0), offset: end } = row.cfa() else {
            return None;
        };
        let (return_address, frame_pointer) = (saved(RiscV::RA)?, saved(RiscV::S0));
        Some(Self { end, uses_frame_pointer: base == RiscV::S0, return_address, frame_pointer })
    }

    /// The call to the function that has made `call`.
    pub fn caller(self, call: Call, memory: &mut Memory) -> Option<Call> {
        let base = if self.uses_frame_pointer { call.frame_pointer } else { call.stack_pointer };
        let end = base.wrapping_add_signed(self.end);
        let mut saved = |offset| memory.load(end.wrapping_add_signed(offset), 8).ok();
        Some(Call {
            return_address: saved(self.return_address)?,
            stack_pointer: end,
            frame_pointer: self.frame_pointer.map_or(Some(call.frame_pointer), saved)?,
        })
    }
}
