//! Montgomery curves y^2 = x^3 + A·x^2 + x, with points as (X : Z) and no y.

mod basis;
mod exponent;
mod ladder;
#[cfg(test)]
pub mod model;
mod montgomery;
mod start;
#[cfg(test)]
mod tests;
mod torsion;

pub use basis::derive_basis_vartime;
pub use exponent::Exponent;
pub use ladder::{FixedBase, three_point_ladder};
pub use montgomery::{Curve, coefficient_from_basis, multiplication_cost};
pub use start::start_curve_vartime;
pub use torsion::{BasisFault, check_basis_vartime, is_supersingular_vartime};
