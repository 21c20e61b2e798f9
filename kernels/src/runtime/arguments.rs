//! How a kernel starts on the simulated machine. The host leaves its arguments in memory, as 64-bit words.

use core::{cell::Cell, ptr::with_exposed_provenance_mut, slice};

use super::{Core, Parts, Sampling, Shares, code, fact};

/// The words that are left. Each is read once.
pub struct Arguments(pub *const u64);

impl Arguments {
    /// # Safety
    /// The next words must be a `T`, as the host lays it out, and no other argument may be the same array.
    pub unsafe fn take<T: Argument>(&mut self, core: &Core) -> T {
        unsafe { T::take(self, core) }
    }

    unsafe fn word(&mut self) -> u64 {
        // SAFETY: the caller's.
        unsafe {
            self.0 = self.0.add(1);
            self.0.sub(1).read()
        }
    }

    /// Every array is four words: its address, its length, its parts, and the pitch from one part to the next.
    unsafe fn array<T>(&mut self) -> (*mut T, usize, usize, usize) {
        // SAFETY: the caller's.
        let [address, len, parts, pitch] = unsafe { [self.word(), self.word(), self.word(), self.word()] };
        (with_exposed_provenance_mut(address as usize), len as usize, parts as usize, pitch as usize)
    }
}

/// What a kernel can take.
pub trait Argument {
    /// # Safety
    /// As for [`Arguments::take`].
    unsafe fn take(words: &mut Arguments, core: &Core) -> Self;
}

macro_rules! arguments {
    ($($kind:ty => |$words:ident, $core:tt| $value:expr;)*) => {$(
        impl Argument for $kind {
            unsafe fn take($words: &mut Arguments, $core: &Core) -> Self {
                // SAFETY: the caller's.
                unsafe { $value }
            }
        }
    )*};
}

arguments! {
    usize => |words, _| words.word() as usize;
    u32 => |words, _| words.word() as u32;
    f32 => |words, _| f32::from_bits(words.word() as u32);
    bool => |words, _| words.word() != 0;
    Option<u64> => |words, _| (words.word() != 0).then_some(words.word());
    Sampling<'_> => |words, core| Sampling { points: words.take(core), picks: words.take(core), seed: words.take(core) };
}

impl<T> Argument for &[T] {
    unsafe fn take(words: &mut Arguments, _: &Core) -> Self {
        // SAFETY: the caller's.
        unsafe {
            let (start, len, ..) = words.array();
            slice::from_raw_parts(start, len)
        }
    }
}

/// This GPE's part, or nothing where there are fewer parts than GPEs.
impl<T> Argument for &mut [T] {
    unsafe fn take(words: &mut Arguments, core: &Core) -> Self {
        // SAFETY: the caller's, and no two GPEs get the same part.
        unsafe {
            let (start, len, parts, pitch) = words.array::<T>();
            if core.gpe() < parts {
                slice::from_raw_parts_mut(start.add(core.gpe() * pitch), len / parts)
            } else {
                &mut []
            }
        }
    }
}

impl<T: Copy> Argument for Parts<'_, T> {
    unsafe fn take(words: &mut Arguments, _: &Core) -> Self {
        // SAFETY: the caller's.
        unsafe {
            let (start, len, parts, pitch) = words.array::<Cell<T>>();
            Parts::new(slice::from_raw_parts(start, parts * pitch), Shares::new(len, parts), pitch)
        }
    }
}

/// Waits for the LCP's word to start, runs `work`, and reports back.
pub fn run_on_gpe(has_scratchpad: bool, work: impl FnOnce(&Core)) {
    let core = Core::new(has_scratchpad, None);
    core.pop(core.gpe());
    work(&core);
    core.push(core.gpe(), 0);
}

/// Starts the tile's GPEs once all tiles have ended the kernel before, runs `work`, and waits for them.
pub fn run_on_lcp(work: impl FnOnce(&Core)) {
    let core = Core::new(false, None);
    if core.tiles() > 1 {
        core.lcp_barrier();
    }
    core.tile_gpes().for_each(|gpe| core.push(gpe, 0));
    work(&core);
    core.tile_gpes().for_each(|gpe| _ = core.pop(gpe));
}

/// Calls the one of three functions that is for this core.
pub fn dispatch<A>(argument: A, lcp: fn(A), gpe: fn(A), gpe_with_scratchpad: fn(A)) {
    match (fact::<{ code::CORE }>() < fact::<{ code::GPES }>(), fact::<{ code::SCRATCHPAD_SIZE }>()) {
        (false, _) => lcp(argument),
        (true, 0) => gpe(argument),
        (true, _) => gpe_with_scratchpad(argument),
    }
}

/// Exports each kernel as `tilesim_NAME(arguments)`. The function after `with` runs on the LCPs, with the first argument.
///
/// A kernel is compiled twice, so that a machine with caches runs none of the code for scratchpads.
#[doc(hidden)]
#[macro_export]
macro_rules! entry_points {
    ($($kernel:ident($($argument:ident),*) $(with $lcp:ident)?;)*) => {$(
        // SAFETY, for each argument: the host lays out what it passes to the same function natively.
        mod $kernel {
            use $crate::runtime::{Arguments, dispatch, run_on_gpe, run_on_lcp};

            #[unsafe(export_name = concat!("tilesim_", stringify!($kernel)))]
            extern "C" fn entry(words: *const u64) {
                dispatch(Arguments(words), lcp, gpe::<false>, gpe::<true>);
            }

            #[inline(never)]
            fn lcp(mut _words: Arguments) {
                run_on_lcp(|_core| { $(super::$lcp(_core, unsafe { _words.take(_core) }))? });
            }

            #[inline(never)]
            fn gpe<const HAS_SCRATCHPAD: bool>(mut words: Arguments) {
                run_on_gpe(HAS_SCRATCHPAD, |core| {
                    $(let $argument = unsafe { words.take(core) };)*
                    super::$kernel(core, $($argument),*);
                });
            }

            // Nothing in the program calls it, so the linker would drop it.
            #[used]
            static KEPT: extern "C" fn(*const u64) = entry;
        }
    )*};
}
