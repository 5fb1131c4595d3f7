//! The multiplication loops, with one independent integer in each lane.
//!
//! As in the assembly, rows are added to a sliding window of columns, which stays in registers. Its
//! width N is the only size that is fixed at compile time: a reduction skips the zero limbs of p ± 1
//! by branches, which always go the same way. A column is a sum of 52-bit halves and is not carried.
//! A product and a reduction each add at most 2N of them.
//!
//! Nothing here uses a closure: it would not inherit the target features, and the intrinsics inside
//! it would become calls.

use std::hint::black_box;

use num_bigint::BigUint;

use super::digits;
use super::lanes::{LIMB, Lanes, RADIX};
use crate::montgomery::{low_zeros, room};
use crate::{Ring, limbs};

/// 2,048 bits and the spare ones.
pub(super) const MAX_LIMBS: usize = 40;
/// The vector registers that a row leaves for its window and its factors.
const REGISTERS: usize = 26;

/// Repeats the body for each `$j` below a constant. LLVM stops unrolling before 40 on its own,
/// and then keeps the window in memory. The lane type in scope is `V`.
macro_rules! unroll {
    ($j:ident < $end:expr => $body:expr) => {
        if const { V::IS_EMULATED } {
            for $j in 0..std::hint::black_box($end) {
                $body;
            }
        } else {
            unroll!(@ $j, $end, $body; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19
                20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39);
        }
    };
    (@ $j:ident, $end:expr, $body:expr; $($index:literal)*) => {$(
        if const { $index < $end } {
            let $j: usize = $index;
            $body;
        }
    )*};
}
pub(super) use unroll;

/// How to divide by R = 2^(52n) modulo p.
pub(super) struct Reducer {
    /// n.
    pub limbs: usize,
    /// With low zero limbs in p + 1 or p - 1, its other limbs. With none, p itself.
    pub multiplicand: Vec<u64>,
    /// -1/p mod 2^52.
    factor: u64,
    /// Whether the zero limbs are those of p - 1.
    plus_one: bool,
}

impl Reducer {
    pub fn new(p: &BigUint, ring: Ring, n: usize) -> Self {
        let zeros = low_zeros(p, ring, RADIX.into(), n);
        Self {
            limbs: n,
            multiplicand: digits(&zeros.multiplicand, n - zeros.count, 1),
            factor: limbs::inverse_word(digits(p, 1, 1)[0]).wrapping_neg() & LIMB,
            plus_one: zeros.plus_one,
        }
    }
}

/// n, and R/p. A product reduces to below 2p if it is at most R·p, and this n allows two factors of
/// bound 4 if their product is at most `growth` times that of their bounds.
pub(super) fn size(p: &BigUint, growth: u64) -> (usize, u64) {
    let spare_bits = (16 * growth).next_power_of_two().ilog2();
    let n = (p.bits() + u64::from(spare_bits)).div_ceil(RADIX.into()) as usize;
    (n, room(p, RADIX as usize * n).into())
}

/// The most products in a sum, so that no limb overflows. A product's limbs are its columns, of 4n
/// halves in Fp and 6n in Fp2. A factor may be two such sums, with a lift and a carry for each term.
pub(super) fn max_terms(ring: Ring, n: usize) -> u64 {
    1023 / ((2 + 2 * ring.degree() as u64) * n as u64 + 2)
}

/// Carries one integer in each lane, limb by limb. It leaves the high bits of a limb in place,
/// since a multiply-add ignores them.
#[derive(Clone, Copy)]
pub(super) struct Carrier<V>(V);

impl<V: Lanes> Carrier<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(V::splat(0))
    }

    #[inline(always)]
    pub fn next(&mut self, limb: V) -> V {
        // Left to itself the optimiser adds the carry to a limb's first term, and lengthens its chain.
        let sum = limb.opaque().add(self.0);
        self.0 = sum.carry();
        sum
    }
}

/// Multiplies one integer in each lane by a small factor, limb by limb. It carries the integer first,
/// so a limb of the result is below 2^53. The integer is not negative, and the result is below R.
pub(super) struct Scaler<V> {
    factor: V,
    carrier: Carrier<V>,
    high: V,
}

impl<V: Lanes> Scaler<V> {
    #[inline(always)]
    pub fn new(factor: V) -> Self {
        Self { factor, carrier: Carrier::new(), high: V::splat(0) }
    }

    #[inline(always)]
    pub fn next(&mut self, limb: V) -> V {
        let digit = self.carrier.next(limb);
        let high = V::splat(0).add_high(digit, self.factor);
        std::mem::replace(&mut self.high, high).add_low(digit, self.factor)
    }
}

/// Limbs that a loop will read for each row, when it needs so many registers in all. If they do not
/// fit, the optimiser must not load them before the loop, only to copy them to the stack.
#[inline(always)]
pub(super) fn each_row<T>(limbs: *const T, registers: usize) -> *const T {
    if registers > REGISTERS { black_box(limbs) } else { limbs }
}

/// Columns i to i + N, while row i is added. The others stay zero.
pub(super) struct Window<V, const N: usize>(pub [V; MAX_LIMBS + 8]);

impl<V: Lanes, const N: usize> Window<V, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([V::splat(0); MAX_LIMBS + 8])
    }

    #[inline(always)]
    fn add_product(&mut self, j: usize, digit: V, limb: V) {
        self.0[j] = self.0[j].add_low(digit, limb);
        self.0[j + 1] = self.0[j + 1].add_high(digit, limb);
    }

    /// Adds digit·y.
    ///
    /// # Safety
    /// `y` has N limbs.
    #[inline(always)]
    pub unsafe fn add_row(&mut self, digit: V, y: *const V) {
        // SAFETY: passed on from the caller.
        unroll!(j < N => self.add_product(j, digit, unsafe { V::load(y.add(j).cast()) }));
    }

    /// Adds row i of x^2, which is its digit times itself and twice the digits above it.
    ///
    /// # Safety
    /// `twice` has the N carried limbs of 2x and room for one more, and has served each row before.
    #[inline(always)]
    pub unsafe fn add_square_row(&mut self, i: usize, [digit, next]: [V; 2], twice: *mut V) {
        // SAFETY: passed on from the caller.
        unsafe {
            digit.store(twice.add(i).cast());
            next.add(next).store(twice.add(i + 1).cast());
            'row: {
                unroll!(k < N => {
                    let j = N - 1 - k;
                    self.add_product(j, digit, V::load(twice.add(j).cast()));
                    if j == i {
                        break 'row;
                    }
                });
            }
        }
    }

    /// Adds the multiple of p that clears the first column's limb, and carries that column
    /// (Montgomery 1985). If p = ∓1 mod 2^52, the quotient digit is ± the column, and q·(p ± 1)
    /// differs from q·p only in the bits that are dropped and in their carry.
    ///
    /// # Safety
    /// The reducer has N limbs.
    #[inline(always)]
    pub unsafe fn reduce_row(&mut self, reducer: &Reducer) {
        let (zero, zeros) = (V::splat(0), N - reducer.multiplicand.len());
        let limbs = reducer.multiplicand.as_ptr().wrapping_sub(zeros);
        // SAFETY: no limb below `zeros` is read.
        unsafe {
            if zeros == 0 {
                // Upwards, so that the column that the next digit waits for comes first.
                let digit = zero.add_low(self.0[0], V::splat(reducer.factor));
                unroll!(j < N => self.add_product(j, digit, V::splat(*limbs.add(j))));
            } else {
                let mut digit = self.0[0];
                if reducer.plus_one {
                    digit = zero.sub(digit).limb();
                    self.0[0] = self.0[0].add(digit);
                }
                'row: {
                    unroll!(k < N - 1 => {
                        let j = N - 1 - k;
                        self.add_product(j, digit, V::splat(*limbs.wrapping_add(j)));
                        if j == zeros {
                            break 'row;
                        }
                    });
                }
            }
        }
        self.0[1] = self.0[1].add(self.0[0].carry());
    }

    /// Moves on to the next row, and returns the column that left.
    #[inline(always)]
    pub fn slide(&mut self) -> V {
        let finished = self.0[0];
        unroll!(j < N => self.0[j] = self.0[j + 1]);
        self.0[N] = V::splat(0);
        finished
    }

    /// Adds x^2/R mod p.
    ///
    /// # Safety
    /// `x` has N limbs, which are signed and not carried. The rest is as for the rows.
    #[inline(always)]
    pub unsafe fn add_square(&mut self, x: *const V, twice: *mut V, reducer: &Reducer) {
        // SAFETY: passed on from the caller.
        unsafe {
            let mut carrier = Carrier::new();
            let mut next = carrier.next(V::load(x.cast()));
            for i in 0..N {
                // The last row reads no further digit.
                let digit = next;
                next = carrier.next(V::load(x.add((i + 1).min(N - 1)).cast()));
                self.add_square_row(i, [digit, next], twice);
                self.reduce_row(reducer);
                self.slide();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    struct V;

    impl V {
        const IS_EMULATED: bool = false;
    }

    #[test]
    fn an_unrolled_loop_takes_each_index_in_turn() {
        let mut seen = Vec::new();
        unroll!(j < super::MAX_LIMBS => seen.push(j));
        unroll!(j < 3 => seen.push(j));
        assert_eq!(seen, Vec::from_iter((0..super::MAX_LIMBS).chain(0..3)));
    }
}
