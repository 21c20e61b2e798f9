//! The ranks and banks of one channel: which rows are open, and when each command is next allowed.
//!
//! Nothing ticks. A command pushes back the times of those that must keep their distance from it, in its bank, its bank
//! group and its rank. A command is allowed once all three allow it.

use std::hint::select_unpredictable;
use std::sync::Arc;

use super::{Command, CommandKind, Location, Picoseconds, Standard};

/// No row has this number.
const CLOSED: u64 = u64::MAX;

pub struct Devices {
    standard: Arc<Standard>,
    ranks: Box<[Rank]>,
    /// Rank by rank.
    groups: Box<[BankGroup]>,
    banks: Box<[Bank]>,
    /// When the next refresh is due.
    refresh_due: Picoseconds,
    pub log: Option<Vec<Command>>,
}

#[derive(Clone, Default)]
struct Rank {
    /// When each of the last four activations leaves the tFAW window, oldest first.
    window: [Picoseconds; 4],
    refreshed_at: Picoseconds,
    activate_at: Picoseconds,
    /// A read, and a write.
    column_at: [Picoseconds; 2],
}

#[derive(Clone, Default)]
struct BankGroup {
    activate_at: Picoseconds,
    column_at: [Picoseconds; 2],
}

#[derive(Clone, Default)]
struct Bank {
    /// Its place in `groups`.
    group: usize,
    open_row: u64,
    bursts_from_row: usize,
    activate_at: Picoseconds,
    column_at: [Picoseconds; 2],
    precharge_at: Picoseconds,
}

/// What a burst finds in its bank.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowState {
    Hit,
    /// No row is open.
    Miss,
    /// Another row is.
    Conflict,
}

/// Questions.
impl Devices {
    pub fn new(standard: &Arc<Standard>) -> Self {
        let Standard { ranks, banks, bank_groups, .. } = **standard;
        let bank =
            |n: usize| Bank { group: n / banks * bank_groups + n % bank_groups, open_row: CLOSED, ..Bank::default() };
        Self {
            standard: standard.clone(),
            ranks: vec![Rank::default(); ranks].into(),
            groups: vec![BankGroup::default(); ranks * bank_groups].into(),
            banks: (0..ranks * banks).map(bank).collect(),
            refresh_due: standard.refresh_period(),
            log: None,
        }
    }

    fn index(&self, at: Location) -> usize {
        usize::from(at.rank) * self.standard.banks + usize::from(at.bank)
    }

    fn parts(&self, at: Location) -> (&Rank, &BankGroup, &Bank) {
        let bank = &self.banks[self.index(at)];
        (&self.ranks[usize::from(at.rank)], &self.groups[bank.group], bank)
    }

    pub fn row_state(&self, at: Location) -> RowState {
        match self.banks[self.index(at)].open_row {
            row if row == at.row => RowState::Hit,
            CLOSED => RowState::Miss,
            _ => RowState::Conflict,
        }
    }

    /// The bursts that the bank's open row has served.
    pub fn bursts_from_row(&self, at: Location) -> usize {
        self.banks[self.index(at)].bursts_from_row
    }

    /// When the rank's latest refresh ends.
    pub fn refreshed_at(&self, at: Location) -> Picoseconds {
        self.ranks[usize::from(at.rank)].refreshed_at
    }

    /// When a read or a write is allowed, if its row is open.
    pub fn column_at(&self, at: Location, writes: bool) -> Picoseconds {
        let ((rank, group, bank), kind) = (self.parts(at), usize::from(writes));
        rank.column_at[kind].max(group.column_at[kind]).max(bank.column_at[kind])
    }

    /// When the bank could open a new row. If one is open, this goes only by the time to close it.
    pub fn activate_at(&self, at: Location, now: Picoseconds) -> Picoseconds {
        let (rank, group, bank) = self.parts(at);
        let if_closed = now.max(rank.activate_at).max(group.activate_at).max(bank.activate_at);
        select_unpredictable(bank.open_row == CLOSED, if_closed, now.max(bank.precharge_at) + self.standard.t_rp)
    }
}

/// Commands. Each is given as soon as it is allowed.
impl Devices {
    /// Moves a burst, after opening its row if need be. Returns the time of its read or write command.
    pub fn transfer(&mut self, at: Location, writes: bool, now: Picoseconds) -> Picoseconds {
        if self.row_state(at) != RowState::Hit {
            self.precharge(at, now);
            self.activate(at, now);
        }
        let (time, index) = (now.max(self.column_at(at, writes)), self.index(at));
        let (standard, bank) = (&self.standard, &mut self.banks[index]);
        let recovery = if writes { standard.data_time(true) + standard.t_wr } else { standard.t_rtp };
        delay(&mut bank.precharge_at, time + recovery);
        bank.bursts_from_row += 1;

        let [same_group, same_rank, other_rank] = standard.column_gaps(writes);
        let delay_columns = |[read_at, write_at]: &mut [Picoseconds; 2], [to_read, to_write]: [Picoseconds; 2]| {
            delay(read_at, time + to_read);
            delay(write_at, time + to_write);
        };
        delay_columns(&mut self.groups[bank.group].column_at, same_group);
        for (n, rank) in self.ranks.iter_mut().enumerate() {
            delay_columns(&mut rank.column_at, select_unpredictable(n == usize::from(at.rank), same_rank, other_rank));
        }
        self.record(time, if writes { CommandKind::Write } else { CommandKind::Read }, at);
        time
    }

    fn activate(&mut self, at: Location, now: Picoseconds) {
        let (time, index) = (self.activate_at(at, now), self.index(at));
        let (standard, bank) = (&self.standard, &mut self.banks[index]);
        (bank.open_row, bank.bursts_from_row) = (at.row, 0);
        bank.column_at = [time + standard.t_rcd, time + standard.t_rcd_wr];
        bank.precharge_at = time + standard.t_ras;

        let Rank { window, activate_at, .. } = &mut self.ranks[usize::from(at.rank)];
        *window = [window[1], window[2], window[3], time + standard.t_faw];
        delay(activate_at, window[0].max(time + standard.t_rrd));
        delay(&mut self.groups[bank.group].activate_at, time + standard.t_rrd_l);
        self.record(time, CommandKind::Activate, at);
    }

    /// Closes the bank's row, if it has one open.
    pub fn precharge(&mut self, at: Location, now: Picoseconds) {
        let bank = &mut self.banks[self.index(at)];
        let row = std::mem::replace(&mut bank.open_row, CLOSED);
        if row != CLOSED {
            let time = now.max(bank.precharge_at);
            delay(&mut bank.activate_at, time + self.standard.t_rp);
            self.record(time, CommandKind::Precharge, Location { row, ..at });
        }
    }

    /// Makes up the refreshes that have come due by `now`. All ranks are due together.
    pub fn refresh_until(&mut self, now: Picoseconds) {
        while self.refresh_due <= now {
            (0..self.ranks.len()).for_each(|rank| self.refresh(rank as u8, self.refresh_due));
            let period = self.standard.refresh_period();
            self.refresh_due += period;
            // Of a run of refreshes with nothing in between, only the last leaves a trace.
            if self.log.is_none() {
                self.refresh_due += now.saturating_sub(self.refresh_due) / period * period;
            }
        }
    }

    fn refresh(&mut self, rank: u8, due: Picoseconds) {
        let mut time = due.max(self.ranks[usize::from(rank)].refreshed_at);
        for bank in 0..self.standard.banks as u8 {
            let at = Location { rank, bank, row: 0 };
            self.precharge(at, due);
            time = time.max(self.banks[self.index(at)].activate_at);
        }
        let end = time + self.standard.t_rfc;
        let Rank { refreshed_at, activate_at, .. } = &mut self.ranks[usize::from(rank)];
        (*refreshed_at, *activate_at) = (end, end.max(*activate_at));
        self.record(time, CommandKind::Refresh, Location { rank, bank: 0, row: 0 });
    }

    fn record(&mut self, time: Picoseconds, kind: CommandKind, location: Location) {
        if let Some(log) = &mut self.log {
            log.push(Command { time, kind, location });
        }
    }
}

fn delay(allowed_at: &mut Picoseconds, until: Picoseconds) {
    *allowed_at = until.max(*allowed_at);
}
