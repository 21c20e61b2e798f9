//! Numbers as people read them.

/// With commas between the thousands.
pub fn count(value: impl TryInto<u64>) -> String {
    indicatif::HumanCount(value.try_into().unwrap_or(u64::MAX)).to_string()
}

/// To three significant digits, or to the unit if it has more.
pub fn rounded(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if size >= 999.5 && value > 0.0 => count(value.round() as u64),
        size => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
    }
}

pub fn duration(seconds: f64) -> String {
    with_prefix(seconds, "s")
}

pub fn energy(joules: f64) -> String {
    with_prefix(joules, "J")
}

fn with_prefix(value: f64, unit: &str) -> String {
    let fitting = [(1.0, ""), (1e3, "m"), (1e6, "µ")].into_iter().find(|(scale, _)| value * scale >= 1.0);
    let (scale, prefix) = fitting.unwrap_or((1e9, "n"));
    format!("{} {prefix}{unit}", rounded(value * scale))
}

/// In the largest unit that leaves at least 1.
pub fn bytes(bytes: usize) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(3);
    let (value, unit) = (bytes as f64 / f64::from(1 << (10 * power)), ["B", "KiB", "MiB", "GiB"][power as usize]);
    format!("{} {unit}", if value.fract() == 0.0 { count(value as u64) } else { rounded(value) })
}

/// A ratio, such as a speedup.
pub fn times(ratio: f64) -> String {
    format!("{}×", rounded(ratio))
}

/// A count with its noun, which takes an s unless there is one.
pub fn counted(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// A share from 0 to 1, or a dash where there is none.
pub fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits_and_a_fitting_unit() {
        assert_eq!(
            [0.0, 0.012_345, 1.0, 32.94, 280.4, 12_345.6].map(rounded),
            ["0", "0.0123", "1.00", "32.9", "280", "12,346"]
        );
        assert_eq!([2.0, 2.3e-3, 7.01e-5, 4e-7].map(duration), ["2.00 s", "2.30 ms", "70.1 µs", "400 ns"]);
    }
}
