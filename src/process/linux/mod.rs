//! What a static program needs of Linux. Numbers and layouts are those of its generic system call interface.
//!
//! A call takes no time. Clocks and random bytes come from the simulation, so that a run is the same on any host.

mod clock;
mod descriptors;
mod errno;
mod files;
mod folders;
mod mappings;
mod names;
mod originals;
mod overlay;
mod readiness;
mod start;
mod status;
mod threads;

use std::collections::VecDeque;

use descriptors::Descriptors;
use errno::{Errno, Failure, Reply};
use folders::Folders;
pub use mappings::Layout;
pub use originals::FileRead;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::faults::Trouble;
use super::{Executable, Options, Outcome, Pause, Process};
use crate::Result;
use crate::program::CoreId;
use crate::riscv::{A0, A7};

/// The process's number, which is also that of its first thread.
const PROCESS_ID: u32 = 1000;
const USER_ID: u64 = 1000;

/// The kernel's state for one process.
pub struct Linux {
    pub layout: Layout,
    descriptors: Descriptors,
    folders: Folders,
    /// By address: the cores that sleep on it, the earliest first.
    futexes: FxHashMap<u64, VecDeque<CoreId>>,
    last_thread_id: u32,
    pub most_threads: usize,
    random: Pcg64Mcg,
}

impl Linux {
    pub fn new(executable: &Executable, options: &Options) -> Result<Self> {
        Ok(Self {
            layout: Layout::after(executable.end()),
            descriptors: Descriptors::new(&options.streams, options.limits.output),
            folders: Folders::open(&options.folders, options.private_folder.as_ref())?,
            futexes: FxHashMap::default(),
            last_thread_id: PROCESS_ID,
            most_threads: 1,
            random: Pcg64Mcg::seed_from_u64(0),
        })
    }

    pub fn reads(&self) -> Vec<FileRead> {
        self.folders.reads()
    }

    pub fn outcome(&mut self, exit_code: u8, instructions: u64) -> Outcome {
        let [stdout, stderr] = self.descriptors.take_captured();
        let refusal = |path: &std::path::PathBuf| {
            format!(
                "The program was refused {}, which is outside the folders that it can reach; --dir adds one.",
                path.display()
            )
        };
        let notes = self.folders.first_refused.iter().map(refusal).collect();
        Outcome {
            exit_code,
            stdout,
            stderr,
            input: self.descriptors.recorded.take().unwrap_or_default(),
            instructions,
            threads: self.most_threads,
            notes,
        }
    }
}

impl Process {
    pub(super) fn system_call(&mut self, core: CoreId) -> Result<(), Trouble> {
        let hart = &self.threads[core].hart;
        let (number, arguments) = (hart.get(A7), std::array::from_fn(|n| hart.get(A0 + n as u8)));
        let name =
            names::of(number).ok_or_else(|| format!("makes the system call {number}, which Linux does not have"))?;
        if !matches!(name, "sched_yield" | "nanosleep" | "clock_nanosleep") {
            self.spinning.note_progress();
        }
        let result = match self.dispatch(core, name, arguments) {
            Ok(result) => result,
            Err(Failure::Errno(Errno(code))) => -i64::from(code) as u64,
            Err(Failure::Stop(trouble)) => return Err(trouble),
        };
        self.threads[core].hart.set(A0, result);
        self.executors.follow(self.memory.code_version);
        Ok(())
    }

    fn dispatch(&mut self, core: CoreId, name: &str, [a, b, c, d, e, f]: [u64; 6]) -> Reply {
        match name {
            "read" => self.read_into(a, &[(b, c)], None),
            "write" => self.write_from(a, &[(b, c)], None),
            "pread64" => self.read_into(a, &[(b, c)], Some(d)),
            "pwrite64" => self.write_from(a, &[(b, c)], Some(d)),
            "readv" => self.buffers(b, c).and_then(|buffers| self.read_into(a, &buffers, None)),
            "writev" => self.buffers(b, c).and_then(|buffers| self.write_from(a, &buffers, None)),
            "openat" => self.open(a, b, c),
            "close" => self.linux.descriptors.close(a),
            "lseek" => self.linux.descriptors.seek(a, b as i64, c),
            "truncate" => self.truncate_at(a, b),
            "ftruncate" => self.linux.descriptors.resize(a, |_| b),
            "fallocate" if b == 0 => self.linux.descriptors.resize(a, |old| old.max(c.saturating_add(d))),
            "ppoll" => self.poll(core, a, b, c),
            "pselect6" => self.select(core, a, [b, c, d], e),
            "dup" => self.linux.descriptors.duplicate(a, 0),
            "dup3" => self.linux.descriptors.duplicate_onto(a, b),
            "fcntl" => self.linux.descriptors.control(a, b, c),
            "ioctl" => self.linux.descriptors.get(a).and(Err(Errno::NOT_A_TERMINAL.into())),
            "fsync" | "fdatasync" | "fadvise64" | "flock" | "fchmod" => self.linux.descriptors.get(a).map(|_| 0),
            "fstat" => self.status_of_descriptor(a, b),
            "newfstatat" => self.status_at(a, b, c),
            "faccessat" | "faccessat2" | "fchmodat" => self.check_access(a, b),
            "utimensat" => self.set_times(a, b),
            "readlinkat" => self.read_link(a, b, c, d),
            "getdents64" => self.list_folder(a, b, c),
            "getcwd" => self.current_folder(a, b),
            "chdir" => self.change_folder(a),
            "fchdir" => self.change_to_open_folder(a),
            "mkdirat" => self.make_folder(a, b),
            "unlinkat" => self.remove(a, b, c),
            "renameat2" if e != 0 => Err(Errno::INVALID.into()),
            "renameat2" => self.rename([a, b], [c, d]),

            "brk" => Ok(self.move_break(a)),
            "mmap" => self.map_pages(a, b, c, d, e, f),
            "munmap" => self.unmap_pages(a, b),
            "mremap" => self.remap_pages(a, b, c, d),
            "mprotect" => self.protect_pages(a, b, c),
            "madvise" => self.advise(a, b, c),
            "riscv_flush_icache" => {
                self.executors.forget_code();
                Ok(0)
            }

            "clone" => self.clone_thread(core, [a, b, c, d, e]),
            "futex" => self.futex(core, [a, b, c, d, e, f]),
            "exit" => self.exit_thread(core, a as u8),
            "exit_group" => {
                self.pause_for(Pause::Exit(a as u8));
                Ok(0)
            }
            "set_tid_address" => {
                self.threads[core].id_address = a;
                Ok(self.threads[core].id.into())
            }
            "sched_getaffinity" => self.affinity(b, c),
            "getcpu" => self.put_if_asked(a, &(core as u32).to_le_bytes()).and(self.put_if_asked(b, &[0; 4])),
            "kill" | "tkill" => signal(b),
            "tgkill" => signal(c),
            // No signal is ever delivered, so there is no handler or mask to keep.
            "rt_sigaction" => self.put_if_asked(c, &[0; 24]),
            "rt_sigprocmask" => self.put_if_asked(c, &[0; 8]),

            "clock_gettime" => self.tell_time(b, 1),
            "gettimeofday" => self.tell_time(a, 1000),
            "clock_getres" => self.put_words(b, &[0, 1]),
            "times" => self.tell_ticks(a),
            "getrusage" => self.put_if_asked(b, &[0; 144]).and(self.tell_time(b, 1000)),
            "nanosleep" => self.sleep(core, a, false),
            "clock_nanosleep" => self.sleep(core, c, b & 1 == 1),

            "gettid" => Ok(self.threads[core].id.into()),
            "getpid" => Ok(PROCESS_ID.into()),
            "getppid" => Ok(1),
            "getuid" | "geteuid" | "getgid" | "getegid" => Ok(USER_ID),
            "umask" => Ok(0o022),
            "getrandom" => self.put_random(a, b.min(1 << 20)),
            "uname" => self.describe_system(a),
            "sysinfo" => self.describe_memory(a),
            "getrlimit" => self.tell_limit(a, b),
            "prlimit64" => self.tell_limit(b, d),
            "set_robust_list"
            | "sched_yield"
            | "sched_setaffinity"
            | "sigaltstack"
            | "prctl"
            | "setrlimit"
            | "mlock"
            | "munlock"
            | "mlockall"
            | "munlockall"
            | "msync"
            | "membarrier"
            | "sched_getscheduler"
            | "sched_get_priority_min"
            | "sched_get_priority_max"
            | "sync" => Ok(0),
            // Libraries try these, and do without.
            "rseq" | "clone3" | "statx" | "riscv_hwprobe" | "get_mempolicy" | "copy_file_range" => {
                Err(Errno::NO_SUCH_CALL.into())
            }
            "sendfile" => Err(Errno::INVALID.into()),

            "socket" | "socketpair" | "connect" | "bind" => {
                Err(stop(format!("calls `{name}`, but a program has no network here")))
            }
            "execve" | "execveat" | "wait4" | "waitid" | "ptrace" | "pipe2" => {
                Err(stop(format!("calls `{name}`, but a program cannot start or reach another process here")))
            }
            _ => Err(stop(format!("makes the system call `{name}`, which tilesim does not provide"))),
        }
    }

    /// Writes `bytes` to the guest, unless `address` is null.
    fn put_if_asked(&mut self, address: u64, bytes: &[u8]) -> Reply {
        if address != 0 {
            self.memory.write(address, bytes)?;
        }
        Ok(0)
    }

    fn put_words(&mut self, address: u64, words: &[u64]) -> Reply {
        self.put_if_asked(address, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    }

    fn put_random(&mut self, address: u64, length: u64) -> Reply {
        let mut bytes = vec![0; length as usize];
        self.linux.random.fill_bytes(&mut bytes);
        self.memory.write(address, &bytes)?;
        Ok(length)
    }

    fn describe_system(&mut self, address: u64) -> Reply {
        let fields = ["Linux", "tilesim", "6.1.0", "#1", "riscv64", ""].map(|field| format!("{field:\0<65}"));
        self.put_if_asked(address, fields.concat().as_bytes())
    }

    /// All memory is free, in units of a byte.
    fn describe_memory(&mut self, address: u64) -> Reply {
        let bytes = self.options.limits.memory;
        self.put_words(address, &[0, 0, 0, 0, bytes, bytes, 0, 0, 0, 0, 1, 0, 0, 1])
    }

    fn tell_limit(&mut self, resource: u64, address: u64) -> Reply {
        const STACK: u64 = 3;
        const OPEN_FILES: u64 = 7;
        let limit = match resource {
            STACK => mappings::STACK_SIZE,
            OPEN_FILES => descriptors::MOST_OPEN as u64,
            _ => u64::MAX,
        };
        self.put_words(address, &[limit, limit])
    }
}

fn stop(words: impl Into<Trouble>) -> Failure {
    Failure::Stop(words.into())
}

fn signal(number: u64) -> Reply {
    match number {
        0 => Ok(0),
        6 => Err(stop("aborts")),
        _ => Err(stop(format!("sends the signal {number}, and tilesim delivers none"))),
    }
}
