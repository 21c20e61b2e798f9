//! From addresses to the names in a program's source.

use std::fmt;
use std::ops::Range;

use addr2line::gimli::{self, EndianSlice, LittleEndian};
use object::{Object, ObjectSymbol, SymbolKind};

use super::Executable;

/// A program's functions, globals and source lines, as far as its file tells them.
pub struct Symbols<'a> {
    /// Each by address, with its name as the linker has it.
    functions: Vec<(Range<u64>, &'a str)>,
    globals: Vec<(Range<u64>, &'a str)>,
    lines: Option<addr2line::Context<EndianSlice<'a, LittleEndian>>>,
    bias: u64,
}

/// Where an instruction comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// Its address.
    pub address: u64,
    /// The function that it was written in, which may have been inlined into another.
    pub function: Option<String>,
    /// Its file and line, where the program was compiled with `-g`.
    pub line: Option<(String, u32)>,
}

impl<'a> Symbols<'a> {
    /// Reads the tables of `executable`.
    pub fn of(executable: &'a Executable) -> Self {
        let file = executable.file();
        let of_kind = |kind| {
            let sized = file.symbols().filter(|symbol| symbol.kind() == kind && symbol.size() > 0);
            let named = |symbol: object::read::elf::ElfSymbol64<'a, '_>| {
                let start = executable.placed(symbol.address());
                Some((start..start.checked_add(symbol.size())?, symbol.name().ok()?))
            };
            // Of several names for one thing, the shortest is the one that users call it by.
            let mut symbols: Vec<_> = sized.filter_map(named).collect();
            symbols.sort_by_key(|(addresses, name)| (addresses.start, name.len(), *name));
            symbols.dedup_by_key(|(addresses, _)| addresses.start);
            symbols
        };
        let section = |id: gimli::SectionId| {
            Ok::<_, gimli::Error>(EndianSlice::new(
                executable.section(id.name()).map_or(&[], |(_, data)| data),
                LittleEndian,
            ))
        };
        let lines = gimli::Dwarf::load(section).and_then(addr2line::Context::from_dwarf).ok();
        Self {
            functions: of_kind(SymbolKind::Text),
            globals: of_kind(SymbolKind::Data),
            lines,
            bias: executable.placed(0),
        }
    }

    /// Where the instruction at `address` comes from. Code that was inlined from a system header or from `tilesim.h`
    /// counts under the line that called it.
    pub fn locate(&self, address: u64) -> Location {
        let mut lines = Vec::new();
        let frames =
            self.lines.as_ref().map(|lines| lines.find_frames(address.wrapping_sub(self.bias)).skip_all_loads());
        if let Some(Ok(mut frames)) = frames {
            while let Ok(Some(frame)) = frames.next() {
                let line = frame.location.and_then(|location| Some((printable(location.file?), location.line?)));
                lines.extend(line.map(|line| (line, frame.function)));
            }
        }
        let users = lines.iter().filter(|((file, _), _)| !is_library(file));
        let own = users.clone().next();
        // A Rust closure's name, such as `{closure#0}`, says less than that of the function around it.
        let mut names = users.filter_map(|(_, function)| Some(demangled(&function.as_ref()?.raw_name().ok()?)));
        let written_in = names.find(|name| !name.starts_with('{'));
        let function = written_in.or_else(|| find(&self.functions, address).map(|(_, name)| demangled(name)));
        Location { address, function, line: own.or(lines.last()).map(|(line, _)| line.clone()) }
    }

    /// The function that holds `address` as the linker sees it, and how far into it that is.
    pub fn function_at(&self, address: u64) -> Option<(String, u64)> {
        find(&self.functions, address).map(|(addresses, name)| (demangled(name), address - addresses.start))
    }

    /// Every global variable, with its bytes.
    pub fn globals(&self) -> impl Iterator<Item = (String, Range<u64>)> {
        self.globals.iter().map(|(addresses, name)| (demangled(name), addresses.clone()))
    }

    /// The global variable that holds `address`, and its bytes.
    pub fn global_at(&self, address: u64) -> Option<(String, Range<u64>)> {
        find(&self.globals, address).map(|(addresses, name)| (demangled(name), addresses.clone()))
    }
}

impl Location {
    /// Whether it has a line in the user's own source.
    pub fn is_users(&self) -> bool {
        self.line.as_ref().is_some_and(|(file, _)| !is_library(file))
    }

    /// Its line as in `gemm.c:12`, without the file's folder.
    pub fn short_line(&self) -> Option<String> {
        let (file, line) = self.line.as_ref()?;
        Some(format!("{}:{line}", file.rsplit(['/', '\\']).next().unwrap_or(file)))
    }
}

fn is_library(file: &str) -> bool {
    const PARTS: [&str; 8] =
        ["tilesim.h", "/libgcc/", "/lib/libc/", "/libcxx", "/sysdeps/", "/compiler_rt", "/rustc/", "/rustlib/"];
    // As `tilesim cc` and `kernels/build` rename them.
    const STARTS: [&str; 5] =
        ["tilesim/tilesim_", "rust/core/", "rust/compiler-builtins/", "kernels/src/runtime/", "kernels/src/main.rs"];
    let file = file.replace('\\', "/");
    let is_zigs = file.ends_with(".zig") && file.contains("/lib/");
    let is_renamed = STARTS.iter().any(|start| file.trim_start_matches("./").starts_with(start));
    is_zigs
        || is_renamed
        || file.starts_with("/usr/") && file.contains("/include/")
        || PARTS.iter().any(|part| file.contains(part))
}

fn find<'a, 'b>(symbols: &'b [(Range<u64>, &'a str)], address: u64) -> Option<&'b (Range<u64>, &'a str)> {
    symbols[..symbols.partition_point(|(addresses, _)| addresses.start <= address)]
        .last()
        .filter(|(addresses, _)| addresses.contains(&address))
}

fn demangled(name: &str) -> String {
    printable(&addr2line::demangle_auto(name.into(), None))
}

/// A program's file must not be able to send commands to a terminal.
fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

/// `in main (gemm.c:12)`, with the address in place of what is not known.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.function {
            Some(function) => write!(f, "in {function}")?,
            None => write!(f, "at {:#x}", self.address)?,
        }
        self.short_line().map_or(Ok(()), |line| write!(f, " ({line})"))
    }
}
