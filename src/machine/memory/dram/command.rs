//! What a controller tells its devices.

use super::Picoseconds;

/// A place in a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// Within the bank. It comes first because it most often tells two places apart.
    pub row: u64,
    /// Devices that share the channel's buses, and refresh together.
    pub rank: u8,
    /// Within the rank. Bank `b` is in group `b % bank_groups`.
    pub bank: u8,
}

/// A command, and its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// Since the machine's start.
    pub time: Picoseconds,
    /// What it does.
    pub kind: CommandKind,
    /// Where it does so. A refresh has only a rank.
    pub location: Location,
}

/// What a [`Command`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandKind {
    /// Opens a row: copies it to its bank's row buffer.
    Activate,
    /// Moves a burst out of the open row.
    Read,
    /// Moves a burst into it.
    Write,
    /// Closes it.
    Precharge,
    /// Restores the charge in a rank whose rows are all closed.
    Refresh,
}
