//! Names what a program allocates after the line that asked for it, by watching the calls to its C library.
//!
//! `operator new`, containers and `strdup` all end in one of those calls, and unwinding leads back to the user's line.

use rustc_hash::FxHashMap;

use super::unwind::{Call, FrameLayout};
use super::{Executable, Process, Symbols};
use crate::program::{Allocation, Chunk, CoreId, Locator, intern};
use crate::riscv::{A0, ADDRESS_SPACE, RA, SP};

const FRAME_POINTER: u8 = 8;
/// How many callers are searched for the user's code.
const MOST_FRAMES: usize = 32;

/// What a call asks for.
#[derive(Clone, Copy, Default)]
struct Request {
    /// The bytes of a new block, if it wants one.
    bytes: Option<u64>,
    /// The block that it gives up.
    old: u64,
    /// The bytes that it gives up from there, if not the whole block.
    old_bytes: Option<u64>,
    /// Where it puts the new block's address, if it does not return that.
    result_at: Option<u64>,
}

/// Reads a request from a call's first three arguments.
type Signature = fn([u64; 3]) -> Request;

fn of_size(bytes: u64) -> Request {
    Request { bytes: Some(bytes), ..Request::default() }
}

const FUNCTIONS: [(&str, Signature); 12] = [
    ("malloc", |[bytes, ..]| of_size(bytes)),
    ("valloc", |[bytes, ..]| of_size(bytes)),
    ("pvalloc", |[bytes, ..]| of_size(bytes)),
    ("calloc", |[count, each, _]| of_size(count.saturating_mul(each))),
    ("aligned_alloc", |[_, bytes, _]| of_size(bytes)),
    ("memalign", |[_, bytes, _]| of_size(bytes)),
    ("posix_memalign", |[result, _, bytes]| Request { result_at: Some(result), ..of_size(bytes) }),
    ("realloc", |[old, bytes, _]| Request { old, ..of_size(bytes) }),
    ("free", |[old, ..]| Request { old, ..Request::default() }),
    ("mmap", |[_, bytes, _]| of_size(bytes)),
    ("mremap", |[old, old_bytes, bytes]| Request { old, old_bytes: Some(old_bytes), ..of_size(bytes) }),
    ("munmap", |[old, bytes, _]| Request { old, old_bytes: Some(bytes), ..Request::default() }),
];

/// What `calloc` and `realloc` fill a new block with, before they return it.
const FILLERS: [&str; 2] = ["memset", "memcpy"];

/// What is known of the code at a return address.
#[derive(Clone, Copy)]
struct Frame {
    /// For the blocks that it asks for.
    name: &'static str,
    is_users: bool,
    /// It allocates for its caller, so that its own name says nothing.
    is_wrapper: bool,
    layout: Option<FrameLayout>,
}

/// A program's blocks, and the calls for more that are under way.
pub struct Heap<'a> {
    executable: &'a Executable,
    symbols: Symbols<'a>,
    /// By their address.
    functions: FxHashMap<u64, Signature>,
    fillers: Vec<u64>,
    frames: FxHashMap<u64, Frame>,
    /// By core. What the allocator calls meanwhile is its own affair.
    under_way: Vec<Option<(Call, Request, Option<Block>)>>,
    /// By their start.
    blocks: FxHashMap<u64, Block>,
    allocated: u64,
    locator: Locator,
}

#[derive(Clone, Copy, PartialEq)]
struct Block {
    bytes: u64,
    /// Tells it from a later one at the same address.
    number: u64,
}

impl<'a> Heap<'a> {
    /// Makes `process`, which runs `executable`, stop at each call that allocates or frees.
    pub fn watch(process: &mut Process, executable: &'a Executable) -> Self {
        let found = FUNCTIONS.iter().filter_map(|&(name, signature)| Some((executable.symbol(name)?, signature)));
        let functions: FxHashMap<_, _> = found.collect();
        let fillers: Vec<_> = FILLERS.into_iter().filter_map(|name| executable.symbol(name)).collect();
        functions.keys().chain(&fillers).for_each(|&address| process.executors.watch(address));
        Self {
            executable,
            symbols: Symbols::of(executable),
            functions,
            fillers,
            frames: FxHashMap::default(),
            under_way: vec![None; process.threads.len()],
            blocks: FxHashMap::default(),
            allocated: 0,
            locator: Locator::default(),
        }
    }

    /// Looks at a core that has come to a watched address, with the steps so far in `chunk`.
    pub fn follow(&mut self, process: &mut Process, core: CoreId, chunk: &mut Chunk) {
        let hart = &process.threads[core].hart;
        let (pc, stack_pointer) = (hart.pc, hart.get(SP));
        let arguments = [A0, A0 + 1, A0 + 2].map(|register| hart.get(register));
        let here = Call { return_address: hart.get(RA), stack_pointer, frame_pointer: hart.get(FRAME_POINTER) };
        if let Some((call, request, old)) = self.under_way[core] {
            if stack_pointer < call.stack_pointer || stack_pointer == call.stack_pointer && pc != call.return_address {
                let [start, _, bytes] = arguments;
                if self.fillers.contains(&pc) && process.arrays.find(start).is_none() {
                    self.locator.locate_steps(chunk, &process.arrays);
                    self.name(process, call, start, bytes.min(request.bytes.unwrap_or(0)));
                }
                return;
            }
            // Otherwise it has returned, or an exception has taken it further up.
            self.under_way[core] = None;
            if pc == call.return_address {
                self.locator.locate_steps(chunk, &process.arrays);
                self.finish(process, call, request, old, arguments[0]);
            }
        }
        let Some(request) = self.functions.get(&pc).map(|signature| signature(arguments)) else { return };
        if request.bytes.is_some() {
            process.executors.watch(here.return_address);
            self.under_way[core] = Some((here, request, self.blocks.get(&request.old).copied()));
        } else {
            self.locator.locate_steps(chunk, &process.arrays);
            self.release(process, request);
        }
    }

    /// Ends a `call` that has `returned` this. The block that it gives up was `old` when it began.
    fn finish(&mut self, process: &mut Process, call: Call, request: Request, old: Option<Block>, returned: u64) {
        let start = match request.result_at {
            Some(address) if returned == 0 => process.memory.load(address, 8).unwrap_or(0),
            Some(_) => 0,
            None => returned,
        };
        let (bytes, has_block) = (request.bytes.unwrap_or(0), (1..ADDRESS_SPACE).contains(&start));
        // Another thread may have been given the old block by now.
        if (has_block || bytes == 0) && old.is_some() && old == self.blocks.get(&request.old).copied() {
            self.release(process, request);
        }
        if has_block {
            self.allocated += 1;
            self.blocks.insert(start, Block { bytes, number: self.allocated });
            self.name(process, call, start, bytes);
        }
    }

    fn name(&mut self, process: &mut Process, call: Call, start: u64, bytes: u64) {
        let name = self.name_for(call, process);
        process.arrays.insert(Allocation::of_bytes(name, start..start.saturating_add(bytes)));
    }

    fn release(&mut self, process: &mut Process, Request { old, old_bytes, .. }: Request) {
        if let Some(bytes) = old_bytes.or(self.blocks.remove(&old).map(|block| block.bytes)) {
            process.arrays.remove(old..old.saturating_add(bytes));
        }
    }

    /// After the user's line that led to `call`, or else after the nearest caller.
    fn name_for(&mut self, mut call: Call, process: &mut Process) -> &'static str {
        let mut nearest = None;
        for _ in 0..MOST_FRAMES {
            let frame = self.frame_at(call.return_address);
            if frame.is_users {
                return frame.name;
            }
            nearest = nearest.or(Some(frame.name).filter(|_| !frame.is_wrapper));
            let Some(caller) = frame.layout.and_then(|layout| layout.caller(call, &mut process.memory)) else { break };
            call = caller;
        }
        nearest.unwrap_or(UNKNOWN.name)
    }

    fn frame_at(&mut self, return_address: u64) -> Frame {
        let address = return_address.wrapping_sub(1);
        if let Some(&known) = self.frames.get(&address) {
            return known;
        }
        let Some((function, offset)) = self.symbols.function_at(address) else { return UNKNOWN };
        let location = self.symbols.locate(address);
        let place = match location.short_line().filter(|_| location.is_users()) {
            Some(line) => line,
            None => format!("{function}+{:#x}", offset + 1),
        };
        let frame = Frame {
            name: intern(&format!("heap from {place}")),
            is_users: location.is_users(),
            is_wrapper: function.starts_with("operator new"),
            layout: FrameLayout::at(self.executable, address),
        };
        self.frames.insert(address, frame);
        frame
    }
}

const UNKNOWN: Frame = Frame { name: "heap", is_users: false, is_wrapper: true, layout: None };
