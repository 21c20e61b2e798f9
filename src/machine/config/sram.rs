//! What a bank of a given shape costs, from a table that CACTI 7 made for 40 nm, 64-byte lines and one port.

use std::sync::LazyLock;

/// Access time in ns, read and write energy in pJ, leakage in mW and area in mm².
pub type Figures = [f64; 5];

/// Bytes, ways (0 for a scratchpad) and bits in an access, in rising order of ways and then bytes.
type Row = (usize, usize, usize, Figures);

static TABLE: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let text = include_bytes!("../../../hw_configs/sram_40nm.csv");
    csv::Reader::from_reader(&text[..]).deserialize().collect::<Result<_, _>>().expect("the table is well formed")
});

/// The figures of a bank, and whether the table has its very shape.
pub fn look_up(bytes: usize, ways: usize, bits: usize) -> (Figures, bool) {
    let rows: Vec<&Row> = TABLE.iter().filter(|row| row.2 == bits && (row.1 == 0) == (ways == 0)).collect();
    if let Some(row) = rows.iter().find(|row| (row.0, row.1) == (bytes, ways)) {
        return (row.3, true);
    }
    let at_size = |series: &[&Row]| {
        let by_size: Vec<_> = series.iter().map(|row| (row.0, row.3)).collect();
        (series[0].1, interpolate(&by_size, bytes))
    };
    let by_ways: Vec<_> = rows.chunk_by(|a, b| a.1 == b.1).map(at_size).collect();
    (interpolate(&by_ways, ways), false)
}

/// Straight lines on logarithmic axes. Beyond the ends the last line goes on, but never so that more costs less.
fn interpolate(known: &[(usize, Figures)], at: usize) -> Figures {
    if let Some(&(_, figures)) = known.iter().find(|&&(x, _)| x == at) {
        return figures;
    }
    let above = known.partition_point(|&(x, _)| x < at);
    let pair = above.clamp(1, known.len() - 1);
    let ((x0, low), (x1, high)) = (known[pair - 1], known[pair]);
    let (x, from) = if at > x1 { (x1, high) } else { (x0, low) };
    std::array::from_fn(|i| {
        let slope = libm::log(high[i] / low[i]) / libm::log(x1 as f64 / x0 as f64);
        from[i] * libm::pow(at as f64 / x as f64, if pair == above { slope } else { slope.max(0.0) })
    })
}
