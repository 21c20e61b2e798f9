//! Custom instructions.

use tilesim::machine::{Config, Counts, Machine};
use tilesim::process::{Executable, Options, Process};
use tilesim::program::{CustomInstruction, Extension, RegisterBits};

use super::assembly::{A0, Code};
use crate::support::{config, registry};

/// The exit code and the counts of a program that runs instruction `number` ten times on 0, 3 and 4. In a chain, each
/// takes the result of the one before.
fn run(machine: &Config, number: u32, is_chain: bool) -> tilesim::Result<(u8, Counts)> {
    let mut code = Code::default();
    code.set(A0, 0).set(11, 3).set(12, 4);
    for _ in 0..10 {
        code.r_type([0x2b, number, 12 << 2], A0, if is_chain { A0 } else { 0 }, 11);
    }
    let file = code.system_call(93, &[]).link(&[0]);
    let mut machine = Machine::new(machine, 1)?;
    let outcome = Process::new(&Executable::parse("test", file)?, Options::default())?.run(&mut machine, &())?;
    Ok((outcome.exit_code, machine.phases()[0].counts))
}

#[test]
fn a_custom_instruction_has_its_result_latency_energy_and_area() {
    let multiply_add = |latency, energy_pj| CustomInstruction {
        execute: |[a, b, c]| RegisterBits(a.0 + b.0 * c.0),
        latency,
        energy_pj,
    };
    let instructions = vec![multiply_add(10, 1.0), multiply_add(17, 2.5)];
    registry().add_extension("multiply-add", Extension { area_um2: 1000.0, instructions });
    for (preset, added_without_a_chain) in [("gem5-simple", 10 * 7), ("gem5-minor", 7)] {
        let machine = config(preset, "core.extension=multiply-add");
        for (is_chain, result, added) in [(true, 120, 10 * 7), (false, 12, added_without_a_chain)] {
            let [(exit_code, fast), (_, slow)] = [0, 1].map(|number| run(&machine, number, is_chain).unwrap());
            assert_eq!((exit_code, slow.cycles - fast.cycles), (result, added), "{preset}");
            let energy = machine.energy_estimate(&slow).unwrap();
            let item = energy.items.iter().find(|item| item.component == "custom instructions").unwrap();
            assert!((item.amount - 25e-12).abs() < 1e-18 && item.source.is_assumed);
        }
        let plain = config(preset, "");
        assert!((machine.area_mm2().unwrap() - plain.area_mm2().unwrap() - 16.0 * 1e-3).abs() < 1e-9);
        for (machine, number) in [(&plain, 0), (&machine, 2)] {
            assert!(run(machine, number, true).unwrap_err().to_string().contains("core.extension"));
        }
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, and `cargo build --release --examples`"]
fn the_example_instruction_is_called_from_c() {
    let scratch = super::compiled("examples/distance/nearest.c", "");
    let example = std::path::Path::new(env!("CARGO_BIN_EXE_tilesim")).with_file_name("examples").join("distance");
    let mut command = std::process::Command::new(example);
    let output = command.args(["exec", "--set", "core.extension=distance"]).arg(scratch.path("program")).output();
    assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), "point 356, at a squared distance of 0.06\n");
}
