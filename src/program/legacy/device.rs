//! The host's handle on a machine: it allocates arrays and launches kernels.

use std::{cell::Cell, iter::repeat_n, ops::Range};

use super::execution::{Shared, Turns};
use super::{
    Allocation, Array, Core, CoreId, Execution, Launch, Mode, Op, OpSink, Parts, Probe, SyncArray, Timer, Topology,
    deadlock,
};
use crate::{Progress, Result};

/// Arrays lie back to back from here.
const FIRST_ADDRESS: u64 = 1 << 30;

/// The code of one launch. All state beyond a few registers must live in [`Array`]s, or it would cost no time.
#[allow(async_fn_in_trait, reason = "a kernel's futures never leave their thread")]
pub trait Kernel {
    /// What each GPE runs.
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>);

    /// What each LCP runs.
    async fn lcp<P: Probe>(&self, _core: &mut Core<'_, P>) {}
}

/// Where kernels run: a simulated machine, or the host at full speed.
pub struct Device<'a> {
    timer: Option<&'a mut dyn crate::program::Timer>,
    progress: &'a dyn Progress,
    target: Topology,
    arrays: Vec<Allocation>,
    phase: &'static str,
    has_launched: bool,
}

impl<'a> Device<'a> {
    /// Runs kernels untimed, as one GPE.
    pub fn native() -> Self {
        Self {
            timer: None,
            progress: &(),
            target: Topology::NATIVE,
            arrays: Vec::new(),
            phase: "kernel",
            has_launched: false,
        }
    }

    /// Runs kernels on `timer`, whose caches stay warm from one launch to the next.
    pub fn simulated(timer: &'a mut dyn crate::program::Timer) -> Self {
        Self { target: timer.target(), timer: Some(timer), ..Self::native() }
    }

    /// Reports the kernels' progress to `progress`.
    pub fn watched_by(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// The cores that kernels run on.
    pub fn target(&self) -> Topology {
        self.target
    }

    /// Counts the launches that follow under `name`.
    pub fn begin_phase(&mut self, name: &'static str) {
        self.phase = name;
    }

    /// Gives the banks new modes for the launches that follow. The current phase pays for emptying the caches.
    pub fn reconfigure(&mut self, l1: Mode, l2: Mode) -> Result<()> {
        if let Some(timer) = self.timer.as_mut().filter(|_| (l1, l2) != (self.target.l1, self.target.l2)) {
            Timer::reconfigure(&mut **timer, self.phase, l1, l2)?;
            self.target = timer.target();
        }
        Ok(())
    }

    /// An input that is already in memory when the job starts.
    pub fn upload<T: Copy>(&mut self, name: &'static str, values: impl Iterator<Item = T>) -> Array<T> {
        self.place(name, 0, values)
    }

    /// An array that one core writes, or that cores write in whole lines. Kernels must store before they load.
    pub fn array<T: Copy + Default>(&mut self, name: &'static str, len: usize) -> Array<T> {
        self.place(name, 0, repeat_n(T::default(), len))
    }

    /// An array with a part for each range of indices. Kernels must store before they load.
    pub fn parts<T: Copy + Default>(
        &mut self,
        name: &'static str,
        ranges: impl Iterator<Item = Range<usize>>,
    ) -> Parts<T> {
        Parts(ranges.map(|range| self.place(name, range.start, repeat_n(T::default(), range.len()))).collect())
    }

    /// `words` words of the synchronisation scratchpad.
    pub fn sync_array(&mut self, words: usize) -> SyncArray {
        SyncArray(vec![Cell::new(0); words].into())
    }

    fn place<T: Copy>(&mut self, name: &'static str, first: usize, values: impl Iterator<Item = T>) -> Array<T> {
        let free = self.arrays.last().map_or(FIRST_ADDRESS, |last| last.addresses.end);
        let start = if self.target.is_coherent() { free } else { free.next_multiple_of(self.target.line_size as u64) };
        let array = Array::new(first, values, start);
        let addresses = start..array.address_of(array.range().end);
        self.arrays.push(Allocation { name, addresses, first, element_size: size_of::<T>() });
        array
    }

    /// Runs `kernel` on every core until all have ended.
    ///
    /// A launch after the first begins with [`Core::meet_all`], so waiting for the one before is paid for.
    pub fn launch(&mut self, kernel: &impl Kernel) -> Result<()> {
        self.target.check_for_kernels()?;
        let (phase, progress) = (self.phase, self.progress);
        let progress = |done, total| progress.update(phase, done, total);
        let meet_first = std::mem::replace(&mut self.has_launched, true);
        if let Some(timer) = &mut self.timer {
            let shared = Shared::<Vec<Op>>::new(self.target, &progress);
            return timer.time(Launch { phase, arrays: &self.arrays }, &mut turns(kernel, &shared, meet_first));
        }
        let shared = Shared::<()>::new(self.target, &progress);
        turns(kernel, &shared, meet_first).advance(&mut Untimed);
        if shared.waits().next().is_some() { Err(deadlock(self.target, shared.waits())) } else { Ok(()) }
    }
}

pub(super) fn turns<'a, P: Probe>(
    kernel: &'a impl Kernel,
    shared: &'a Shared<'a, P>,
    meet_first: bool,
) -> impl Execution {
    let run = move |id| async move {
        let mut core = Core::start(id, shared);
        if meet_first {
            core.meet_all().await;
        }
        if id < shared.target.gpes {
            kernel.gpe(&mut core).await;
        } else {
            kernel.lcp(&mut core).await;
        }
        core.release().await;
        core.finish();
    };
    Turns { shared, cores: (0..shared.target.cores()).map(|id| Box::pin(run(id))).collect() }
}

struct Untimed;

impl OpSink for Untimed {
    fn wants(&self, _: CoreId) -> bool {
        true
    }

    fn take(&mut self, _: CoreId, _: &[Op], _: bool) {}
}
