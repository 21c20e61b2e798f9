//! For a sampler in a crate of your own. It is the Rust side of `tilesim_sampler.h`.

use core::{cell::Cell, cell::UnsafeCell, slice};

use super::{Parts, Sampling, Shares};
use crate::Point;

/// What your sampler is asked to do.
#[repr(C)]
pub struct Job {
    points: *const Point,
    size: usize,
    picks: *const Cell<u32>,
    samples: usize,
    seed: u64,
    has_seed: u64,
    scratch: *const Cell<u32>,
    scratch_size: usize,
    untouched: *const Cell<u32>,
}

// SAFETY, for every method: only tilesim makes a job, with pointers to arrays of these sizes that outlast it.
impl Job {
    /// The cloud, after ordering.
    pub fn points(&self) -> &[Point] {
        unsafe { slice::from_raw_parts(self.points, self.size) }
    }

    /// For the positions of distinct points. Write those of [`share_of_lines`](super::Core::share_of_lines), and flush them.
    pub fn picks(&self) -> &[Cell<u32>] {
        unsafe { slice::from_raw_parts(self.picks, self.samples) }
    }

    /// What `--seed` gave.
    pub fn seed(&self) -> Option<u64> {
        (self.has_seed != 0).then_some(self.seed)
    }

    /// The memory that [`scratch!`](crate::scratch) asks for, as words. It starts a line, and holds zeros.
    pub fn scratch(&self) -> &[Cell<u32>] {
        unsafe { slice::from_raw_parts(self.scratch, self.scratch_size / 4) }
    }

    /// The same memory, as floats.
    pub fn scratch_floats(&self) -> &[Cell<f32>] {
        unsafe { slice::from_raw_parts(self.scratch.cast(), self.scratch_size / 4) }
    }

    /// Reports how many points the sampler never looks at. Call it on one core, or not at all for 0.
    pub fn set_untouched(&self, points: usize) {
        unsafe { &*self.untouched }.set(points as u32);
    }

    /// The job as one sector, for [`Core::teams`](super::Core::teams) and [`coordinate_teams`](super::coordinate_teams).
    pub fn sampling(&self) -> Sampling<'_> {
        let picks = Parts::new(self.picks(), Shares::new(self.samples, 1), self.samples);
        Sampling { points: self.points(), picks, seed: self.seed() }
    }
}

/// A number that tilesim sets from the spec before the sampler starts.
#[repr(transparent)]
pub struct Parameter<T>(UnsafeCell<T>);

// SAFETY: no core writes it.
unsafe impl<T> Sync for Parameter<T> {}

impl<T: Copy> Parameter<T> {
    /// With its default.
    pub const fn new(default: T) -> Self {
        Self(UnsafeCell::new(default))
    }

    /// Its value.
    pub fn get(&self) -> T {
        // SAFETY: it is a valid `T`. The read is volatile, or the compiler would assume the default.
        unsafe { self.0.get().read_volatile() }
    }
}

/// A `struct tilesim_parameter`.
#[repr(C)]
pub struct Declaration<T: 'static> {
    name: [u8; 24],
    variable: &'static Parameter<T>,
    size: u32,
    is_real: u32,
    default_lowest_highest: [f64; 3],
}

impl<T> Declaration<T> {
    /// `values` are its default, its lowest and its highest.
    pub const fn new(name: &str, variable: &'static Parameter<T>, is_real: bool, values: [f64; 3]) -> Self {
        let mut padded = [0; 24];
        assert!(name.len() <= padded.len(), "a parameter's name may have 24 letters");
        padded.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        Self {
            name: padded,
            variable,
            size: size_of::<T>() as u32,
            is_real: is_real as u32,
            default_lowest_highest: values,
        }
    }
}

/// Makes a `#![no_std]`, `#![no_main]` program a sampler. `docs/own-kernel.md` is the guide.
///
/// `sampler!(gpe)` runs `fn gpe(&Core, &Job)` on every GPE. `sampler!(gpe, lcp)` also runs `lcp` on every LCP.
#[macro_export]
macro_rules! sampler {
    ($gpe:expr) => {
        $crate::sampler!($gpe, |_: &$crate::Core, _: &$crate::Job| {});
    };
    ($gpe:expr, $lcp:expr) => {
        #[unsafe(no_mangle)]
        extern "C" fn tilesim_sampler(job: &$crate::Job) {
            $crate::runtime::dispatch(
                job,
                |job| $crate::runtime::run_on_lcp(|core| $lcp(core, job)),
                |job| $crate::runtime::run_on_gpe(false, |core| $gpe(core, job)),
                |job| $crate::runtime::run_on_gpe(true, |core| $gpe(core, job)),
            );
        }

        // The linker keeps what it can reach from here.
        ::core::arch::global_asm!(".globl _start", "_start: tail {}", sym tilesim_sampler);
    };
}

/// Declares a parameter of the spec, with its default and its range. Read it as `LOOK.get()`.
///
/// `parameter!(LOOK: usize = 16, 1, 1 << 20)` gives `--sampler ./mine.elf:look=8`.
#[macro_export]
macro_rules! parameter {
    ($name:ident: $kind:ty = $default:expr, $lowest:expr, $highest:expr) => {
        static $name: $crate::runtime::Parameter<$kind> = $crate::runtime::Parameter::new($default);
        const _: () = {
            const VALUES: [$kind; 3] = [$default, $lowest, $highest];
            #[used]
            #[unsafe(link_section = ".tilesim.parameters")]
            static DECLARATION: $crate::runtime::Declaration<$kind> = $crate::runtime::Declaration::new(
                stringify!($name),
                &$name,
                0.5 as $kind != 0 as $kind,
                [VALUES[0] as f64, VALUES[1] as f64, VALUES[2] as f64],
            );
        };
    };
}

/// Asks for [`Job::scratch`]: `scratch!(4, 64)` is 4 bytes for each point, and 64 for each GPE.
#[macro_export]
macro_rules! scratch {
    ($per_point:expr, $per_gpe:expr) => {
        #[used]
        #[unsafe(link_section = ".tilesim.scratch")]
        static TILESIM_SCRATCH: [u64; 2] = [$per_point, $per_gpe];
    };
}
