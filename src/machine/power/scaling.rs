//! How costs change with the clock and the process. Unit costs are stated at 1 GHz and 40 nm.

use std::ops::Mul;

/// MHz, and the millivolts that they need, for NVIDIA's 40 nm Tegra 3: `tegra3_dvfs.c` of its Linux kernel, `cpu_g` with
/// speedo 5 and process 3.
#[rustfmt::skip]
const VOLTAGE_CURVE: [(f64, f64); 13] = [
    (550.0, 800.0), (770.0, 850.0), (910.0, 900.0), (1150.0, 975.0), (1230.0, 1000.0), (1280.0, 1025.0),
    (1330.0, 1050.0), (1370.0, 1075.0), (1400.0, 1100.0), (1470.0, 1125.0), (1500.0, 1150.0), (1540.0, 1200.0),
    (1700.0, 1237.0),
];

/// The end of the voltage curve. A faster chip has no estimate of energy or area.
pub const FASTEST_ESTIMATED_MHZ: usize = VOLTAGE_CURVE[VOLTAGE_CURVE.len() - 1].0 as usize;

/// From Stillmaker and Baas (Integration 58, 2017), as UCLA's nodeScale lists them, with low-power devices from 45 nm
/// down: nanometres, area relative to 45 nm, and the factors of V², V and 1 in the energy. The supply V is assumed.
const PROCESSES: [(f64, f64, [f64; 3], f64); 10] = [
    (7.0, 0.059, [0.09365, -0.03409, 0.02043], 0.7),
    (10.0, 0.1, [0.1261, -0.0518, 0.02769], 0.75),
    (14.0, 0.17, [0.1556, -0.06472, 0.03066], 0.8),
    (16.0, 0.19, [0.2139, -0.1187, 0.05639], 0.85),
    (20.0, 0.21, [0.2632, -0.14, 0.06841], 0.9),
    (32.0, 0.46, [0.9559, -0.7823, 0.471], 1.0),
    (45.0, 1.0, [1.103, -0.362, 0.2767], 1.1),
    (65.0, 1.5, [3.755, -4.398, 1.975], 1.1),
    (90.0, 2.8, [4.762, -4.781, 2.092], 1.1),
    (130.0, 6.4, [7.171, -6.709, 2.904], 1.2),
];

/// What to multiply unit costs by.
#[derive(Clone, Copy)]
pub struct Scaling {
    pub energy: f64,
    pub leakage: f64,
    pub area: f64,
}

impl Scaling {
    pub const NONE: Self = Self { energy: 1.0, leakage: 1.0, area: 1.0 };

    /// Switching energy goes with the square of the voltage. We assume that the leaking current stays the same.
    pub fn of_clock(mhz: usize) -> Option<Self> {
        let voltage = interpolate(&VOLTAGE_CURVE, mhz as f64)? / interpolate(&VOLTAGE_CURVE, 1000.0)?;
        Some(Self { energy: voltage * voltage, leakage: voltage, area: 1.0 })
    }

    /// Between two processes, it follows a straight line on logarithmic axes. We assume that leakage goes as energy does.
    pub fn of_process(nm: usize) -> Option<Self> {
        let relative = |figures: [(f64, f64); PROCESSES.len()]| {
            let logarithms = figures.map(|(nm, figure)| (libm::log(nm), libm::log(figure)));
            let at = |nm: f64| interpolate(&logarithms, libm::log(nm));
            Some(libm::exp(at(nm as f64)? - at(40.0)?))
        };
        let energy = relative(PROCESSES.map(|(nm, _, [a, b, c], volts)| (nm, (a * volts + b) * volts + c)))?;
        Some(Self { energy, leakage: energy, area: relative(PROCESSES.map(|(nm, area, ..)| (nm, area)))? })
    }
}

impl Mul for Scaling {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { energy: self.energy * other.energy, leakage: self.leakage * other.leakage, area: self.area * other.area }
    }
}

/// Straight lines between rising `points`. Before the first the curve is flat, and after the last there is none.
fn interpolate(points: &[(f64, f64)], x: f64) -> Option<f64> {
    let above = points.iter().position(|point| point.0 >= x)?;
    let ((x0, y0), (x1, y1)) = (points[above.saturating_sub(1)], points[above]);
    Some(if above == 0 { y1 } else { y0 + (y1 - y0) * (x - x0) / (x1 - x0) })
}
