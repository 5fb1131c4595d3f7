//! The derived start curve. Parameter files rely on this rule: never change it.
//!
//! For p = 3 mod 4 it is A = 6. Otherwise D is the first discriminant of class number one or two,
//! by size, that is inert, so that its curves are supersingular (Deuring 1941). Of all A whose
//! j-invariant has that discriminant, the one with the least (c1, c0) is taken.

use num_bigint::{BigInt, BigUint};

use crate::field::{Fe, Pair, Workspace};
use crate::integer::{jacobi, residue};

/// Each D with its Hilbert class polynomial, less the leading 1, from PARI's `polclass`. Left out
/// are those that for p = 1 mod 4 are inert only if an earlier one is.
const CLASS_POLYNOMIALS: [(i32, &[i128]); 19] = [
    (-3, &[0]),
    (-7, &[3375]),
    (-8, &[-8000]),
    (-11, &[32768]),
    (-15, &[191025, -121287375]),
    (-19, &[884736]),
    (-43, &[884736000]),
    (-51, &[5541101568, 6262062317568]),
    (-52, &[-6896880000, -567663552000000]),
    (-67, &[147197952000]),
    (-115, &[427864611225600, 130231327260672000]),
    (-123, &[1354146840576000, 148809594175488000000]),
    (-148, &[-39660183801072000, -7898242515936467904000000]),
    (-163, &[262537412640768000]),
    (-232, &[-604729957849891344000, 14871070713157137145512000000000]),
    (-235, &[823177419449425920000, 11946621170462723407872000]),
    (-267, &[19683091854079488000000, 531429662672621376897024000000]),
    (-403, &[2452811389229331391979520000, -108844203402491055833088000000]),
    (-427, &[15611455512523783919812608000, 155041756222618916546936832000000]),
];

/// Each try finds a root of the cubic with probability 3/4.
const MAX_TRIES: u32 = 200;

/// The A of a supersingular curve over this Fp2. `None` if no discriminant is inert.
pub fn start_curve_vartime(w: &Workspace) -> Option<Fe> {
    let p = w.field().characteristic();
    if p.bit(1) {
        return Some(w.small(6));
    }
    let (_, polynomial) = CLASS_POLYNOMIALS.iter().find(|(d, _)| jacobi(&(*d).into(), p) < 0)?;
    let integer = |n: i128| w.constant(&[residue(&BigInt::from(n), p)]);
    let invariants = match **polynomial {
        [b, c] => quadratic_roots(w, integer(b), integer(c)).to_vec(),
        _ => vec![integer(-polynomial[0])],
    };
    let mut all = Vec::new();
    for j in invariants {
        for square in squares_of_coefficients_vartime(w, j)? {
            let (a, _) = w.sqrt(square);
            all.extend([a, w.neg(a)]);
        }
    }
    all.into_iter().min_by_key(|&a| Vec::from_iter(w.coordinates_vartime(a).into_iter().rev()))
}

/// Of x^2 + b·x + c.
fn quadratic_roots(w: &Workspace, b: Fe, c: Fe) -> [Fe; 2] {
    let (root, _) = w.sqrt(w.sub(w.sqr(b), w.twice(w.twice(c))));
    let (Pair { x, z }, half) = (w.hadamard(Pair::new(w.neg(b), root)), w.invert(w.small(2)));
    w.mul([x, z], [half; 2])
}

/// The three u = A^2 with 256(u - 3)^3 = j(u - 4), for a supersingular j. With u = t + 3 and
/// k = j/256 that is t^3 = k·t - k, whose roots are distinct unless j is 0 or 1728.
fn squares_of_coefficients_vartime(w: &Workspace, j: Fe) -> Option<[Fe; 3]> {
    let k = w.affine(Pair::new(j, w.small(256)));
    let t = if w.is_zero_vartime(k) { k } else { cubic_root_vartime(w, k)? };
    let [second, third] = quadratic_roots(w, t, w.sub(w.sqr(t), k));
    Some(w.add([t, second, third], [w.small(3); 3]))
}

/// After Cantor and Zassenhaus (1981): r = (t + s)^((p^2 - 1)/2) is ±1 at each root. If two roots
/// share a sign, they sum to -r1/r2, and as all three sum to zero the other one is r1/r2.
fn cubic_root_vartime(w: &Workspace, k: Fe) -> Option<Fe> {
    let p = w.field().characteristic();
    let exponent = (p * p) >> 1u8;
    // Folds t^3 = k·t - k down.
    let fold = |[c0, c1, c2, c3]: [Fe; 4]| {
        let folded = w.mul(k, c3);
        [w.sub(c0, folded), w.add(c1, folded), c2]
    };
    let square = |[r0, r1, r2]: [Fe; 3]| {
        let [c0, middle, c4] = w.sqr([r0, r1, r2]);
        let [c1, outer, c3] = w.twice(w.mul([r0, r0, r1], [r1, r2, r2]));
        let [c1, c2, c3] = fold([c1, w.add(middle, outer), c3, c4]);
        fold([c0, c1, c2, c3])
    };
    (0..MAX_TRIES).map(BigUint::from).find_map(|n| {
        let shift = w.constant(&[n.clone(), n / p + 1u8]);
        let mut power = w.var([w.small(1), w.small(0), w.small(0)]);
        for i in (0..exponent.bits()).rev() {
            w.update(&mut power, |power| match square(power) {
                r if exponent.bit(i) => {
                    let [c0, c1, c2] = w.mul(r, [shift; 3]);
                    fold([c0, w.add(c1, r[0]), w.add(c2, r[1]), r[2]])
                }
                r => r,
            });
        }
        let [_, r1, r2] = power.get();
        let t = w.affine(Pair::new(r1, r2));
        w.is_zero_vartime(w.add(w.mul(t, w.sub(w.sqr(t), k)), k)).then_some(t)
    })
}
