//! A program's open files.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::rc::Rc;

use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::errno::{Errno, Reply};
use super::stop;
use crate::process::Streams;

pub const MOST_OPEN: usize = 1024;
const MOST_RECORDED_BYTES: usize = 256 << 20;

/// The flags of `open` that say whether it reads, writes or does both.
pub const ACCESS_MODE: u64 = 3;
pub const READ_ONLY: u64 = 0;
pub const WRITE_ONLY: u64 = 1;
const APPENDS: u64 = 0o2000;

pub enum Stream {
    HostInput,
    /// Standard output or standard error, as 0 or 1.
    Output(usize),
    /// Input that is known beforehand.
    Bytes(Cursor<Vec<u8>>),
    File(File),
    /// Each entry with whether it is a folder, and how many have been listed.
    Folder {
        entries: Vec<(String, bool)>,
        listed: usize,
    },
    Null,
    Zeros,
    Random(Pcg64Mcg),
}

pub struct OpenFile {
    pub stream: Stream,
    /// As given to `open`.
    pub flags: u64,
    pub path: PathBuf,
}

pub struct Descriptors {
    open: Vec<Option<Rc<RefCell<OpenFile>>>>,
    /// Standard output and error, unless they go to the host's.
    captured: [Option<Vec<u8>>; 2],
    /// What has been read of the host's standard input, if that is kept.
    pub recorded: Option<Vec<u8>>,
    bytes_written: u64,
    most_bytes: u64,
}

impl Descriptors {
    pub fn new(streams: &Streams, most_bytes: u64) -> Self {
        let input =
            if streams.inherits_input { Stream::HostInput } else { Stream::Bytes(Cursor::new(streams.input.clone())) };
        let standard = [
            OpenFile { stream: input, flags: READ_ONLY, path: "/dev/stdin".into() },
            OpenFile { stream: Stream::Output(0), flags: WRITE_ONLY, path: "/dev/stdout".into() },
            OpenFile { stream: Stream::Output(1), flags: WRITE_ONLY, path: "/dev/stderr".into() },
        ];
        Self {
            open: standard.map(|file| Some(Rc::new(RefCell::new(file)))).into(),
            captured: [streams.inherits_output, streams.inherits_errors].map(|inherits| (!inherits).then(Vec::new)),
            recorded: streams.records_input.then(Vec::new),
            bytes_written: 0,
            most_bytes,
        }
    }

    pub fn take_captured(&mut self) -> [Vec<u8>; 2] {
        self.captured.each_mut().map(|captured| captured.take().unwrap_or_default())
    }

    pub fn get(&self, descriptor: u64) -> Reply<Rc<RefCell<OpenFile>>> {
        Ok(self.open.get(descriptor as u32 as usize).cloned().flatten().ok_or(Errno::BAD_DESCRIPTOR)?)
    }

    pub fn add(&mut self, file: OpenFile) -> Reply {
        self.add_from(Rc::new(RefCell::new(file)), 0)
    }

    pub fn close(&mut self, descriptor: u64) -> Reply {
        self.get(descriptor)?;
        self.open[descriptor as u32 as usize] = None;
        Ok(0)
    }

    /// Gives a file a second descriptor, `least` or above.
    pub fn duplicate(&mut self, descriptor: u64, least: u64) -> Reply {
        self.add_from(self.get(descriptor)?, least as u32 as usize)
    }

    pub fn duplicate_onto(&mut self, descriptor: u64, new: u64) -> Reply {
        let file = self.get(descriptor)?;
        self.close(new).ok();
        self.add_from(file, new as u32 as usize)
    }

    /// `fcntl`. Locks change nothing.
    pub fn control(&mut self, descriptor: u64, command: u64, argument: u64) -> Reply {
        const DUPLICATE: [u64; 2] = [0, 1030];
        const GET_FLAGS: u64 = 3;
        const SET_FLAGS: u64 = 4;
        if DUPLICATE.contains(&command) {
            return self.duplicate(descriptor, argument);
        }
        let file = self.get(descriptor)?;
        let flags = &mut file.borrow_mut().flags;
        if command == SET_FLAGS {
            *flags = *flags & !APPENDS | argument & APPENDS;
        }
        Ok(if command == GET_FLAGS { *flags } else { 0 })
    }

    /// Fills `buffer` unless the input ends, so that how a pipe delivers it changes nothing. A terminal gives a line.
    pub fn read(&mut self, descriptor: u64, buffer: &mut [u8]) -> Reply<usize> {
        let file = self.get(descriptor)?;
        let OpenFile { stream, flags, .. } = &mut *file.borrow_mut();
        let fill = |reader: &mut dyn Read, mut buffer: &mut [u8]| {
            io::copy(&mut reader.take(buffer.len() as u64), &mut buffer).map(|count| count as usize)
        };
        Ok(match stream {
            _ if *flags & ACCESS_MODE == WRITE_ONLY => return Err(Errno::BAD_DESCRIPTOR.into()),
            Stream::HostInput => {
                let mut input = io::stdin();
                let count = if input.is_terminal() { input.read(buffer) } else { fill(&mut input, buffer) }?;
                self.record(&buffer[..count]).map(|()| count)?
            }
            Stream::Bytes(bytes) => fill(bytes, buffer)?,
            Stream::File(file) => fill(file, buffer)?,
            Stream::Folder { .. } => return Err(Errno::IS_A_FOLDER.into()),
            Stream::Output(_) | Stream::Null => 0,
            Stream::Zeros => fill(&mut io::repeat(0), buffer)?,
            Stream::Random(random) => {
                random.fill_bytes(buffer);
                buffer.len()
            }
        })
    }

    pub fn write(&mut self, descriptor: u64, bytes: &[u8]) -> Reply<()> {
        let file = self.get(descriptor)?;
        let OpenFile { stream, flags, .. } = &mut *file.borrow_mut();
        if *flags & ACCESS_MODE == READ_ONLY {
            return Err(Errno::BAD_DESCRIPTOR.into());
        }
        // Writing past a file's end also makes the hole before it.
        let hole = match stream {
            Stream::File(file) if *flags & APPENDS != 0 => file.seek(SeekFrom::End(0)).map(|_| 0)?,
            Stream::File(file) => file.stream_position()?.saturating_sub(file.metadata()?.len()),
            _ => 0,
        };
        self.count_output(hole.saturating_add(bytes.len() as u64))?;
        let written = match stream {
            Stream::File(file) => return Ok(file.write_all(bytes)?),
            &mut Stream::Output(which) => match &mut self.captured[which] {
                Some(captured) => captured.write_all(bytes),
                None if which == 0 => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
                None => io::stderr().write_all(bytes),
            },
            _ => Ok(()),
        };
        written.map_err(|cause| stop(format!("cannot write its output: {cause}")))
    }

    pub fn seek(&mut self, descriptor: u64, offset: i64, origin: u64) -> Reply {
        let place = *[SeekFrom::Start(offset as u64), SeekFrom::Current(offset), SeekFrom::End(offset)]
            .get(origin as usize)
            .ok_or(Errno::INVALID)?;
        match &mut self.get(descriptor)?.borrow_mut().stream {
            Stream::File(file) => Ok(file.seek(place)?),
            Stream::Folder { listed, .. } if origin == 0 => {
                *listed = offset as usize;
                Ok(offset as u64)
            }
            Stream::Null | Stream::Zeros | Stream::Random(_) => Ok(0),
            _ => Err(Errno::CANNOT_SEEK.into()),
        }
    }

    /// Gives a file the length that `new_length` makes of its old one.
    pub fn resize(&mut self, descriptor: u64, new_length: impl Fn(u64) -> u64) -> Reply {
        let file = self.get(descriptor)?;
        let Stream::File(file) = &file.borrow().stream else { return Err(Errno::INVALID.into()) };
        let old = file.metadata()?.len();
        self.count_output(new_length(old).saturating_sub(old))?;
        Ok(file.set_len(new_length(old)).map(|()| 0)?)
    }

    /// Stops the program if `bytes` more are past its limit.
    pub fn count_output(&mut self, bytes: u64) -> Reply<()> {
        self.bytes_written = self.bytes_written.saturating_add(bytes);
        if self.bytes_written > self.most_bytes {
            return Err(stop(format!("writes more than {} bytes; --max-output raises that limit", self.most_bytes)));
        }
        Ok(())
    }

    fn record(&mut self, input: &[u8]) -> Reply<()> {
        let Some(recorded) = &mut self.recorded else { return Ok(()) };
        if recorded.len() + input.len() > MOST_RECORDED_BYTES {
            let limit = MOST_RECORDED_BYTES >> 20;
            return Err(stop(format!(
                "reads more than the {limit} MiB of input that are kept for reruns; give it a file"
            )));
        }
        recorded.extend(input);
        Ok(())
    }

    fn add_from(&mut self, file: Rc<RefCell<OpenFile>>, least: usize) -> Reply {
        let free = (least..MOST_OPEN)
            .find(|&place| self.open.get(place).is_none_or(Option::is_none))
            .ok_or(Errno::TOO_MANY_OPEN)?;
        self.open.resize(self.open.len().max(free + 1), None);
        self.open[free] = Some(file);
        Ok(free as u64)
    }
}
