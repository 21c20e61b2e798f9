//! Division by a count that is usually a power of two.

#[derive(Clone, Copy)]
pub struct Divisor(pub u64);

impl Divisor {
    /// The quotient and the remainder.
    #[inline(always)]
    pub fn divide(self, value: u64) -> (u64, u64) {
        if self.0 & (self.0 - 1) == 0 {
            (value >> self.0.trailing_zeros(), value & (self.0 - 1))
        } else {
            (value / self.0, value % self.0)
        }
    }
}
