//! The stack with which a program starts: its arguments, its environment and the auxiliary vector.

use rand::Rng;

use super::{PROCESS_ID, USER_ID};
use crate::Result;
use crate::error::require;
use crate::process::{Process, Thread};
use crate::program::Allocation;
use crate::riscv::{Hart, PAGE, Protection, SP};

const MOST_ARGUMENT_BYTES: usize = 1 << 21;
/// The letters of the extensions, as the bits from `a` on.
const HARDWARE: u64 =
    1 << 0 | 1 << (b'c' - b'a') | 1 << (b'd' - b'a') | 1 << (b'f' - b'a') | 1 << (b'i' - b'a') | 1 << (b'm' - b'a');

impl Process {
    pub(in crate::process) fn start_main_thread(&mut self) -> Result<()> {
        let stack = self.linux.layout.stack.clone();
        self.memory.map(stack.clone(), Protection::READ_WRITE);
        self.arrays.insert(Allocation::of_bytes("stack", stack.clone()));

        // The program's folder is left out of its name, so that where it lies does not move its stack.
        let name = format!("./{}", self.file_name());
        let arguments: Vec<&String> = std::iter::once(&name).chain(&self.options.arguments).collect();
        let mut texts = vec![0; 16];
        self.linux.random.fill_bytes(&mut texts);
        let mut add = |text: &String| {
            texts.extend(text.bytes().chain([0]));
            (texts.len() - text.len() - 1) as u64
        };
        let lists = [
            arguments.iter().copied().map(&mut add).collect::<Vec<_>>(),
            self.options.environment.iter().map(add).collect(),
        ];
        require!(
            texts.len() + 8 * (lists[0].len() + lists[1].len()) <= MOST_ARGUMENT_BYTES,
            "a program's arguments and environment may have 2 MiB"
        );

        let base = stack.end - texts.len() as u64;
        let mut words = vec![lists[0].len() as u64];
        lists.iter().for_each(|list| words.extend(list.iter().map(|offset| base + offset).chain([0])));
        let (headers, header_count) = self.executable.headers();
        // The keys are those of `AT_PHDR` and its kin in `elf.h`.
        words.extend([3, headers, 4, 56, 5, header_count, 6, PAGE, 9, self.executable.entry(), 16, HARDWARE, 17, 100]);
        words.extend([
            11,
            USER_ID,
            12,
            USER_ID,
            13,
            USER_ID,
            14,
            USER_ID,
            23,
            0,
            25,
            base,
            31,
            base + lists[0][0],
            0,
            0,
        ]);

        let top = (base - 8 * words.len() as u64) & !15;
        self.write(base, &texts)?;
        self.write(top, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        let mut hart = Hart::new(self.executable.entry());
        hart.set(SP, top);
        self.threads[0] = Thread::running(hart, PROCESS_ID);
        Ok(())
    }

    pub(super) fn file_name(&self) -> &str {
        self.executable.name().rsplit(['/', '\\']).next().unwrap_or_default()
    }
}
