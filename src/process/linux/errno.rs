//! How a system call fails.

use std::io::{self, ErrorKind};

use crate::process::faults::Trouble;
use crate::riscv::Fault;

/// A system call's result.
pub type Reply<T = u64> = Result<T, Failure>;

pub enum Failure {
    /// The program is told.
    Errno(Errno),
    /// The run ends.
    Stop(Trouble),
}

/// One of Linux's error numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Errno(pub u16);

impl Errno {
    pub const NO_SUCH_FILE: Self = Self(2);
    pub const INPUT_OUTPUT: Self = Self(5);
    pub const BAD_DESCRIPTOR: Self = Self(9);
    pub const TRY_AGAIN: Self = Self(11);
    pub const NO_MEMORY: Self = Self(12);
    pub const NO_ACCESS: Self = Self(13);
    pub const BAD_ADDRESS: Self = Self(14);
    pub const EXISTS: Self = Self(17);
    pub const CROSSES_DEVICES: Self = Self(18);
    pub const NO_DEVICE: Self = Self(19);
    pub const NOT_A_FOLDER: Self = Self(20);
    pub const IS_A_FOLDER: Self = Self(21);
    pub const INVALID: Self = Self(22);
    pub const TOO_MANY_OPEN: Self = Self(24);
    pub const NOT_A_TERMINAL: Self = Self(25);
    pub const NO_SPACE: Self = Self(28);
    pub const CANNOT_SEEK: Self = Self(29);
    pub const BROKEN_PIPE: Self = Self(32);
    pub const OUT_OF_RANGE: Self = Self(34);
    pub const NO_SUCH_CALL: Self = Self(38);
    pub const NOT_EMPTY: Self = Self(39);
    pub const TIMED_OUT: Self = Self(110);
}

impl From<Errno> for Failure {
    fn from(errno: Errno) -> Self {
        Self::Errno(errno)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        if fault == Fault::OutOfMemory { Self::Stop(fault.into()) } else { Errno::BAD_ADDRESS.into() }
    }
}

/// By its kind, since the host's own numbers need not be Linux's.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Errno(match error.kind() {
            ErrorKind::NotFound => Errno::NO_SUCH_FILE,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Errno::NO_ACCESS,
            ErrorKind::AlreadyExists => Errno::EXISTS,
            ErrorKind::NotADirectory => Errno::NOT_A_FOLDER,
            ErrorKind::IsADirectory => Errno::IS_A_FOLDER,
            ErrorKind::DirectoryNotEmpty => Errno::NOT_EMPTY,
            ErrorKind::InvalidInput => Errno::INVALID,
            ErrorKind::StorageFull => Errno::NO_SPACE,
            ErrorKind::BrokenPipe => Errno::BROKEN_PIPE,
            _ => Errno::INPUT_OUTPUT,
        })
    }
}
