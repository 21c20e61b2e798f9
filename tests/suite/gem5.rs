//! Holds the simulator against gem5. Run with `--nocapture` for the error of each row.

use rayon::prelude::*;
use tilesim::kernels::Registry;
use tilesim::study::validation::{Check, Errors, Reference, check_kernels, check_sampler, generator};

use crate::support::{Scratch, Touch, play};

/// Holds the errors to the row of the table in the docs that starts with `rows`.
pub fn assert_as_documented(rows: &str, checks: &[Check]) {
    for Check { job, gem5_cycles, cycle_error, hit_rate_error, .. } in checks {
        println!("{job:42} {gem5_cycles:>8} cycles in gem5 {cycle_error:+6.2}%, L1 hit rate {hit_rate_error:+.3}");
    }
    let errors = Errors::of(checks);
    println!("{errors:.2?}");
    let row = include_str!("../../docs/validation.md").lines().find(|line| line.starts_with(&format!("| {rows}")));
    let figure = |cell: &str| cell.trim().trim_end_matches("%").trim_end_matches(" points").parse::<f64>().ok();
    let stated: Vec<f64> = row.unwrap().split('|').filter_map(figure).collect();
    assert_eq!(stated.len(), 4);
    for (ours, stated) in [errors.median, errors.mean, errors.worst, errors.worst_hit_rate].into_iter().zip(stated) {
        assert!((ours - stated).abs() <= 0.1 * stated + 0.02, "{errors:.2?}, but docs/validation.md says {stated}");
    }
}

#[test]
fn kernels_on_simple_cores_match_gem5() {
    let checks = check_kernels("simple", &()).unwrap();
    assert_eq!(checks.len(), 30);
    assert_as_documented("30 kernel jobs on TimingSimpleCPU", &checks);
}

#[test]
fn kernels_on_pipelined_cores_match_gem5() {
    let checks = check_kernels("minor", &()).unwrap();
    assert_eq!(checks.len(), 30);
    assert_as_documented("The same on MinorCPU", &checks);
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn the_c_kernel_matches_gem5_when_it_is_built_afresh() {
    let (scratch, registry) = (Scratch::new(), Registry::default());
    scratch.write("kernel.c", include_str!("../reference/kernel.c"));
    scratch.output("cc --kernel kernel.c -o kernel.elf -Wall -Werror");
    let sampler = |m, k| registry.sampler(&format!("{}:m={m},k={k}", scratch.path("kernel.elf").display()));
    let errors = Errors::of(&check_sampler("simple", sampler, &()).unwrap());
    assert!(errors.mean <= 2.0 && errors.worst <= 5.0, "{errors:.2?}");
}

#[test]
fn the_built_in_kernels_are_about_as_fast_as_the_c_kernel() {
    let spec = |m, k| if k == 0 { format!("afps:m={m}") } else { format!("npdu-afps:m={m},k={k}") };
    let checks = check_sampler("simple", |m, k| Registry::default().sampler(&spec(m, k)), &()).unwrap();
    let excess = checks.iter().map(|check| check.cycle_error.max(0.0)).sum::<f64>() / checks.len() as f64;
    assert!(excess <= 10.0, "{checks:#.2?}");
}

fn check_pattern(row: &Reference) -> Check {
    let [accesses, span, gap, store_every] = ["accesses", "span", "gap", "store_every"].map(|key| row.number(key));
    let (pattern, gpes) = (row.text("pattern"), row.number("tiles") * row.number("gpes"));
    let script = |gpe: usize| {
        let mut draw = generator(gpe as u32 + 1);
        let touch = move |j: usize| {
            let offset = match pattern {
                "stream" => gpe * span + 4 * j % span,
                "stride" => gpe * span + 64 * j % span,
                "shared" => 4 * j % span,
                _ => 4 * ((draw() as usize * (span / 4)) >> 24),
            };
            Touch { offset, stores: store_every > 0 && j % store_every == store_every - 1, gap }
        };
        (0..accesses).map(touch).collect()
    };
    let phase = play(&row.machine("simple").unwrap(), &(0..gpes).map(script).collect::<Vec<_>>());
    if phase.counts.memory.bursts > 0 {
        let ours = 100.0 * phase.counts.memory.row_hit_rate().unwrap();
        let theirs = 100.0 * row.number("dram_row_hits") as f64 / row.number("dram_bursts") as f64;
        assert!((ours - theirs).abs() < 6.0, "{pattern} over {span}: {ours:.1}% row hits, but {theirs:.1}% in gem5");
    }
    row.check(format!("{pattern} over {span} bytes on {gpes}"), &phase.counts)
}

#[test]
fn access_patterns_on_up_to_four_tiles_match_gem5() {
    let rows = Reference::all(include_str!("../reference/traces.csv"));
    assert_as_documented("23 generated access patterns", &rows.par_iter().map(check_pattern).collect::<Vec<_>>());
}

/// Holds the rows of `memory.csv` with this prefetcher and this DRAM to the docs and to 6% and 20%.
fn check_memory_rows(name: &str, prefetcher: &str, dram: &str) {
    let mut rows = Reference::all(include_str!("../reference/memory.csv"));
    rows.retain(|row| (row.text("prefetcher"), row.text("dram")) == (prefetcher, dram));
    let checks: Vec<Check> = rows.par_iter().map(check_pattern).collect();
    assert_as_documented(&format!("{} patterns {name}", checks.len()), &checks);
    assert!(Errors::of(&checks).mean <= 6.0 && Errors::of(&checks).worst <= 20.0);
}

#[test]
fn patterns_on_private_or_single_banks_match_gem5() {
    check_memory_rows("on private L1s or one bank", "", "");
}

#[test]
fn patterns_with_a_prefetcher_match_gem5() {
    check_memory_rows("with a next-line prefetcher", "next-line", "");
}

#[test]
fn patterns_on_ddr4_match_gem5() {
    check_memory_rows("on `ddr4-2400`", "", "DDR4_2400_8x8");
}

#[test]
fn patterns_on_hbm_match_gem5() {
    check_memory_rows("on `hbm`", "", "HBM_1000_4H_1x64");
}
