//! The programs in `examples/programs`, against sums that are worked out here.

use serde_json::Value;

use super::{compiled, record};

fn printed(record: &Value) -> f64 {
    record["stdout"].as_str().unwrap().split_whitespace().last().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn both_gemms_give_the_product_and_tiles_save_misses() {
    let [plain, tiled] = ["gemm", "gemm-tiled"].map(|name| compiled(&format!("examples/programs/{name}.c"), ""));
    let run = |size: usize, threads: usize| {
        let cells = (0..size * size).map(|cell| (cell / size, cell % size));
        let element = |i: usize, j: usize| (0..size).map(|k| (i * size + k) % 7 * ((k * size + j) % 5)).sum::<usize>();
        let checksum: usize = cells.map(|(i, j)| element(i, j) * (1 + (i * size + j) % 3)).sum();
        [&plain, &tiled].map(|scratch| {
            let record = record(scratch, &format!("--hw gem5-simple --set l1.bank_size=1KiB program {size} {threads}"));
            assert_eq!(printed(&record), checksum as f64);
            record["l1"]["misses"].as_u64().unwrap()
        })
    };
    run(37, 16);
    let [plain, tiled] = run(96, 1);
    assert!(plain > 3 * tiled, "{plain} and {tiled}");
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn spmv_gives_the_product() {
    let (scratch, rows) = (compiled("examples/programs/spmv.c", ""), 1000);
    for band in [16, 1000] {
        let column = |row: usize, k: usize| (row + k * 2_654_435_761 % 1_000_003 % band) % rows;
        let checksum: usize = (0..8 * rows).map(|k| (1 + k % 3) * (column(k / 8, k) % 10)).sum();
        assert_eq!(printed(&record(&scratch, &format!("program {rows} {band} 7"))), checksum as f64);
    }
}

/// Heat from one cell spreads like a random walk, which is back after 2n steps with the chance (C(2n, n) / 4ⁿ)².
#[test]
#[ignore = "needs GCC for RISC-V"]
fn the_stencil_spreads_heat_on_any_number_of_threads() {
    let scratch = compiled("examples/programs/stencil.c", "-fopenmp");
    for (options, threads) in [("--gpes 1", 1), ("", 16), ("--set tiles=1 --set gpes_per_tile=256", 256)] {
        let record = record(&scratch, &format!("{options} program 32 4"));
        assert_eq!((printed(&record), record["threads"].as_u64()), ((6.0_f64 / 16.0).powi(2), Some(threads)));
    }
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn the_lcps_count_the_primes() {
    let scratch = compiled("examples/programs/primes.c", "");
    for options in ["", "--gpes 1", "--gpes 21 --hw private --set queue.depth=1"] {
        assert_eq!(printed(&record(&scratch, &format!("{options} program 10000"))), 1229.0);
    }
    assert_eq!(printed(&record(&scratch, "program 11")), 4.0);
}
