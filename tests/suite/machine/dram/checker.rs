//! Holds a list of DRAM commands to a standard's rules, pair by pair. It shares no code with the controller.

use std::collections::HashMap;

use tilesim::machine::memory::dram::CommandKind::{Activate, Precharge, Read, Refresh, Write};
use tilesim::machine::memory::dram::{Command, Picoseconds, Standard};

pub fn first_violation(standard: &Standard, log: &[Command]) -> Option<String> {
    let mut commands = log.to_vec();
    commands.sort_by_key(|command| command.time);
    too_close(standard, &commands).or_else(|| wrong_row(&commands)).or_else(|| overdue(standard, &commands))
}

/// The least time from one command to a later one.
fn least_gap(standard: &Standard, first: &Command, second: &Command) -> Picoseconds {
    let &Standard { t_burst, t_cwl, .. } = standard;
    let [one, other] = [first.location, second.location];
    let group = |bank: u8| usize::from(bank) % standard.bank_groups;
    let (same_bank, same_group) = (one.bank == other.bank, group(one.bank) == group(other.bank));
    let t_ccd = if same_group { standard.t_ccd_l } else { t_burst };
    match (first.kind, second.kind) {
        _ if one.rank != other.rank => 0,
        (Refresh, _) => standard.t_rfc,
        (Precharge, Refresh) => standard.t_rp,
        (Precharge, Activate) if same_bank => standard.t_rp,
        (Activate, Activate) if same_group => standard.t_rrd_l,
        (Activate, Activate) => standard.t_rrd,
        (Activate, Read) if same_bank => standard.t_rcd,
        (Activate, Write) if same_bank => standard.t_rcd_wr,
        (Activate, Precharge) if same_bank => standard.t_ras,
        (Read, Precharge) if same_bank => standard.t_rtp,
        (Write, Precharge) if same_bank => t_cwl + t_burst + standard.t_wr,
        (Read, Read) | (Write, Write) => t_ccd,
        (Read, Write) => t_ccd.max(t_burst + standard.t_rtw),
        (Write, Read) => t_ccd.max(t_cwl + t_burst + if same_group { standard.t_wtr_l } else { standard.t_wtr }),
        _ => 0,
    }
}

/// Whether two commands' data would meet on the bus.
fn collide(standard: &Standard, first: &Command, second: &Command) -> bool {
    let data = |command: &Command| match command.kind {
        Read => Some(command.time + standard.t_cl),
        Write => Some(command.time + standard.t_cwl),
        _ => None,
    };
    let pause = if first.location.rank == second.location.rank { 0 } else { standard.t_cs };
    data(first).zip(data(second)).is_some_and(|(one, other)| one.abs_diff(other) < standard.t_burst + pause)
}

fn too_close(standard: &Standard, commands: &[Command]) -> Option<String> {
    // No rule of the standards under test reaches further than a refresh.
    let reach = standard.t_rfc;
    commands.iter().enumerate().find_map(|(n, first)| {
        let near = || commands[n + 1..].iter().take_while(|second| second.time - first.time < reach);
        let is_activation =
            |command: &&Command| command.kind == Activate && command.location.rank == first.location.rank;
        let fifth = Some(first).filter(is_activation).and_then(|_| near().filter(is_activation).nth(3));
        let second = near()
            .find(|second| {
                second.time - first.time < least_gap(standard, first, second) || collide(standard, first, second)
            })
            .or(fifth.filter(|fifth| fifth.time - first.time < standard.t_faw))?;
        Some(format!("{second:?} comes too soon after {first:?}"))
    })
}

fn wrong_row(commands: &[Command]) -> Option<String> {
    let mut open = HashMap::new();
    let wrong = commands.iter().find(|Command { kind, location: at, .. }| match kind {
        Activate => open.insert((at.rank, at.bank), at.row).is_some(),
        Read | Write => open.get(&(at.rank, at.bank)) != Some(&at.row),
        Precharge => open.remove(&(at.rank, at.bank)).is_none(),
        Refresh => open.keys().any(|&(rank, _)| rank == at.rank),
    })?;
    Some(format!("{wrong:?} finds the wrong row open, or none"))
}

/// A rank may be one refresh behind, but no more.
fn overdue(standard: &Standard, commands: &[Command]) -> Option<String> {
    let mut refreshes = vec![0; standard.ranks];
    let late = commands.iter().find(|command| {
        refreshes[usize::from(command.location.rank)] += u128::from(command.kind == Refresh);
        refreshes.iter().any(|done| done + 1 < command.time / standard.t_refi)
    })?;
    Some(format!("a refresh is overdue at {late:?}"))
}
