//! The steps of a short block, ready to be copied all at once.

use super::pipeline::Template;
use crate::machine::Cycle;
use crate::machine::step::Step;
use crate::program::WORD;

const MOST_STEPS: usize = 4;

/// What stamps print on.
pub type Sheet = [Step; 1024];

#[derive(Clone, Copy, Default)]
pub struct Stamp {
    /// With no operands yet.
    steps: [Step; MOST_STEPS],
    count: u8,
    shift: u8,
    /// The least lead before the block that it cannot take; 0 where the block does not fit a stamp.
    lead_limit: u32,
}

impl Stamp {
    pub fn of(templates: &[Template]) -> Self {
        let fits = |(n, step): (usize, &Template)| {
            n < MOST_STEPS && step.lead <= u16::MAX.into() && step.offset as usize == n * WORD
        };
        let Some(first) = templates.first().filter(|_| templates.iter().enumerate().all(fits)) else {
            return Self::default();
        };
        let step =
            |n: usize| templates.get(n).map_or(Step::default(), |step| Step::new(step.lead as u16, step.action, 0, 0));
        Self {
            steps: std::array::from_fn(step),
            count: templates.len() as u8,
            shift: first.shift,
            lead_limit: (1 << u16::BITS) - first.lead as u32,
        }
    }

    /// Puts its steps at `sheet[count]`, for an operand whose lines fit 32 bits, and returns the new count.
    ///
    /// Fails if there is no room, the block does not fit a stamp, or `lead` does not fit a step.
    #[inline(always)]
    pub fn print(&self, sheet: &mut Sheet, count: usize, lead: Cycle, operand: u64) -> Option<usize> {
        if count > sheet.len() - MOST_STEPS || lead >= self.lead_limit.into() {
            return None;
        }
        let room = &mut sheet[count..][..MOST_STEPS];
        room[0] = self.steps[0].plus(operand >> self.shift, lead);
        if self.count > 1 {
            (1..MOST_STEPS).for_each(|n| room[n] = self.steps[n].plus((operand + (n * WORD) as u64) >> self.shift, 0));
        }
        Some(count + usize::from(self.count))
    }
}
