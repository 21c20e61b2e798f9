//! Point-cloud files, and the clouds that tilesim makes itself.

mod faults;
mod generated;
mod inspect;
mod reading;
mod samples;
