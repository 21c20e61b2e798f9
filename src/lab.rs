//! A student's files for the labs of `docs/labs`. The sweeps are the same for all; the cloud and the machine are not.

use std::path::Path;

use crate::cloud::room::{Scan, Scanner};
use crate::cloud::{Source, Writer};
use crate::error::require;
use crate::{Error, Result, files};

macro_rules! sweeps {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../docs/labs/sweeps/", $name, ".toml")))),*] };
}

/// Each name starts with its lab's number.
pub const SWEEPS: [(&str, &str); 9] =
    sweeps!("1-sizes" "1-ways" "2-scaling" "2-queues" "2-tiles" "3-samplers" "3-orders" "4-fps" "4-pruned-fps");

/// The cloud size and the cache shape that a student's seed gives.
pub struct Student {
    pub seed: u64,
    pub points: usize,
    pub line_size: usize,
    pub bank_size: usize,
    pub ways: usize,
}

impl Student {
    /// Steps through the choices rather than drawing them, so that 126 seeds in a row differ in size and 27 in shape.
    pub fn new(seed: u64) -> Self {
        let step = |first: u64, stride: u64, choices: u64| ((first + seed % choices * stride) % choices) as usize;
        let shape = step(5, 10, 27);
        Self {
            seed,
            // From 32 to 96 KiB of FPS's data, in whole lines of any size below.
            points: 32 * (65 + step(31, 53, 126)),
            line_size: [32, 64, 128][shape % 3],
            bank_size: [2048, 4096, 8192][shape / 3 % 3],
            ways: [2, 4, 8][shape / 9],
        }
    }

    /// Writes nothing if a file of one of the names holds something else, such as the student's own changes.
    pub fn write_files(&self, folder: &Path) -> Result<()> {
        require!(!folder.is_file(), "{} is a file; name a folder", folder.display());
        let mut contents =
            vec![("cloud.ply".to_string(), self.cloud()?), ("machine.toml".into(), self.machine().into())];
        contents.extend(SWEEPS.map(|(name, text)| (format!("{name}.toml"), text.into())));
        for (path, bytes) in contents.iter().map(|(name, bytes)| (folder.join(name), bytes)) {
            require!(
                !path.exists() || std::fs::read(&path).is_ok_and(|there| there == *bytes),
                "{} exists and differs from this seed's; move it, or name another --out",
                path.display()
            );
        }
        contents.iter().try_for_each(|(name, bytes)| files::write_atomically(&folder.join(name), bytes))
    }

    fn machine(&self) -> String {
        let Self { seed, line_size, bank_size, ways, .. } = self;
        format!(
            "# The machine of lab seed {seed}.\nversion = 1\nextends = \"transmuter\"\nline_size = {line_size}\n\n\
             [l1]\nbank_size = {bank_size}\nways = {ways}\n"
        )
    }

    fn cloud(&self) -> Result<Vec<u8>> {
        let room = Source::Room { seed: self.seed, scan: Scan::new(Scanner::Spinning) }.load()?.thinned(self.points)?;
        let scratch = files::scratch_folder()?;
        let path = scratch.path().join("cloud.ply");
        Writer::new(&path)?.write(&room.points().iter().map(|point| point.map(f64::from)).collect::<Vec<_>>())?;
        std::fs::read(&path).map_err(|cause| Error::reading(&path, cause))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::Student;

    #[test]
    fn neighbouring_seeds_differ_in_size_and_in_cache_shape() {
        let class = |size| (20_417..).take(size).map(Student::new);
        assert_eq!(class(126).map(|student| student.points).collect::<HashSet<_>>().len(), 126);
        assert_eq!(class(27).map(|one| (one.line_size, one.bank_size, one.ways)).collect::<HashSet<_>>().len(), 27);
    }
}
