//! Point-cloud files, and the clouds that tilesim makes itself.

mod faults;
mod generated;
mod inspect;
#[cfg(target_os = "linux")]
mod memory;
mod reading;
mod samples;
mod tables;

/// One of the awkward inputs.
pub fn fault(name: &str) -> std::path::PathBuf {
    std::path::Path::new("tests/faults").join(name)
}
