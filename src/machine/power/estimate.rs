//! An estimate of energy or area, and the items that it is made of.

use serde::Serialize;

use super::scaling::Scaling;
use crate::machine::config::{Config, Provenance};

/// An estimate in joules or in mm², and what it is made of.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Of all items.
    pub total: f64,
    /// The total with its assumed part halved.
    pub low: f64,
    /// The total with its assumed part doubled.
    pub high: f64,
    /// The share of the total whose unit costs are assumptions or the user's own, from 0 to 1.
    pub assumed_share: f64,
    /// Those that cost anything.
    pub items: Vec<CostItem>,
}

/// One component of an [`Estimate`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CostItem {
    /// What is counted.
    pub component: String,
    /// How much of it there is.
    pub count: f64,
    /// The key of the machine or its DRAM standard that holds the unit cost, and ends in its unit.
    pub key: String,
    /// Its value, at 1 GHz and 40 nm.
    pub unit_cost: f64,
    /// Where that comes from.
    pub source: Provenance,
    /// What the machine's voltage and process multiply it by.
    pub scale: f64,
    /// Count times unit cost times scale, in joules or mm².
    pub amount: f64,
}

/// Collects the items of an estimate.
pub struct Breakdown<'a> {
    config: &'a Config,
    /// For the items that follow.
    pub scaling: Scaling,
    items: Vec<CostItem>,
}

impl<'a> Breakdown<'a> {
    pub fn new(config: &'a Config, scaling: Scaling) -> Self {
        Self { config, scaling, items: Vec::new() }
    }

    pub fn add(&mut self, component: impl Into<String>, count: f64, cost: (&str, f64)) {
        let config = self.config;
        self.add_from(component, count, cost, || config.provenance(cost.0));
    }

    /// The same for a unit cost that is no key of the machine.
    pub fn add_from(
        &mut self,
        component: impl Into<String>,
        count: f64,
        (key, unit_cost): (&str, f64),
        source: impl FnOnce() -> Provenance,
    ) {
        let (unit, scale) = match key.rsplit('_').next() {
            Some("pj") => (1e-12, self.scaling.energy),
            Some("mw") => (1e-3, self.scaling.leakage),
            Some("um2") => (1e-6, self.scaling.area),
            _ => (1.0, self.scaling.area),
        };
        let (component, amount) = (component.into(), count * unit_cost * unit * scale);
        if amount > 0.0 {
            let source = source();
            self.items.push(CostItem { component, count, key: key.into(), unit_cost, source, scale, amount });
        }
    }

    pub fn total(self) -> Estimate {
        let total = self.items.iter().fold(0.0, |sum, item| sum + item.amount);
        let assumed = self.items.iter().filter(|item| item.source.is_assumed).fold(0.0, |sum, item| sum + item.amount);
        Estimate {
            total,
            low: total - assumed / 2.0,
            high: total + assumed,
            assumed_share: if total > 0.0 { assumed / total } else { 0.0 },
            items: self.items,
        }
    }
}
