//! A static RISC-V executable in ELF.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{Architecture, Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, SectionKind, elf};

use crate::error::{mistake, require};
use crate::riscv::{Features, Memory, PAGE, Protection};
use crate::{Error, Result};

const MOST_BYTES: u64 = 1 << 30;
const MOST_SEGMENTS: usize = 64;
const HIGHEST_ADDRESS: u64 = 1 << 36;
/// Where a position-independent executable is put.
const USUAL_BASE: u64 = 0x10000;

/// How to get a binary that we can run.
pub(super) const HOW_TO_BUILD: &str =
    "build it with `tilesim cc`, or with a RISC-V compiler and `-static -march=rv64gc_zba_zbb -mabi=lp64d`";

/// A program's file, checked. Clones share it.
#[derive(Clone)]
pub struct Executable(Arc<Image>);

struct Image {
    name: String,
    bytes: Arc<[u8]>,
    hash: u64,
    /// What is added to the file's addresses.
    bias: u64,
    entry: u64,
    segments: Vec<Segment>,
    /// The place of the program headers in the file, and how many there are.
    headers: (usize, u64),
    features: Features,
}

struct Segment {
    addresses: Range<u64>,
    in_file: Range<usize>,
    protection: Protection,
}

impl Executable {
    /// Reads and checks a file.
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|cause| Error::reading(path, cause))?;
        require!(bytes.len() as u64 <= MOST_BYTES, "{}: a program may have 1 GiB at most", path.display());
        Self::parse(&path.display().to_string(), bytes)
    }

    /// Checks a file's `bytes`. Messages call it `name`.
    pub fn parse(name: &str, bytes: impl Into<Arc<[u8]>>) -> Result<Self> {
        Image::parse(name, bytes.into()).map(|image| Self(Arc::new(image))).map_err(|error| error.at(name))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// A hash of its bytes.
    pub fn hash(&self) -> u64 {
        self.0.hash
    }

    /// The address of a symbol.
    pub fn symbol(&self, name: &str) -> Option<u64> {
        self.file()
            .symbol_by_name(name)
            .filter(|symbol| !symbol.is_undefined())
            .map(|symbol| self.placed(symbol.address()))
    }

    /// The address and the contents of a section.
    pub fn section(&self, name: &str) -> Option<(u64, &[u8])> {
        let file = self.file();
        let section = file.section_by_name(name)?;
        Some((self.placed(section.address()), section.data().ok()?))
    }

    pub(super) fn file(&self) -> ElfFile64<'_, Endianness> {
        ElfFile64::parse(&*self.0.bytes).expect("it was parsed before")
    }

    /// Where the file's `address` is once it is loaded.
    pub(super) fn placed(&self, address: u64) -> u64 {
        address.wrapping_add(self.0.bias)
    }

    /// The address at which it starts.
    pub fn entry(&self) -> u64 {
        self.0.entry
    }

    pub(crate) fn features(&self) -> Features {
        self.0.features
    }

    /// Whether it can change its own code without a system call.
    pub(super) fn has_writable_code(&self) -> bool {
        self.0.segments.iter().any(Segment::is_writable_code)
    }

    /// The first page after all segments.
    pub(super) fn end(&self) -> u64 {
        self.0.segments.iter().map(|segment| segment.pages().end).fold(0, u64::max)
    }

    /// The address of the program headers, from which a C library finds its thread-local data, and their number.
    pub(super) fn headers(&self) -> (u64, u64) {
        let (offset, count) = self.0.headers;
        let holder = self.0.segments.iter().find(|segment| segment.in_file.contains(&offset));
        holder.map_or((0, 0), |segment| (segment.addresses.start + (offset - segment.in_file.start) as u64, count))
    }

    pub(super) fn load(&self, memory: &mut Memory) -> Result<()> {
        for segment in &self.0.segments {
            memory.protect(segment.pages(), Protection::READ_WRITE);
            let written = memory.write(segment.addresses.start, &self.0.bytes[segment.in_file.clone()]);
            written
                .map_err(|_| mistake!("{}: it is larger than the limit on memory; raise --max-memory", self.name()))?;
        }
        self.0.segments.iter().for_each(|segment| memory.protect(segment.pages(), segment.protection));
        // A page that two segments share allows what either does.
        for pair in self.0.segments.windows(2) {
            memory.protect(
                pair[1].pages().start..pair[0].pages().end,
                Protection(pair[0].protection.0 | pair[1].protection.0),
            );
        }
        Ok(())
    }
}

impl Image {
    fn parse(name: &str, bytes: Arc<[u8]>) -> Result<Self> {
        let damaged = |cause: object::Error| mistake!("it is a damaged ELF file: {cause}");
        require!(
            bytes.starts_with(&elf::ELFMAG),
            "it is no ELF executable; if it is source code or for another system, {HOW_TO_BUILD}"
        );
        let file = object::File::parse(&*bytes).map_err(damaged)?;
        match file.architecture() {
            Architecture::Riscv64 if file.is_little_endian() => {}
            Architecture::Riscv32 => return Err(mistake!("it is a 32-bit RISC-V binary; {HOW_TO_BUILD}")),
            Architecture::X86_64 | Architecture::I386 => return Err(mistake!("it is an x86 binary; {HOW_TO_BUILD}")),
            Architecture::Aarch64 | Architecture::Arm => return Err(mistake!("it is an Arm binary; {HOW_TO_BUILD}")),
            _ => return Err(mistake!("it is a binary for another processor; {HOW_TO_BUILD}")),
        }
        let file = ElfFile64::<Endianness>::parse(&*bytes).map_err(damaged)?;
        let (endian, headers) = (file.endian(), file.elf_program_headers());
        require!(
            headers.iter().all(|header| header.p_type(endian) != elf::PT_INTERP),
            "it is dynamically linked; {HOW_TO_BUILD}"
        );
        let bias = match file.kind() {
            ObjectKind::Executable => 0,
            ObjectKind::Dynamic if file.entry() != 0 => USUAL_BASE,
            _ => return Err(mistake!("it is an object file or a library, and no whole program; {HOW_TO_BUILD}")),
        };
        // The attributes name each extension with its version, as in `rv64i2p1_m2p0_v1p0`.
        let attributes =
            file.section_by_name(".riscv.attributes").and_then(|section| section.data().ok()).unwrap_or_default();
        let has_vectors =
            ["_v1p", "_v0p", "_zve"].iter().any(|name| memchr::memmem::find(attributes, name.as_bytes()).is_some());
        require!(!has_vectors, "it uses the vector extension, which these cores lack; {HOW_TO_BUILD}");

        let loaded =
            headers.iter().filter(|header| header.p_type(endian) == elf::PT_LOAD && header.p_memsz(endian) > 0);
        let mut segments: Vec<_> =
            loaded.map(|header| Segment::of(header, endian, bias, bytes.len())).collect::<Result<_>>()?;
        require!(
            (1..=MOST_SEGMENTS).contains(&segments.len()),
            "it has {} segments to load, and may have 1 to {MOST_SEGMENTS}",
            segments.len()
        );
        segments.sort_by_key(|segment| segment.addresses.start);
        require!(
            segments.is_sorted_by(|a, b| a.addresses.end <= b.addresses.start),
            "it is a damaged ELF file: its segments overlap"
        );

        let features = features_of(&file, &segments, &bytes);
        let headers = (file.elf_header().e_phoff(endian) as usize, headers.len() as u64);
        let (entry, hash) = (file.entry().wrapping_add(bias), twox_hash::XxHash64::oneshot(0, &bytes));
        Ok(Self { name: name.into(), bytes, hash, bias, entry, segments, headers, features })
    }
}

/// Sections tell code from constants. A file without them has only its segments to go by.
fn features_of(file: &ElfFile64<Endianness>, segments: &[Segment], bytes: &[u8]) -> Features {
    let sections = file.sections().filter(|section| section.kind() == SectionKind::Text);
    let mut code: Vec<&[u8]> = sections.filter_map(|section| section.data().ok()).collect();
    if code.is_empty() || code.iter().map(|section| section.len()).sum::<usize>() > bytes.len() {
        let executable = segments.iter().filter(|segment| segment.protection.allows(Protection::EXECUTE));
        code = executable.map(|segment| &bytes[segment.in_file.clone()]).collect();
    }
    let mut features = Features { reads_flags: segments.iter().any(Segment::is_writable_code), ..Features::default() };
    code.into_iter().for_each(|code| features.scan(code));
    features
}

impl Segment {
    fn of(header: &elf::ProgramHeader64<Endianness>, endian: Endianness, bias: u64, file_size: usize) -> Result<Self> {
        let ((offset, stored), size) = (header.file_range(endian), header.p_memsz(endian));
        let start = header.p_vaddr(endian).saturating_add(bias);
        require!(
            start >= PAGE && start.saturating_add(size) <= HIGHEST_ADDRESS,
            "it has {size} bytes at {start:#x}, and a program must lie between {PAGE:#x} and {HIGHEST_ADDRESS:#x}"
        );
        require!(
            stored <= size && offset.saturating_add(stored) <= file_size as u64,
            "it is cut short, or a damaged ELF file"
        );
        let bits = [(elf::PF_R, Protection::READ), (elf::PF_W, Protection::WRITE), (elf::PF_X, Protection::EXECUTE)];
        let protection =
            bits.iter().filter(|&&(flag, _)| header.p_flags(endian).contains(flag)).map(|(_, allowed)| allowed.0).sum();
        Ok(Self {
            addresses: start..start + size,
            in_file: offset as usize..(offset + stored) as usize,
            protection: Protection(protection),
        })
    }

    fn pages(&self) -> Range<u64> {
        self.addresses.start / PAGE * PAGE..self.addresses.end.next_multiple_of(PAGE)
    }

    fn is_writable_code(&self) -> bool {
        self.protection.allows(Protection::WRITE) && self.protection.allows(Protection::EXECUTE)
    }
}
