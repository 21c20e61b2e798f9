//! A DRAM standard: a channel's shape, its timings and its controller's settings, and what follows from them.

use std::path::PathBuf;

use serde::{Serialize, Serializer};

use super::Picoseconds;

/// A table from `hw_configs/dram`, checked. `ddr4-2400.toml` there explains each key.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Standard {
    pub ranks: usize,
    pub banks: usize,
    pub bank_groups: usize,
    pub row_size: usize,
    pub burst_size: usize,

    pub t_burst: Picoseconds,
    pub t_ccd_l: Picoseconds,
    pub t_rcd: Picoseconds,
    pub t_rcd_wr: Picoseconds,
    pub t_cl: Picoseconds,
    pub t_cwl: Picoseconds,
    pub t_rp: Picoseconds,
    pub t_ras: Picoseconds,
    pub t_rrd: Picoseconds,
    pub t_rrd_l: Picoseconds,
    pub t_faw: Picoseconds,
    pub t_wr: Picoseconds,
    pub t_rtp: Picoseconds,
    pub t_wtr: Picoseconds,
    pub t_wtr_l: Picoseconds,
    pub t_rtw: Picoseconds,
    pub t_cs: Picoseconds,
    pub t_rfc: Picoseconds,
    pub t_refi: Picoseconds,

    pub frontend: Picoseconds,
    pub backend: Picoseconds,
    pub read_queue: usize,
    pub write_queue: usize,
    pub write_high_percent: usize,
    pub write_low_percent: usize,
    pub bursts_per_turn: usize,
    pub page_policy: PagePolicy,
    pub bursts_per_activation: usize,

    pub bit_pj: f64,
    pub activation_pj: f64,
    /// Without one, the energies are assumptions.
    pub energy_source: Option<String>,

    /// Those that it was read from.
    pub files: Vec<PathBuf>,
    /// Its keys and values, in the units of its file.
    pub(super) table: serde_json::Map<String, serde_json::Value>,
}

impl Serialize for Standard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.table.serialize(serializer)
    }
}

/// When a row is closed, once no burst in the queue wants it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PagePolicy {
    /// Only if a burst waits for another row of its bank.
    OpenAdaptive,
    /// Always.
    CloseAdaptive,
}

impl Standard {
    /// A channel's bandwidth in GB/s while its bus is never idle.
    pub fn peak_gb_s(&self) -> f64 {
        1000.0 * self.burst_size as f64 / self.t_burst as f64
    }

    /// From an activation to a read or a write.
    pub(super) fn row_to_column(&self, writes: bool) -> Picoseconds {
        if writes { self.t_rcd_wr } else { self.t_rcd }
    }

    /// From a read or write command to the end of its data.
    pub(super) fn data_time(&self, writes: bool) -> Picoseconds {
        self.t_burst + if writes { self.t_cwl } else { self.t_cl }
    }

    /// From a read or a write to the next `[read, write]`: in its bank group, elsewhere in its rank, and in another.
    pub(super) fn column_gaps(&self, writes: bool) -> [[Picoseconds; 2]; 3] {
        let &Self { t_burst, t_ccd_l, t_cl, t_cwl, t_cs, .. } = self;
        // Where the second command's data comes sooner after it, it must wait for the first's to leave the bus.
        let after_read = self.data_time(false).saturating_sub(t_cwl).max(t_burst);
        let after_write = self.data_time(true).saturating_sub(t_cl).max(t_burst);
        if writes {
            let [near, far] = [self.t_wtr_l, self.t_wtr].map(|t_wtr| self.data_time(true) + t_wtr);
            [[near.max(t_ccd_l), t_ccd_l], [far, t_burst], [after_write + t_cs, t_burst + t_cs]]
        } else {
            let turn = after_read.max(t_burst + self.t_rtw);
            [[t_ccd_l, turn.max(t_ccd_l)], [t_burst, turn], [t_burst + t_cs, after_read + t_cs]]
        }
    }

    /// What it takes to close a row and open another.
    pub(super) fn look_ahead(&self) -> Picoseconds {
        self.t_rp + self.t_rcd.max(self.t_rcd_wr)
    }

    /// A refresh comes due early by the time that closing the rows takes. As in gem5, the next counts from then.
    pub(super) fn refresh_period(&self) -> Picoseconds {
        self.t_refi - self.t_rp
    }

    /// With more writes queued than this, they go before reads.
    pub(super) fn write_high(&self) -> usize {
        self.write_queue * self.write_high_percent / 100
    }

    /// With more than this, they go when no read waits.
    pub(super) fn write_low(&self) -> usize {
        self.write_queue * self.write_low_percent / 100
    }
}
