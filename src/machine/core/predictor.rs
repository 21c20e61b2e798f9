//! A core's branch predictor: a tournament of two predictors for the direction, a target buffer, and a return stack.
//!
//! The scheme is the Alpha 21264's, and the sizes are gem5's defaults.

use std::hint::select_unpredictable;

use crate::program::{Branch, Transfer};

const LOCAL: usize = 2048;
const GLOBAL: usize = 8192;
const TARGETS: usize = 4096;
const RETURNS: usize = 16;

/// Two bits that count towards 3 on one outcome, and towards 0 on the other.
#[derive(Clone, Copy, Default)]
struct Counter(u8);

impl Counter {
    #[inline(always)]
    fn is_high(self) -> bool {
        self.0 > 1
    }

    #[inline(always)]
    fn count(&mut self, up: bool) {
        self.0 = (self.0 + 2 * u8::from(up)).clamp(1, 4) - 1;
    }
}

#[derive(Clone)]
pub struct Predictor {
    /// By a branch's address: its last outcomes, a bit each. By those: what came next.
    local_histories: [u16; LOCAL],
    local: [Counter; LOCAL],
    /// The last outcomes of all branches. By those: what came next, and whether that was the better guess.
    global_history: usize,
    global: [[Counter; 2]; GLOBAL],
    /// By a branch's address: the rest of that address, and where it led.
    targets: [u32; TARGETS],
    /// Where the last calls were.
    calls: [u32; RETURNS],
    depth: usize,
}

impl Default for Predictor {
    fn default() -> Self {
        Self {
            local_histories: [0; _],
            local: [Counter::default(); _],
            global_history: 0,
            global: [[Counter::default(); 2]; _],
            targets: [u32::MAX; _],
            calls: [0; _],
            depth: 0,
        }
    }
}

impl Predictor {
    /// Learns what `branches` did, and reports each for which it had guessed otherwise.
    #[inline(never)]
    pub fn learn(&mut self, branches: &[Branch], mut on_misprediction: impl FnMut(Branch)) {
        // Each branch needs the history that the last one left, so it should be in a register.
        let mut history = self.global_history;
        for &branch in branches {
            if self.mispredicts(branch, history) {
                on_misprediction(branch);
            }
            history = (2 * history + usize::from(branch.transfer() != Transfer::NotTaken)) % GLOBAL;
        }
        self.global_history = history;
    }

    #[inline(always)]
    fn mispredicts(&mut self, branch: Branch, global_history: usize) -> bool {
        let (transfer, word) = (branch.transfer(), branch.site().index() / 2);
        let is_taken = transfer != Transfer::NotTaken;
        let mut guess = true;
        match transfer {
            Transfer::Taken | Transfer::NotTaken => guess = self.guess_direction(word, global_history, is_taken),
            Transfer::Return => {
                self.depth = (self.depth + RETURNS - 1) % RETURNS;
                // A call takes one site or two.
                return !matches!(
                    branch.target().wrapping_sub(self.calls[self.depth]) & Branch::TARGET_MASK as u32,
                    1 | 2
                );
            }
            Transfer::Call => {
                self.calls[self.depth % RETURNS] = branch.site().index() as u32;
                self.depth = (self.depth + 1) % RETURNS;
            }
            Transfer::Jump => {}
        }
        // The host would mispredict whatever the program's branches do, so this has none of its own.
        let target = &mut self.targets[word % TARGETS];
        let entry = (word / TARGETS) as u32 * (Branch::TARGET_MASK as u32 + 1) + branch.target();
        let entry = select_unpredictable(is_taken, entry, *target);
        (std::mem::replace(target, entry) != entry) | (guess != is_taken)
    }

    #[inline(always)]
    fn guess_direction(&mut self, word: usize, global_history: usize, is_taken: bool) -> bool {
        let history = &mut self.local_histories[word % LOCAL];
        let (local, [global, choice]) =
            (&mut self.local[usize::from(*history) % LOCAL], &mut self.global[global_history % GLOBAL]);
        *history = *history << 1 | u16::from(is_taken);
        let certain = 3 * u8::from(is_taken);
        if (local.0, global.0) == (certain, certain) {
            return is_taken;
        }
        let guess = select_unpredictable(choice.is_high(), global.is_high(), local.is_high());
        let mut chosen = *choice;
        chosen.count(global.is_high() == is_taken);
        *choice = select_unpredictable(local.is_high() == global.is_high(), *choice, chosen);
        local.count(is_taken);
        global.count(is_taken);
        guess
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Site;

    fn mispredicts(predictor: &mut Predictor, transfer: Transfer, from: u64, to: u64) -> bool {
        let mut is_wrong = false;
        predictor.learn(&[Branch::new(transfer, Site::at(from), Site::at(to), 0)], |_| is_wrong = true);
        is_wrong
    }

    #[test]
    fn a_jump_is_predicted_to_go_where_it_went_last() {
        let predictor = &mut Predictor::default();
        let wrong = [0x200, 0x200, 0x300, 0x300].map(|target| mispredicts(predictor, Transfer::Jump, 0x100, target));
        assert_eq!(wrong, [true, false, true, false]);
    }

    #[test]
    fn returns_are_predicted_as_deep_as_the_stack_is() {
        let (predictor, calls) = (&mut Predictor::default(), (1..=RETURNS as u64 + 4).map(|depth| 0x100 * depth));
        calls.clone().for_each(|call| _ = mispredicts(predictor, Transfer::Call, call, 0x8000));
        let wrong: Vec<_> =
            calls.rev().map(|call| mispredicts(predictor, Transfer::Return, 0x8010, call + 4)).collect();
        assert_eq!(wrong, [vec![false; RETURNS], vec![true; 4]].concat());
    }
}
