//! Montgomery arithmetic in 52-bit limbs, for the `ifma` back end.
//!
//! With n limbs and R = 2^(52n), a coordinate x is held as a signed integer congruent to x·R.
//! Limbs are signed, and only a factor is ever carried. An Fp2 element
//! alternates the limbs of its coordinates. Elements are padded to lines of eight words.

// Without a lane type, nothing here is compiled into a kernel.
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, unused_macros))]

#[macro_use]
mod dispatch;

#[cfg(target_arch = "x86_64")]
mod avx512;
mod batch;
mod lanes;
#[cfg(feature = "emulated-ifma")]
mod plain;
mod products;
mod rows;
mod table;

use num_bigint::BigUint;

use crate::engine::Pointers;
use crate::limbs::{self, change_radix};
use crate::{Backend, Costs, Engine, Ring, Shape, Slot};
pub(crate) use batch::{Batch, LANES};
use lanes::{LIMB, RADIX};
use products::{Modulus, Sources};
use rows::{MAX_LIMBS, Reducer, max_terms, size};
use table::{Product, Table};

/// No formula needs larger bounds.
const MAX_BOUND: u64 = 32;
const PRODUCT_BOUND: u32 = 2;

pub(crate) struct Vector {
    kernels: Table,
    modulus: Modulus,
    ring: Ring,
    shape: Shape,
    /// p in 64-bit limbs, with one to spare.
    p: Vec<u64>,
    /// The elements that hold the integers 1, R and R^2 mod p.
    powers_of_r: [Vec<u64>; 3],
}

/// With bound k, a lifted operand is at most 2k·p, or 4k·p if it is a sum of coordinates. So a product
/// is at most this many times k^2·p^2.
fn growth(ring: Ring) -> u64 {
    match ring {
        Ring::Fp => 4,
        Ring::Complex => 16,
        Ring::Golden => 25,
        Ring::Reciprocal(_) => 16 + 9 * ring.trace(),
    }
}

impl Vector {
    /// See `has_kernels`. A batch needs fewer spare bits.
    pub fn fits(p: &BigUint, ring: Ring) -> bool {
        size(p, growth(ring)).0 <= MAX_LIMBS
    }

    /// `p` is odd, and fits. `None` if the CPU does not run `backend`.
    pub fn new(p: &BigUint, ring: Ring, backend: Backend) -> Option<Self> {
        // Long sums are common in Fp, so it has the spare bits of x^2 + 1.
        let (n, room) = size(p, growth(ring).max(growth(Ring::Complex)));
        let r = BigUint::from(1u8) << (RADIX as usize * n);
        let max_bound = (room / growth(ring)).isqrt().min(MAX_BOUND);
        let max_bound = max_bound.min(u64::from(PRODUCT_BOUND) * max_terms(ring, n));

        let reducer = Reducer::new(p, ring, n);
        let zeros = n - reducer.multiplicand.len();
        let words = (ring.degree() * n).next_multiple_of(8);
        let width = 8 / ring.degree();
        let golden = ring == Ring::Golden;
        let element = |value: BigUint| {
            let mut element = digits(&(value % p), words, ring.degree());
            if golden {
                // One is (1, 1) in the normal basis.
                element.chunks_mut(2).for_each(|limbs| limbs[1] = limbs[0]);
            }
            element
        };
        Some(Self {
            kernels: Table::new(backend, ring, n)?,
            modulus: Modulus {
                reducer,
                words,
                golden,
                trace: ring.trace(),
                lift: digits(&(p * max_bound), n + 1, 1),
                double_lift: digits(&(p * (2 * max_bound)), n + 1, 1),
            },
            ring,
            shape: Shape {
                words,
                // A kernel writes all of its lanes, and `import` stages its input after them.
                scratch: width * words,
                instances: 1,
                width,
                max_sum: max_bound as u32,
                max_product: u32::MAX,
                max_factor: u32::MAX,
                reduced: PRODUCT_BOUND,
                costs: costs(n as u64, zeros as u64, ring),
            },
            p: limbs::from_biguint(p, p.bits().div_ceil(64) as usize + 1),
            powers_of_r: [element(1u8.into()), element(r.clone()), element(&r * &r)],
        })
    }

    /// Runs one group of `count` products or squares.
    ///
    /// # Safety
    /// Each source is an element, and `out` has room for `width` of them.
    #[inline(always)]
    unsafe fn group(
        &self,
        kernels: &[Product; 2],
        out: *mut u64,
        count: usize,
        [a, b]: [&Sources; 2],
    ) {
        // SAFETY: passed on from the caller. The kernels were chosen for this modulus.
        unsafe { kernels[usize::from(2 * count > self.shape.width)](out, a, b, &self.modulus) }
    }

    /// out = a·R^(power - 1).
    ///
    /// # Safety
    /// `a` is an element, and `out` has room for `width` of them.
    unsafe fn scale(&self, out: *mut u64, a: *const u64, power: usize) -> u32 {
        // SAFETY: passed on from the caller.
        unsafe {
            self.group(&self.kernels.mul, out, 1, [&[a; 8], &[self.powers_of_r[power].as_ptr(); 8]])
        };
        PRODUCT_BOUND
    }

    /// The 64-bit limbs of one coordinate.
    fn limbs(&self) -> usize {
        self.p.len() - 1
    }
}

/// One operand of each item in a group of up to eight.
#[inline(always)]
fn sources<T: Copy>(at: &Pointers, group: &[T], operand: impl Fn(T) -> Slot) -> Sources {
    let mut sources = [at.operand(operand(group[0])); 8];
    for i in 1..group.len().min(8) {
        sources[i] = at.operand(operand(group[i]));
    }
    sources
}

/// Defines a linear operation of the engine by the kernel of the same name.
macro_rules! linear {
    ($name:ident, $results:literal) => {
        fn $name(&self, memory: &mut [u64], out: usize, a: Slot, b: Slot) -> u32 {
            debug_assert!(a.bound() + b.bound() <= self.shape.max_sum);
            let at = Pointers::new(memory, out, $results, &self.shape);
            // SAFETY: `at` checked the operands and the results.
            unsafe { (self.kernels.$name)(at.out, at.operand(a), at.operand(b), self.shape.words) };
            a.bound() + b.bound()
        }
    };
}

impl Engine for Vector {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    linear!(add, 1);
    linear!(sub, 1);
    linear!(hadamard, 2);

    fn mul_many(&self, memory: &mut [u64], out: usize, factors: &[[Slot; 2]]) -> u32 {
        let at = Pointers::new(memory, out, factors.len(), &self.shape);
        let mut out = at.out;
        for group in factors.chunks(self.shape.width) {
            let (a, b) = (sources(&at, group, |[a, _]| a), sources(&at, group, |[_, b]| b));
            // SAFETY: `at` checked the operands, and the results with a group's scratch.
            unsafe { self.group(&self.kernels.mul, out, group.len(), [&a, &b]) };
            out = out.wrapping_add(group.len() * self.shape.words);
        }
        PRODUCT_BOUND
    }

    fn sqr_many(&self, memory: &mut [u64], out: usize, values: &[Slot]) -> u32 {
        let at = Pointers::new(memory, out, values.len(), &self.shape);
        let mut out = at.out;
        for group in values.chunks(self.shape.width) {
            let a = sources(&at, group, |a| a);
            // SAFETY: `at` checked the operands, and the results with a group's scratch.
            unsafe { self.group(&self.kernels.sqr, out, group.len(), [&a; 2]) };
            out = out.wrapping_add(group.len() * self.shape.words);
        }
        PRODUCT_BOUND
    }

    fn reduce(&self, memory: &mut [u64], out: usize, a: Slot) -> u32 {
        let at = Pointers::new(memory, out, 1, &self.shape);
        // SAFETY: `at` checked the operand, and the result with a group's scratch.
        unsafe { self.scale(at.out, at.operand(a), 1) }
    }

    fn import(&self, memory: &mut [u64], out: usize, limbs: &[u64]) -> u32 {
        let stride = self.ring.degree();
        let staged = &mut memory[out + self.shape.scratch..][..self.shape.words];
        for (i, coordinate) in limbs.chunks(self.limbs()).enumerate() {
            change_radix(
                coordinate.iter().copied(),
                64,
                staged[i..].iter_mut().step_by(stride),
                RADIX,
            );
        }
        let at = Pointers::new(memory, out, 1, &self.shape);
        // SAFETY: `at` checked a group's scratch and the one element after it.
        unsafe { self.scale(at.out, at.out.add(self.shape.scratch), 2) }
    }

    fn export(&self, memory: &mut [u64], free: usize, a: Slot, limbs: &mut [u64]) {
        let at = Pointers::new(memory, free, 1, &self.shape);
        // SAFETY: `at` checked the operand, and the result with a group's scratch.
        unsafe { self.scale(at.out, at.operand(a), 0) };
        let (element, spare) = memory[free..].split_at_mut(self.shape.words);
        for (i, coordinate) in limbs.chunks_mut(self.limbs()).enumerate() {
            canonical(element[i..].iter().step_by(self.ring.degree()), &self.p, spare, coordinate);
        }
    }
}

/// The limbs of a value, in every `stride`-th of `count` words.
fn digits(value: &BigUint, count: usize, stride: usize) -> Vec<u64> {
    let mut out = vec![0; count];
    change_radix(value.iter_u64_digits(), 64, out.iter_mut().step_by(stride), RADIX);
    out
}

/// From the columns of a product, its residue in 64-bit limbs. `p` has one limb more than that, and
/// `spare` is as long.
fn canonical<'a>(
    columns: impl Iterator<Item = &'a u64>,
    p: &[u64],
    spare: &mut [u64],
    residue: &mut [u64],
) {
    let (integer, mut sum) = (&mut spare[..p.len()], 0);
    let carried = columns.map(|column| {
        sum = (sum >> RADIX) + column;
        sum & LIMB
    });
    change_radix(carried, RADIX, &mut *integer, 64);
    limbs::sub_mod(integer, p, p);
    residue.copy_from_slice(&integer[..p.len() - 1]);
}

/// In 256-bit instructions: two multiply-adds for a limb product, and about eight others for each
/// limb that a group of four lanes moves and carries.
fn costs(n: u64, zeros: u64, ring: Ring) -> Costs {
    let (product, rest) = (2 * n * n, 2 * n * (n - zeros) + 8 * n);
    let (sqr, add) = (product + rest, n);
    match ring {
        Ring::Fp => {
            let (mul, sqr) = (sqr, n * (n + 1) + rest);
            Costs { mul_pair: mul, sqr_pair: sqr, mul_quad: mul, sqr_quad: sqr, add }
        }
        _ => {
            let mul = 2 * product + rest + 4 * n;
            let (mul_quad, sqr_quad) = (2 * mul - 8 * n, 2 * sqr - 4 * n);
            match ring {
                Ring::Golden => {
                    Costs { mul_pair: mul, sqr_pair: mul, mul_quad, sqr_quad: mul_quad, add }
                }
                _ => Costs { mul_pair: mul, sqr_pair: sqr, mul_quad, sqr_quad, add },
            }
        }
    }
}
