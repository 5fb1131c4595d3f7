//! Curves and points as owned values, for research code.

mod huff;
#[cfg(test)]
mod tests;
mod value;

pub use huff::HuffCurve;
