//! A custom instruction for the squared distance. This program is all of tilesim, with that added.
//!
//!     cargo run --release --example distance -- cc examples/distance/nearest.c -o nearest
//!     cargo run --release --example distance -- exec --set core.extension=distance nearest

use tilesim::machine::REGISTRY;
use tilesim::program::{CustomInstruction, Extension, RegisterBits};

/// From the differences in x, y and z.
fn squared_distance(differences: [RegisterBits; 3]) -> RegisterBits {
    let [x, y, z] = differences.map(RegisterBits::to_f32);
    (x * x + y * y + z * z).into()
}

fn main() -> std::process::ExitCode {
    // Three float multipliers and two adders, at the costs of the `energy` and `area` keys. The latency is assumed.
    let instruction = CustomInstruction { execute: squared_distance, latency: 2, energy_pj: 3.0 * 35.3 + 2.0 * 16.7 };
    let area_um2 = 3.0 * 8970.0 + 2.0 * 4360.0;
    REGISTRY.add_extension("distance", Extension { area_um2, instructions: vec![instruction] });
    tilesim::cli::main(tilesim::kernels::Registry::default())
}
