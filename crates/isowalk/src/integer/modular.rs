//! Residues and quadratic characters.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

/// The residue in [0, m).
pub fn residue(value: &BigInt, m: &BigUint) -> BigUint {
    value.mod_floor(&m.clone().into()).into_parts().1
}

/// The residue in [-m/2, m/2).
pub fn centred(value: &BigInt, m: &BigUint) -> BigInt {
    let half = BigInt::from(m >> 1);
    BigInt::from(residue(&(value + &half), m)) - half
}

/// The Jacobi symbol (n/m) for an odd m, by quadratic reciprocity.
pub fn jacobi(n: &BigInt, m: &BigUint) -> i32 {
    // For a negative n, reducing it first would make a small one large.
    let mut flipped = n.sign() == num_bigint::Sign::Minus && m.bit(1);
    let (mut n, mut m) = (n.magnitude() % m, m.clone());
    while let Some(twos) = n.trailing_zeros() {
        n >>= twos;
        flipped ^= (twos % 2 == 1 && m.bit(1) != m.bit(2)) != (n.bit(1) && m.bit(1));
        (n, m) = (m % &n, n);
    }
    i32::from(m.bits() == 1) * if flipped { -1 } else { 1 }
}

/// The least positive integer that is no square mod an odd prime. It is below 2·ln(p)^2 if the
/// generalised Riemann hypothesis holds (Bach 1990).
pub fn least_non_square(p: &BigUint) -> u32 {
    (2..).find(|&n| jacobi(&BigInt::from(n), p) < 0).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_symbol_agrees_with_a_list_of_squares() {
        for p in [3i32, 5, 7, 11, 13, 17, 23, 73, 431] {
            for n in -2 * p..2 * p {
                let square = (1..p).any(|x| (x * x - n) % p == 0);
                let expected = if n % p == 0 { 0 } else { 2 * i32::from(square) - 1 };
                assert_eq!(jacobi(&n.into(), &p.unsigned_abs().into()), expected, "({n}/{p})");
            }
        }
        assert_eq!(least_non_square(&73u8.into()), 5);
    }
}
