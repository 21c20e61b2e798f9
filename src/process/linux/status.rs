//! What a program can learn about a file. Nothing in it differs between hosts.

use std::path::Path;

use super::USER_ID;
use super::descriptors::Stream;
use super::errno::{Errno, Reply};
use super::originals::Aspect;
use crate::process::Process;
use crate::riscv::PAGE;

/// The kinds of file, with their permissions, as `stat` gives them.
const REGULAR: u64 = 0o100_644;
const FOLDER: u64 = 0o040_755;
const PIPE: u64 = 0o010_600;

const DEVICES: [&str; 7] =
    ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

impl Process {
    pub(super) fn status_of_descriptor(&mut self, descriptor: u64, address: u64) -> Reply {
        let file = self.linux.descriptors.get(descriptor)?;
        let file = file.borrow();
        let status = match &file.stream {
            Stream::File(file) => (REGULAR, file.metadata()?.len()),
            Stream::Folder { .. } => (FOLDER, 0),
            _ => (PIPE, 0),
        };
        self.put_status(address, &file.path, status)
    }

    pub(super) fn status_at(&mut self, folder: u64, path: u64, address: u64) -> Reply {
        if self.memory.load(path, 1)? == 0 {
            return self.status_of_descriptor(folder, address);
        }
        let path = self.target_at(folder, path)?;
        let status = self.kind_and_size(&path)?;
        self.put_status(address, &path, status)
    }

    pub(super) fn check_access(&mut self, folder: u64, path: u64) -> Reply {
        let path = self.target_at(folder, path)?;
        self.kind_and_size(&path).map(|_| 0)
    }

    /// `utimensat`. Files keep the times that the host gives them.
    pub(super) fn set_times(&mut self, folder: u64, path: u64) -> Reply {
        if path == 0 { self.linux.descriptors.get(folder).map(|_| 0) } else { self.check_access(folder, path) }
    }

    /// Links are followed for the program, so it sees none but that to itself.
    pub(super) fn read_link(&mut self, folder: u64, path: u64, address: u64, size: u64) -> Reply {
        if self.path_at(folder, path)? != Path::new("/proc/self/exe") {
            return self.check_access(folder, path).and(Err(Errno::INVALID.into()));
        }
        let target = format!("/{}", self.file_name());
        let length = size.min(target.len() as u64);
        self.put_if_asked(address, &target.as_bytes()[..length as usize]).map(|_| length)
    }

    fn kind_and_size(&mut self, path: &Path) -> Reply<(u64, u64)> {
        if DEVICES.iter().any(|device| path == Path::new(device)) {
            return Ok((PIPE, 0));
        }
        // `realpath` looks at each folder from the top down.
        if self.linux.folders.leads_to_root(path) {
            return Ok((FOLDER, 0));
        }
        let (root, way) = self.linux.folders.find_to_read(path, Aspect::Status)?;
        let found = root.metadata(way)?;
        Ok(if found.is_dir() { (FOLDER, 0) } else { (REGULAR, found.len()) })
    }

    fn put_status(&mut self, address: u64, path: &Path, (kind, size): (u64, u64)) -> Reply {
        let (number, links, owners) = (self.linux.folders.number_of(path), 1 << 32, USER_ID | USER_ID << 32);
        let fields = [1, number, kind | links, owners, 0, 0, size, PAGE, size.div_ceil(512)];
        // Its three times follow, and some padding.
        self.put_words(address, &[&fields[..], &[0; 7]].concat())
    }
}
