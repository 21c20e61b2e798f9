//! Where kernels run: a simulated machine, or the host at full speed.

use std::sync::LazyLock;

use tilesim_kernels::{Core, Shares};

use super::array::{Array, ToBytes};
use crate::machine::{Config, Machine};
use crate::process::{Executable, Limits, Options, Process, Profile, Streams};
use crate::program::{Allocation, Mode, Timer, Topology};
use crate::{Progress, Result};

/// Arrays lie back to back from here.
const FIRST_ADDRESS: u64 = 1 << 30;

/// The built-in kernels, as `kernels/build` compiled them for RISC-V.
static BUILT_IN: LazyLock<Executable> = LazyLock::new(|| {
    Executable::parse("kernels", &include_bytes!("../../kernels/kernels.elf")[..]).expect("the kernels are a program")
});

static DEFAULT_MACHINE: LazyLock<Config> =
    LazyLock::new(|| Config::load(Config::DEFAULT, &[""; 0]).expect("the preset is valid"));

/// Runs a kernel of `tilesim-kernels` on a device. The native call checks the arguments' types for both.
macro_rules! launch {
    ($device:ident, $kernel:ident($($argument:expr),*)) => {{
        use $crate::kernels::array::Pass;
        if $device.is_native() {
            $device.run_natively(|core| $kernel(core, $(Pass::native($argument)),*))
        } else {
            $device.run_built_in(stringify!($kernel), &[$(Pass::words(&$argument)),*].concat())
        }
    }};
}

pub(super) use launch;

/// A machine to run a [`Stage`](super::Stage) on, with the arrays in its memory.
pub struct Device<'a> {
    timer: Option<&'a mut dyn Timer>,
    /// The built-in kernels and their memory, once a simulated machine needs them.
    process: Option<Process>,
    /// Those of users' programs that have run.
    profiles: Vec<Profile>,
    progress: &'a dyn Progress,
    phase: &'static str,
    free: u64,
    /// Where each array, or each part of one, lies.
    allocations: Vec<Allocation>,
}

impl<'a> Device<'a> {
    /// Runs kernels untimed, as one GPE.
    pub fn native() -> Self {
        Self {
            timer: None,
            process: None,
            profiles: Vec::new(),
            progress: &(),
            phase: "kernel",
            free: FIRST_ADDRESS,
            allocations: Vec::new(),
        }
    }

    /// Runs kernels on `timer`, whose caches stay warm from one launch to the next.
    pub fn simulated(timer: &'a mut dyn Timer) -> Self {
        Self { timer: Some(timer), ..Self::native() }
    }

    /// Reports the kernels' progress to `progress`.
    pub fn watched_by(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// What the code that it has run has cost, for each program. That of the built-in kernels is last.
    pub fn into_profiles(self) -> Vec<Profile> {
        self.profiles.into_iter().chain(self.process.map(|mut process| process.profile())).collect()
    }
}

/// The machine.
impl Device<'_> {
    pub(super) fn is_native(&self) -> bool {
        self.timer.is_none()
    }

    fn topology(&self) -> Option<Topology> {
        self.timer.as_ref().map(|timer| timer.topology())
    }

    pub(super) fn gpes(&self) -> usize {
        self.topology().map_or(1, |topology| topology.gpes)
    }

    /// The host has no L1 to speak of.
    pub(super) fn l1_mode(&self) -> Option<Mode> {
        self.topology().map(|topology| topology.l1)
    }

    /// As [`Core::line_words`].
    pub(super) fn line_words(&self) -> usize {
        self.topology().filter(|topology| !topology.is_coherent()).map_or(1, |topology| topology.line_size / 4)
    }

    /// Counts the launches that follow under `name`. If L1 must change its mode, the phase pays for emptying the caches.
    pub(super) fn begin_phase(&mut self, name: &'static str, l1: Option<Mode>) -> Result<()> {
        self.phase = name;
        match (&mut self.timer, l1) {
            (Some(timer), Some(l1)) if l1 != timer.topology().l1 => {
                timer.reconfigure(Some(name), l1, timer.topology().l2)
            }
            _ => Ok(()),
        }
    }
}

/// Its memory. New arrays hold zeros.
impl Device<'_> {
    /// An input that is already in memory when the job starts.
    pub(super) fn upload<T: ToBytes>(&mut self, name: &'static str, values: &[T]) -> Result<Array<T>> {
        let array = Array { on_host: values.into(), ..self.place(name, Shares::new(values.len(), 1))? };
        if let Some(process) = &mut self.process {
            process.write(array.address, &T::to_bytes(values))?;
        }
        Ok(array)
    }

    /// An array that one core writes, or that cores write in whole lines.
    pub(super) fn array<T: Clone + Default>(&mut self, name: &'static str, len: usize) -> Result<Array<T>> {
        self.parts(name, Shares::new(len, 1))
    }

    /// An array of `len` elements for each of the first `gpes` GPEs.
    pub(super) fn private<T: Clone + Default>(
        &mut self,
        name: &'static str,
        gpes: usize,
        len: usize,
    ) -> Result<Array<T>> {
        self.parts(name, Shares::new(gpes * len, gpes))
    }

    /// An array with a part for each of `shares`, which one core writes.
    pub(super) fn parts<T: Clone + Default>(&mut self, name: &'static str, shares: Shares) -> Result<Array<T>> {
        let array = self.place(name, shares)?;
        let len = if self.is_native() { shares.count() * array.pitch } else { 0 };
        Ok(Array { on_host: vec![T::default(); len], ..array })
    }

    /// Gives an array its addresses, from the start of a line, and nothing on the host.
    pub(super) fn place<T>(&mut self, name: &'static str, shares: Shares) -> Result<Array<T>> {
        let line_size = self.topology().map_or(64, |topology| topology.line_size);
        // The fewest elements that fill whole lines, where parts need lines of their own.
        let unit = if self.line_words() == 1 { 1 } else { (line_size >> size_of::<T>().trailing_zeros()).max(1) };
        let (address, pitch) = (self.free, shares.len_of(0).next_multiple_of(unit));
        let array = Array { on_host: Vec::new(), address, shares, pitch };
        self.free = array.address_of(shares.count() * pitch).next_multiple_of(line_size as u64);

        if self.is_native() {
            return Ok(array);
        }
        let (known, free) = (self.allocations.len(), self.free);
        self.allocations.extend((0..shares.count()).filter(|&part| shares.len_of(part) > 0).map(|part| {
            let places = array.place_of(part);
            let addresses = array.address_of(places.start)..array.address_of(places.end);
            Allocation { name, addresses, first: shares.of(part).start, element_size: size_of::<T>() }
        }));
        let process = match &mut self.process {
            Some(process) => process,
            none => none.insert(Process::new(
                &BUILT_IN,
                options(Limits { memory: u64::MAX, instructions: u64::MAX, ..Limits::default() }),
            )?),
        };
        process.map(address..free);
        self.allocations[known..].iter().for_each(|allocation| process.name_array(allocation.clone()));
        Ok(array)
    }

    /// The contents of `array`, part after part.
    pub(super) fn read(&mut self, array: &Array<u32>) -> Result<Vec<u32>> {
        let mut values = Vec::with_capacity(array.len());
        for places in (0..array.shares.count()).map(|part| array.place_of(part)) {
            match &mut self.process {
                Some(process) => values.extend(read_words(process, array.address_of(places.start), places.len())?),
                None => values.extend(&array.on_host[places]),
            }
        }
        Ok(values)
    }

    /// Replaces the contents of `array`, which has one part, at no cost.
    pub(super) fn write(&mut self, array: &mut Array<u32>, values: Vec<u32>) -> Result<()> {
        if let Some(process) = &mut self.process {
            process.write(array.address, &u32::to_bytes(&values))?;
        }
        array.on_host = values;
        Ok(())
    }
}

/// Running kernels.
impl Device<'_> {
    pub(super) fn run_natively(&self, kernel: impl FnOnce(&Core)) -> Result<()> {
        kernel(&Core::native(&|done, total| self.progress.update(self.phase, done, total)));
        Ok(())
    }

    pub(super) fn run_built_in(&mut self, kernel: &str, arguments: &[u64]) -> Result<()> {
        let entry = BUILT_IN.symbol(&format!("tilesim_{kernel}")).expect("kernels/src/main.rs lists every kernel");
        let arguments = self.upload("arguments", arguments)?;
        let mut process = self.process.take().expect("an array has been placed");
        let (start, bytes) = BUILT_IN.section(".rodata").expect("the kernels have constants");
        let addresses = start..start + bytes.len() as u64;
        process.name_array(Allocation { name: "constants", addresses, first: 0, element_size: 1 });
        let result = self.call(&mut process, entry, arguments.address);
        self.process = Some(process);
        result
    }

    /// A process of another program, with room for all arrays so far at the same addresses. Caches go by address, so
    /// they stay warm from one process to the other.
    pub(super) fn load(&self, program: &Executable) -> Result<Process> {
        let mut process = Process::new(program, options(Limits::default()))?;
        process.map(FIRST_ADDRESS..self.free);
        self.allocations.iter().for_each(|allocation| process.name_array(allocation.clone()));
        Ok(process)
    }

    /// Ends a process that [`load`](Self::load) has made.
    pub(super) fn unload(&mut self, mut process: Process) {
        self.profiles.push(process.profile());
    }

    /// Calls the function at `entry` on every core. The host stands for an untimed machine of one GPE.
    pub(super) fn call(&mut self, process: &mut Process, entry: u64, argument: u64) -> Result<()> {
        match &mut self.timer {
            Some(timer) => process.call(*timer, self.phase, entry, &[argument], self.progress),
            None => {
                process.call(&mut Machine::untimed(&DEFAULT_MACHINE, 1)?, self.phase, entry, &[argument], self.progress)
            }
        }
    }
}

/// A kernel's only output is the message of a panic.
fn options(limits: Limits) -> Options {
    let streams = Streams { inherits_errors: true, ..Streams::default() };
    Options { streams, limits: Limits { output: 1 << 20, ..limits }, ..Options::default() }
}

pub(super) fn read_words(process: &mut Process, address: u64, count: usize) -> Result<Vec<u32>> {
    let mut words = vec![[0; 4]; count];
    process.read(address, words.as_flattened_mut())?;
    Ok(words.into_iter().map(u32::from_le_bytes).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_embedded_program_was_built_from_the_source_of_the_kernels() {
        let (_, hash) = super::BUILT_IN.section(".tilesim.source_hash").unwrap();
        assert_eq!(hash, tilesim_kernels::SOURCE_HASH.as_bytes(), "kernels.elf is stale; run kernels/build");
    }
}
