//! The system calls on files and folders.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::descriptors::{ACCESS_MODE, OpenFile, READ_ONLY, Stream, WRITE_ONLY};
use super::errno::{Errno, Reply};
use super::folders::normalised;
use super::originals::Aspect;
use crate::process::Process;
use crate::riscv::PAGE;

/// In place of a folder's descriptor.
const CURRENT_FOLDER: i32 = -100;
const LONGEST_PATH: usize = 4096;
/// Data passes between the guest and a file in pieces of this size.
const PIECE: u64 = 1 << 16;

/// Reading and writing.
impl Process {
    /// The address and the length of each buffer in a list of `iovec`s.
    pub(super) fn buffers(&mut self, list: u64, count: u64) -> Reply<Vec<(u64, u64)>> {
        if count > 1024 {
            return Err(Errno::INVALID.into());
        }
        (0..count).map(|n| Ok(self.memory.load_words(list.wrapping_add(16 * n))?.into())).collect()
    }

    pub(super) fn read_into(&mut self, descriptor: u64, buffers: &[(u64, u64)], offset: Option<u64>) -> Reply {
        self.in_pieces(descriptor, buffers, offset, |process, address, piece| {
            let count = process.linux.descriptors.read(descriptor, piece)?;
            Ok(process.memory.write(address, &piece[..count]).map(|()| count)?)
        })
    }

    pub(super) fn write_from(&mut self, descriptor: u64, buffers: &[(u64, u64)], offset: Option<u64>) -> Reply {
        self.in_pieces(descriptor, buffers, offset, |process, address, piece| {
            process.memory.read(address, piece)?;
            process.linux.descriptors.write(descriptor, piece).map(|()| piece.len())
        })
    }

    /// Moves `buffers` until `transfer` moves less than it is offered. With an `offset`, the file's position is kept.
    fn in_pieces(
        &mut self,
        descriptor: u64,
        buffers: &[(u64, u64)],
        offset: Option<u64>,
        transfer: impl Fn(&mut Self, u64, &mut [u8]) -> Reply<usize>,
    ) -> Reply {
        if let Some(offset) = offset {
            let position = self.linux.descriptors.seek(descriptor, 0, 1)?;
            self.linux.descriptors.seek(descriptor, offset as i64, 0)?;
            let moved = self.in_pieces(descriptor, buffers, None, transfer);
            return self.linux.descriptors.seek(descriptor, position as i64, 0).and(moved);
        }
        self.linux.descriptors.get(descriptor)?;
        let mut total = 0;
        for &(address, length) in buffers {
            for done in (0..length).step_by(PIECE as usize) {
                let mut piece = vec![0; PIECE.min(length - done) as usize];
                let count = transfer(self, address.wrapping_add(done), &mut piece)?;
                total += count as u64;
                if count < piece.len() {
                    return Ok(total);
                }
            }
        }
        Ok(total)
    }
}

/// Paths.
impl Process {
    pub(super) fn open(&mut self, folder: u64, path: u64, flags: u64) -> Reply {
        let path = self.target_at(folder, path)?;
        let stream = match path.to_str().unwrap_or_default() {
            "/dev/stdin" => return self.linux.descriptors.duplicate(0, 0),
            "/dev/stdout" => return self.linux.descriptors.duplicate(1, 0),
            "/dev/stderr" => return self.linux.descriptors.duplicate(2, 0),
            "/dev/null" => Stream::Null,
            "/dev/zero" => Stream::Zeros,
            "/dev/random" | "/dev/urandom" => Stream::Random(Pcg64Mcg::from_rng(&mut self.linux.random)),
            "/sys/devices/system/cpu/online" | "/sys/devices/system/cpu/possible" => {
                Stream::Bytes(Cursor::new(format!("0-{}\n", self.processors() - 1).into()))
            }
            _ => self.open_on_host(&path, flags)?,
        };
        self.linux.descriptors.add(OpenFile { stream, flags, path })
    }

    pub(super) fn truncate_at(&mut self, path: u64, length: u64) -> Reply {
        let descriptor = self.open(CURRENT_FOLDER as u64, path, WRITE_ONLY)?;
        let truncated = self.linux.descriptors.resize(descriptor, |_| length);
        self.linux.descriptors.close(descriptor).and(truncated)
    }

    fn open_on_host(&mut self, path: &Path, flags: u64) -> Reply<Stream> {
        let [creates, is_exclusive, truncates, wants_folder] =
            [0o100, 0o200, 0o1000, 0o200_000].map(|flag| flags & flag != 0);
        let writes = flags & ACCESS_MODE != READ_ONLY;
        let (root, way) = if writes || creates {
            let replaces = creates && truncates && writes && !is_exclusive;
            self.place_to_write(path, !replaces)?
        } else {
            self.linux.folders.find_to_read(path, Aspect::Contents)?
        };
        match root.metadata(&way) {
            Ok(found) if found.is_dir() && writes => return Err(Errno::IS_A_FOLDER.into()),
            Ok(found) if found.is_dir() => return self.open_folder(path),
            Ok(_) if wants_folder => return Err(Errno::NOT_A_FOLDER.into()),
            // A pipe, a socket or a device would lead to another process or to the host's hardware.
            Ok(found) if !found.is_file() => return Err(Errno::NO_ACCESS.into()),
            Err(_) if creates => self.linux.descriptors.count_output(PAGE)?,
            _ => {}
        }
        let mut options = OpenOptions::new();
        options.read(flags & ACCESS_MODE != WRITE_ONLY).write(writes || creates);
        options.create(creates).create_new(creates && is_exclusive).truncate(truncates && writes);
        Ok(Stream::File(root.open_with(&way, &options)?.into_std()))
    }

    /// Its entries are in the order of their names, which is the same on any host.
    fn open_folder(&mut self, path: &Path) -> Reply<Stream> {
        let mut entries = self.linux.folders.list(path)?;
        entries.extend([(".".into(), true), ("..".into(), true)]);
        Ok(Stream::Folder { entries: entries.into_iter().collect(), listed: 0 })
    }

    pub(super) fn list_folder(&mut self, descriptor: u64, address: u64, size: u64) -> Reply {
        let (file, mut records) = (self.linux.descriptors.get(descriptor)?, Vec::new());
        let Stream::Folder { entries, listed } = &mut file.borrow_mut().stream else {
            return Err(Errno::NOT_A_FOLDER.into());
        };
        // A record holds the file's number, the next record's place, its own length, the kind, and the name.
        let length_of = |name: &str| (19 + name.len() + 1).next_multiple_of(8);
        while let Some((name, is_folder)) = entries.get(*listed)
            && (records.len() + length_of(name)) as u64 <= size
        {
            let (start, length) = (records.len(), length_of(name));
            *listed += 1;
            records.extend(
                [1, *listed as u64].into_iter().flat_map(u64::to_le_bytes).chain((length as u16).to_le_bytes()),
            );
            records.extend([if *is_folder { 4 } else { 8 }].into_iter().chain(name.bytes()));
            records.resize(start + length, 0);
        }
        self.put_if_asked(address, &records).map(|_| records.len() as u64)
    }

    pub(super) fn current_folder(&mut self, address: u64, size: u64) -> Reply {
        let path = format!("{}\0", self.linux.folders.current.display());
        if path.len() as u64 > size {
            return Err(Errno::OUT_OF_RANGE.into());
        }
        self.put_if_asked(address, path.as_bytes()).map(|_| path.len() as u64)
    }

    pub(super) fn change_folder(&mut self, path: u64) -> Reply {
        let path = self.target_at(CURRENT_FOLDER as u64, path)?;
        let (root, way) = self.linux.folders.find_to_read(&path, Aspect::Status)?;
        root.open_dir(way)?;
        self.linux.folders.current = path;
        Ok(0)
    }

    pub(super) fn change_to_open_folder(&mut self, descriptor: u64) -> Reply {
        self.linux.folders.current = self.path_of_folder(descriptor)?;
        Ok(0)
    }

    pub(super) fn make_folder(&mut self, folder: u64, path: u64) -> Reply {
        let path = self.target_at(folder, path)?;
        if self.linux.folders.leads_to_root(&path) {
            return Err(Errno::EXISTS.into());
        }
        let (root, way) = self.place_to_write(&path, true)?;
        self.linux.descriptors.count_output(PAGE)?;
        Ok(root.create_dir(way).map(|()| 0)?)
    }

    pub(super) fn remove(&mut self, folder: u64, path: u64, flags: u64) -> Reply {
        const REMOVES_FOLDER: u64 = 0x200;
        let path = self.path_at(folder, path)?;
        self.linux.folders.remove(&path, flags & REMOVES_FOLDER != 0).map(|()| 0)
    }

    pub(super) fn rename(&mut self, from: [u64; 2], to: [u64; 2]) -> Reply {
        let (from, to) = (self.path_at(from[0], from[1])?, self.path_at(to[0], to[1])?);
        let copied = self.linux.folders.rename(&from, &to)?;
        self.linux.descriptors.count_output(copied).map(|()| 0)
    }

    /// A copy in the private folder counts as output.
    fn place_to_write(&mut self, path: &Path, keeps_contents: bool) -> Reply<(Dir, PathBuf)> {
        let (root, way, copied) = self.linux.folders.find_to_write(path, keeps_contents)?;
        self.linux.descriptors.count_output(copied).map(|()| (root, way))
    }

    /// As [`path_at`](Self::path_at), for a call that follows links.
    pub(super) fn target_at(&mut self, folder: u64, address: u64) -> Reply<PathBuf> {
        let path = self.path_at(folder, address)?;
        Ok(self.linux.folders.follow_links(path))
    }

    /// The absolute form of the guest's string at `address`, which starts from the descriptor `folder`.
    pub(super) fn path_at(&mut self, folder: u64, address: u64) -> Reply<PathBuf> {
        let text = String::from_utf8(self.memory.read_string(address, LONGEST_PATH)?).ok();
        let path =
            PathBuf::from(text.filter(|text| (1..LONGEST_PATH).contains(&text.len())).ok_or(Errno::NO_SUCH_FILE)?);
        if path.has_root() || folder as i32 == CURRENT_FOLDER {
            return Ok(normalised(&self.linux.folders.current.join(path)));
        }
        Ok(normalised(&self.path_of_folder(folder)?.join(path)))
    }

    fn path_of_folder(&self, descriptor: u64) -> Reply<PathBuf> {
        match &*self.linux.descriptors.get(descriptor)?.borrow() {
            OpenFile { stream: Stream::Folder { .. }, path, .. } => Ok(path.clone()),
            _ => Err(Errno::NOT_A_FOLDER.into()),
        }
    }
}
