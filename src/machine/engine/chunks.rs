//! What happens at the end of a chunk: a core gets its next, sleeps or ends.

use super::Run;
use crate::Result;
use crate::machine::Cause;
use crate::program::{Action, CoreId, Cycle, NEVER, Step};

impl Run<'_> {
    pub(super) fn refill(&mut self, id: CoreId, now: Cycle) -> Result<()> {
        let (core, cursor, chunk) = (&mut self.engine.cores[id], &mut self.engine.cursors[id], &mut self.engine.chunk);
        std::mem::swap(&mut chunk.steps, &mut cursor.steps);
        chunk.clear();
        self.source.refill(id, now + self.untimed_cycles, chunk)?;

        if !chunk.branches.is_empty() {
            let (predictor, penalty) = (core.predictor.get_or_insert_default(), self.config.core.mispredict_penalty);
            predictor.learn(&chunk.branches, |branch| {
                let step = &mut chunk.steps[branch.next_step()];
                *step = step.delayed(penalty).overlapping(false);
                chunk.compute_cycles += penalty;
                if let Some(observers) = &mut self.observers {
                    observers.stalls[branch.site()][Cause::Compute] += penalty;
                }
            });
        }
        if let Some(observers) = &mut self.observers {
            observers.find_arrays(id, chunk, self.source.arrays());
        }
        core.stalls[Cause::Compute] += chunk.compute_cycles;
        core.stalls[Cause::L1] += chunk.l1_cycles;
        std::mem::swap(&mut chunk.steps, &mut cursor.steps);
        (cursor.next, core.under_way.missed_step) = (0, None);
        self.engine.schedule.book(id, now, now + cursor.step().delay());

        // A core with a lower number has had its chance in this cycle.
        while let Some(other) = self.engine.chunk.wakes.pop() {
            self.wake(other, now, now + 1);
        }
        Ok(())
    }

    /// Stops a core at the last step of its chunk, until `deadline` at the latest.
    pub(super) fn suspend(&mut self, id: CoreId, deadline: Cycle, now: Cycle) {
        let deadline =
            if deadline == NEVER { NEVER } else { deadline.saturating_sub(self.untimed_cycles).max(now + 1) };
        self.engine.cores[id].suspended_until = Some(deadline);
        if deadline != NEVER {
            self.engine.deadlines.insert((deadline, id));
            self.next_deadline = self.next_deadline.min(deadline);
        }
    }

    pub(super) fn wake_at_deadline(&mut self, now: Cycle) {
        while let Some(&(_, id)) = self.engine.deadlines.first().filter(|&&(deadline, _)| deadline == now) {
            self.wake(id, now, now);
        }
    }

    /// Makes a core go on after its chunk. If it stands at the end already, that is at the cycle `then`.
    fn wake(&mut self, id: CoreId, now: Cycle, then: Cycle) {
        if let Some(deadline) = self.engine.cores[id].suspended_until {
            self.spend(id, then, self.cause_of_waiting(id));
            self.engine.cores[id].suspended_until = None;
            self.engine.deadlines.remove(&(deadline, id));
            self.next_deadline = self.engine.deadlines.first().map_or(NEVER, |&(deadline, _)| deadline);
            self.engine.schedule.book(id, now, then);
        }
        if let Some(last) = self.engine.cursors[id].steps.last_mut() {
            *last = Step::new(Action::Refill, 0).delayed(last.delay());
        }
    }

    /// What the cycles of a core that is not booked count as.
    pub(super) fn cause_of_waiting(&self, id: CoreId) -> Cause {
        match self.engine.cursors[id].step().action() {
            Action::Push | Action::Pop => Cause::Queue,
            Action::Sleep | Action::Barrier => Cause::Barrier,
            _ => Cause::Idle,
        }
    }
}
