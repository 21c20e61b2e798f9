//! `tilesim report`

use std::path::PathBuf;

use clap::Args;

use super::options::{CloudOptions, MachineOptions};
use super::terminal::{Bar, print_lines};
use crate::Result;
use crate::kernels::Registry;
use crate::report::{self, Folder};
use crate::study::survey;

/// Plots every sampler's latency, cache hits and scaling beside its task accuracy
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim report
  tilesim report --cloud scan.bin --hw gem5-simple --out scan-report")]
pub struct Report {
    #[command(flatten)]
    cloud: CloudOptions,
    #[command(flatten)]
    machine: MachineOptions,
    /// The folder for index.html, and for each plot as SVG and CSV
    #[arg(long, value_name = "DIR", default_value = "tilesim-report")]
    out: PathBuf,
}

impl Report {
    pub fn execute(self, registry: &Registry) -> Result<()> {
        let (config, source, order) = (self.machine.config()?, self.cloud.source()?, self.cloud.order()?);
        let folder = Folder::claim(&self.out)?;
        let survey = survey(registry, &config, &source, &order, &Bar::new())?;
        let machine = self.machine.name();
        let index = folder.publish(&report::survey_page(&survey, &machine))?;
        let overview = &survey.overview;
        print_lines([
            report::setting(&overview[0], &machine),
            report::comparison(overview).to_string(),
            format!("\nThe report is in {}", index.display()),
        ])
    }
}
