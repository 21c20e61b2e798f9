//! Writes points as PLY, PCD, NPY or CSV, with no loss.

use std::io::Write;
use std::path::{Path, PathBuf};

use npyz::{AutoSerialize, WriterBuilder};

use super::by_ending;
use crate::{Error, Result, files};

#[derive(Clone, Copy)]
enum OutputFormat {
    Ply,
    Pcd,
    Npy,
    Csv,
}

/// A file that points can be written to.
pub struct Writer {
    path: PathBuf,
    format: OutputFormat,
}

impl Writer {
    /// Checks that the name ends in a known format, and that the place can be written.
    pub fn new(path: &Path) -> Result<Self> {
        let endings = [
            (".ply", OutputFormat::Ply),
            (".pcd", OutputFormat::Pcd),
            (".npy", OutputFormat::Npy),
            (".csv", OutputFormat::Csv),
        ];
        let format = by_ending(path, &endings).map_err(|error| error.at(path.display()))?;
        files::check_writable(path)?;
        Ok(Self { path: path.into(), format })
    }

    /// Writes singles where they hold every value, since some viewers read nothing else, and otherwise doubles.
    pub fn write(&self, rows: &[[f64; 3]]) -> Result<()> {
        let values = rows.as_flattened();
        let fits = values.iter().all(|&value| f64::from(value as f32) == value);
        let bytes = if fits {
            self.encode(&values.iter().map(|&value| value as f32).collect::<Vec<_>>())
        } else {
            self.encode(values)
        };
        files::write_atomically(&self.path, &bytes.map_err(|cause| Error::writing(&self.path, cause))?)
    }

    fn encode<T: AutoSerialize + Copy + Into<f64>>(&self, values: &[T]) -> std::io::Result<Vec<u8>> {
        let (count, size, mut out) = (values.len() / 3, size_of::<T>(), Vec::new());
        let mut separator = ' ';
        match self.format {
            OutputFormat::Npy => {
                let mut writer =
                    npyz::WriteOptions::new().default_dtype().shape(&[count as u64, 3]).writer(&mut out).begin_nd()?;
                values.iter().try_for_each(|value| writer.push(value))?;
                writer.finish()?;
                return Ok(out);
            }
            OutputFormat::Ply => {
                let kind = if size == 4 { "float" } else { "double" };
                writeln!(out, "ply\nformat ascii 1.0\nelement vertex {count}")?;
                writeln!(out, "property {kind} x\nproperty {kind} y\nproperty {kind} z\nend_header")?;
            }
            OutputFormat::Pcd => {
                writeln!(out, "VERSION 0.7\nFIELDS x y z\nSIZE {size} {size} {size}\nTYPE F F F\nCOUNT 1 1 1")?;
                writeln!(out, "WIDTH {count}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {count}\nDATA ascii")?;
            }
            OutputFormat::Csv => {
                separator = ',';
                writeln!(out, "x,y,z")?;
            }
        }
        // The shortest digits of an `f32` would give another number in a program that reads them as `f64`.
        for row in values.as_chunks::<3>().0 {
            let [x, y, z]: [f64; 3] = row.map(Into::into);
            writeln!(out, "{x}{separator}{y}{separator}{z}")?;
        }
        Ok(out)
    }
}
