//! The cores that have a step to take, in order. A core that is alone needs no wheel.

use super::wheel::Wheel;
use crate::program::{CoreId, Cycle, NEVER};

pub struct Schedule {
    /// Its last slot stands for the events of the cycle after.
    wheel: Wheel,
    in_wheel: usize,
    /// The only booked core, where the wheel has none.
    alone: Option<(CoreId, Cycle)>,
}

/// What has to happen next.
pub enum Next {
    /// The core takes a step in this cycle.
    Step(CoreId, Cycle),
    /// No core acts before the cycle that was named as due.
    Due,
}

impl Schedule {
    pub fn new(cores: usize) -> Self {
        Self { wheel: Wheel::new(cores + 1), in_wheel: 0, alone: None }
    }

    /// How many holders [`run`](Self::run) needs.
    pub fn slots(&self) -> usize {
        self.wheel.last_slot() + 1
    }

    /// Books a core that is not booked, for `now` or later.
    #[inline(always)]
    pub fn book(&mut self, core: CoreId, now: Cycle, cycle: Cycle) {
        if self.in_wheel == 0 {
            let Some((other, its_cycle)) = self.alone.take() else { return self.alone = Some((core, cycle)) };
            self.wheel.turn_to(now.saturating_sub(1));
            self.wheel.book(other, its_cycle);
            self.in_wheel = 1;
        }
        self.wheel.book(core, cycle);
        self.in_wheel += 1;
    }

    /// Offers the steps before the cycle `due` to `serve`, as [`Wheel::run`] does, up to the first that it declines.
    #[inline(always)]
    pub fn run<H>(
        &mut self,
        due: Cycle,
        holders: &mut [H],
        mut serve: impl FnMut(&mut H, Cycle) -> Option<Cycle>,
    ) -> Next {
        if self.in_wheel == 0 {
            let Some((core, cycle)) = self.alone.take() else { return Next::Due };
            let cycle = run_alone(&mut holders[core], cycle, due, &mut serve);
            if cycle < due {
                return Next::Step(core, cycle);
            }
            self.alone = Some((core, cycle));
            return Next::Due;
        }
        if due != NEVER {
            self.wheel.book(self.wheel.last_slot(), due - 1);
        }
        loop {
            let (slot, cycle) = self.wheel.run(holders, &mut serve).expect("the wheel holds a core");
            if slot != self.wheel.last_slot() {
                self.in_wheel -= 1;
                return Next::Step(slot, cycle);
            }
            // Otherwise this is left over from an event that was due next at one time.
            if cycle + 1 == due {
                return Next::Due;
            }
        }
    }
}

/// Returns the cycle of the first step that was not served.
#[inline(never)]
fn run_alone<H>(
    holder: &mut H,
    mut cycle: Cycle,
    due: Cycle,
    serve: &mut impl FnMut(&mut H, Cycle) -> Option<Cycle>,
) -> Cycle {
    while cycle < due
        && let Some(next) = serve(holder, cycle)
    {
        cycle = next;
    }
    cycle
}
