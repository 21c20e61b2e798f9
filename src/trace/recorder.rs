//! Writes our own trace format, which keeps cores, queues, barriers and what depends on what.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, write::GzEncoder};
use rustc_hash::FxHashMap;

use super::{SIGNATURE, VERSION, blocks};
use crate::program::legacy::{Allocation, Block, CoreId, Execution, Launch, Mode, Op, Timer, Topology, watched};
use crate::{Error, Result, files};

/// Passes kernels on to a machine, and writes down their operations. Call [`finish`](Self::finish) to keep them.
pub struct Recorder<'a> {
    machine: &'a mut dyn Timer,
    path: PathBuf,
    text: Text,
    arrays_written: usize,
}

/// The file has no name until it is whole, so a run that is cut short leaves nothing behind.
enum Sink {
    Plain(File),
    Packed(GzEncoder<File>),
}

struct Text {
    out: BufWriter<Sink>,
    /// By the block's address.
    numbers: FxHashMap<usize, u64>,
}

impl<'a> Recorder<'a> {
    /// Records all that `machine` is given from now on, gzipped if `path` ends in `.gz`.
    pub fn new(machine: &'a mut dyn Timer, path: &Path) -> Result<Self> {
        files::check_writable(path)?;
        let start = || {
            let file = files::scratch_for(path)?;
            let packs = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
            let sink = if packs { Sink::Packed(GzEncoder::new(file, Compression::fast())) } else { Sink::Plain(file) };
            let mut out = BufWriter::with_capacity(1 << 16, sink);
            writeln!(out, "{SIGNATURE} {VERSION}\ntarget {}", serde_json::to_string(&machine.target())?)?;
            Ok(Text { out, numbers: FxHashMap::default() })
        };
        let text = start().map_err(|cause| Error::writing(path, cause))?;
        Ok(Self { machine, path: path.into(), text, arrays_written: 0 })
    }

    /// Puts the trace in its place.
    pub fn finish(mut self) -> Result<()> {
        let close = || {
            writeln!(self.text.out, "finish")?;
            let mut file = match self.text.out.into_inner()? {
                Sink::Plain(file) => file,
                Sink::Packed(packer) => packer.finish()?,
            };
            file.rewind().map(|()| file)
        };
        files::copy_atomically(&self.path, close().map_err(|cause| Error::writing(&self.path, cause))?)
    }
}

impl Timer for Recorder<'_> {
    fn target(&self) -> Topology {
        self.machine.target()
    }

    fn time(&mut self, launch: Launch, execution: &mut dyn Execution) -> Result<()> {
        let new_arrays = &launch.arrays[std::mem::replace(&mut self.arrays_written, launch.arrays.len())..];
        let mut written = self.text.launch(launch.phase, new_arrays);
        let watch = |core, ops: &[Op], ended| {
            if written.is_ok() {
                written = self.text.turn(core, ops, ended);
            }
        };
        self.machine.time(launch, &mut watched(execution, watch))?;
        written.map_err(|cause| Error::writing(&self.path, cause))
    }

    fn reconfigure(&mut self, phase: &'static str, l1: Mode, l2: Mode) -> Result<()> {
        self.machine.reconfigure(phase, l1, l2)?;
        let target = serde_json::to_string(&self.target()).expect("a target is plain numbers and words");
        writeln!(self.text.out, "reconfigure {target} {phase}").map_err(|cause| Error::writing(&self.path, cause))
    }
}

impl Text {
    fn launch(&mut self, phase: &str, new_arrays: &[Allocation]) -> io::Result<()> {
        for Allocation { name, addresses, first, element_size } in new_arrays {
            writeln!(self.out, "array {:x} {:x} {first} {element_size} {name}", addresses.start, addresses.end)?;
        }
        writeln!(self.out, "launch {phase}")
    }

    fn turn(&mut self, core: CoreId, ops: &[Op], ended: bool) -> io::Result<()> {
        writeln!(self.out, "core {core}")?;
        for &Op { block, operand } in ops {
            // Built backwards, and by hand: `writeln!` would take most of a run's time.
            let (mut line, mut start) = ([b'\n'; 40], 39);
            let number = self.number_of(block)?;
            if operand != 0 {
                start = put::<16>(&mut line[..start], operand) - 1;
                line[start] = b' ';
            }
            start = put::<10>(&mut line[..start], number);
            self.out.write_all(&line[start..])?;
        }
        if ended { writeln!(self.out, "end") } else { Ok(()) }
    }

    /// Declares a block when it is first used.
    fn number_of(&mut self, block: &'static Block) -> io::Result<u64> {
        let next = self.numbers.len() as u64;
        let number = *self.numbers.entry(std::ptr::from_ref(block).addr()).or_insert(next);
        if number == next {
            writeln!(self.out, "block {number} {}", blocks::write(block))?;
        }
        Ok(number)
    }
}

/// Writes `value` at the end of `room`, and returns where it starts.
fn put<const RADIX: u64>(room: &mut [u8], mut value: u64) -> usize {
    let mut start = room.len();
    loop {
        start -= 1;
        (room[start], value) = (b"0123456789abcdef"[(value % RADIX) as usize], value / RADIX);
        if value == 0 {
            return start;
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Packed(packer) => packer.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
