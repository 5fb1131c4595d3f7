//! The kernels compiled for each lane type, with the target features that it needs.

use super::products::{Modulus, Sources};
use crate::{Backend, Ring};

type Linear = unsafe fn(*mut u64, *const u64, *const u64, usize);
pub(super) type Product = unsafe fn(*mut u64, &Sources, &Sources, &Modulus);

/// The functions of `products` for one ring and limb count, with their safety contracts.
pub(super) struct Table {
    pub add: Linear,
    pub sub: Linear,
    pub hadamard: Linear,
    /// For a group that fills half of the lanes, and for one that fills all.
    pub mul: [Product; 2],
    /// Likewise, with the same sources twice.
    pub sqr: [Product; 2],
}

impl Table {
    /// `None` unless the CPU runs `backend`, and it is a vector one.
    pub fn new(backend: Backend, ring: Ring, limbs: usize) -> Option<Self> {
        for_backend!(backend, table).map(|table| table((ring, limbs)))
    }
}

macro_rules! compile {
    ($name:ident, $wide:ty $(, $features:literal)?) => {
        mod $name {
            use super::{Modulus, Product, Ring, Sources, Table};
            use crate::vector::lanes::{Lanes, Wide};
            use crate::vector::products;

            type Half = <$wide as Wide>::Half;

            pub(super) fn table((ring, n): (Ring, usize)) -> Table {
                let mul: [Product; 2] = match ring {
                    Ring::Fp => [by_width!(n, fp, [Half, false]), by_width!(n, fp, [$wide, false])],
                    _ => [by_width!(n, mul_fp2_split, [$wide]), by_width!(n, mul_fp2, [$wide])],
                };
                let sqr = match ring {
                    Ring::Fp => [by_width!(n, fp, [Half, true]), by_width!(n, fp, [$wide, true])],
                    Ring::Golden => mul,
                    _ => [by_width!(n, sqr_fp2, [Half]), by_width!(n, sqr_fp2, [$wide])],
                };
                Table {
                    add: linear::<$wide, true, false>,
                    sub: linear::<$wide, false, true>,
                    hadamard: linear::<$wide, true, true>,
                    mul,
                    sqr,
                }
            }

            entry!([$($features)?] linear [V: Wide, const SUM: bool, const DIFFERENCE: bool]
                (out: *mut u64, a: *const u64, b: *const u64, words: usize)
                = products::linear::<V, SUM, DIFFERENCE>);
            entry!([$($features)?] fp [V: Lanes, const N: usize, const SQUARE: bool]
                (out: *mut u64, a: &Sources, b: &Sources, m: &Modulus)
                = products::mul_fp::<V, N, SQUARE>);
            entry!([$($features)?] mul_fp2 [V: Lanes, const N: usize]
                (out: *mut u64, a: &Sources, b: &Sources, m: &Modulus)
                = products::mul_fp2::<V, N>);
            entry!([$($features)?] mul_fp2_split [V: Wide, const N: usize]
                (out: *mut u64, a: &Sources, b: &Sources, m: &Modulus)
                = products::mul_fp2_split::<V, N>);
            entry!([$($features)?] sqr_fp2 [V: Lanes, const N: usize]
                (out: *mut u64, a: &Sources, b: &Sources, m: &Modulus)
                = products::sqr_fp2::<V, N>);
        }
    };
}

for_each_lane_type!(compile);
