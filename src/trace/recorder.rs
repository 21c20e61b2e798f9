//! Records a run in our own trace format, which keeps cores, queues, barriers and what depends on what.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, write::GzEncoder};

use super::writer::Writer;
use super::{SIGNATURE, VERSION};
use crate::program::{BlockTimer, Chunk, CoreId, Mode, Source, Timer, Topology, Wait, intercepted};
use crate::{Error, Result, files};

/// Passes steps on to a machine, and writes down the blocks that they come from. Call [`finish`](Self::finish) to keep them.
pub struct Recorder<'a> {
    machine: &'a mut dyn Timer,
    path: PathBuf,
    writer: Writer<BufWriter<Sink>>,
}

/// The file has no name until it is whole, so a run that is cut short leaves nothing behind.
enum Sink {
    Plain(File),
    Packed(GzEncoder<File>),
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
            writeln!(out, "{SIGNATURE} {VERSION}\ntarget {}", serde_json::to_string(&machine.topology())?)?;
            Ok(Writer::new(out))
        };
        let writer = start().map_err(|cause| Error::writing(path, cause))?;
        Ok(Self { machine, path: path.into(), writer })
    }

    /// Puts the trace in its place.
    pub fn finish(mut self) -> Result<()> {
        let close = || {
            writeln!(self.writer.out, "finish")?;
            let mut file = match self.writer.out.into_inner()? {
                Sink::Plain(file) => file,
                Sink::Packed(packer) => packer.finish()?,
            };
            file.rewind().map(|()| file)
        };
        files::copy_atomically(&self.path, close().map_err(|cause| Error::writing(&self.path, cause))?)
    }
}

impl Timer for Recorder<'_> {
    fn topology(&self) -> Topology {
        self.machine.topology()
    }

    fn clock_mhz(&self) -> u64 {
        self.machine.clock_mhz()
    }

    fn extension(&self) -> &'static crate::program::Extension {
        self.machine.extension()
    }

    fn block_timer(&self, is_timed: bool) -> Box<dyn BlockTimer> {
        self.machine.block_timer(is_timed)
    }

    fn run(&mut self, phase: Option<&'static str>, source: &mut dyn Source) -> Result<Vec<(CoreId, Wait)>> {
        let Self { machine, path, writer } = self;
        let (failed, mut runs) = (|cause| Error::writing(path, cause), Vec::new());
        writer.launch(phase, machine.block_timer(phase.is_some()).needs().accesses).map_err(failed)?;
        let record = |source: &mut dyn Source, core, now, chunk: &mut Chunk| {
            runs.clear();
            chunk.blocks = Some(std::mem::take(&mut runs));
            let filled = source.refill(core, now, chunk);
            runs = chunk.blocks.take().unwrap_or_default();
            filled?;
            writer.arrays(source.arrays()).and_then(|()| writer.chunk(core, &runs, chunk)).map_err(failed)
        };
        let waits = machine.run(phase, &mut intercepted(source, record))?;
        writeln!(writer.out, "done").map(|()| waits).map_err(failed)
    }

    fn reconfigure(&mut self, phase: Option<&'static str>, l1: Mode, l2: Mode) -> Result<()> {
        self.machine.reconfigure(phase, l1, l2)?;
        let (target, out) = (self.machine.topology(), &mut self.writer.out);
        let mut write =
            || writeln!(out, "reconfigure {} {}", serde_json::to_string(&target)?, serde_json::to_string(&phase)?);
        write().map_err(|cause| Error::writing(&self.path, cause))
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
