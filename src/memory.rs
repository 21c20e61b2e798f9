//! Turns running out of memory into an error that names the job, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

/// What is being done, outermost first.
static PURPOSES: Mutex<Vec<Arc<str>>> = Mutex::new(Vec::new());

/// Says what memory is being taken for, until it is dropped.
pub(crate) struct Purpose(Arc<str>);

impl Purpose {
    /// `action` completes "there is not enough memory to".
    pub fn new(action: String) -> Self {
        let action = Arc::<str>::from(action);
        PURPOSES.lock().unwrap_or_else(PoisonError::into_inner).push(action.clone());
        Self(action)
    }
}

impl Drop for Purpose {
    fn drop(&mut self) {
        PURPOSES.lock().unwrap_or_else(PoisonError::into_inner).retain(|action| !Arc::ptr_eq(action, &self.0));
    }
}

/// glibc sets 64 MiB of addresses aside for each thread's heap, which on many cores is all that `ulimit -v` allows.
/// Under such a limit, this makes the threads share a few heaps.
pub(crate) fn share_heaps_if_capped() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `limit` is valid for the call, and `mallopt` takes any value.
    unsafe {
        const BYTES_FOR_EACH_HEAP: libc::rlim_t = 1 << 30;
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        libc::getrlimit(libc::RLIMIT_AS, &mut limit);
        if limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, (limit.rlim_cur / BYTES_FOR_EACH_HEAP).clamp(1, 1024) as i32);
        }
    }
}

/// The system's allocator, except that a request that it refuses ends the program with a message and exit code 2.
///
/// A program that calls [`cli::main`](crate::cli::main) can make it its `#[global_allocator]`.
pub struct Allocator;

// SAFETY: each call goes to `System` as it is, and nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() { refuse(size) } else { block }
}

/// Allocates nothing, and keeps standard error locked so that only one thread reports.
#[cold]
fn refuse(size: usize) -> ! {
    let mut errors = std::io::stderr().lock();
    // This thread may be the one that holds the list.
    let purposes = (0..1000).find_map(|_| PURPOSES.try_lock().inspect_err(|_| std::thread::yield_now()).ok());
    let action = purposes.as_ref().and_then(|purposes| purposes.first()).map_or("finish this command", |action| action);
    let _ = writeln!(
        errors,
        "error: there is not enough memory to {action}: a request for {size} bytes was refused. \
         Make the job smaller, use fewer --threads, or allow it more memory"
    );
    std::process::exit(2)
}
