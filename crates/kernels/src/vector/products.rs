//! Groups of products in one field: spread the operands over lanes, run the rows, and store the results.
//!
//! Each kernel has this safety contract: the modulus has N limbs, `spread` writes the factors that the
//! kernel reads and its own contract holds, and `out` has room for as many elements as the lanes hold.

use std::hint::black_box;
use std::mem::MaybeUninit;

use super::lanes::{Lanes, Wide};
use super::lone;
use super::rows::{Reducer, Window, each_turn, unroll};
use super::spread::{Lifts, Operands, Spread};

pub(super) struct Modulus {
    pub reducer: Reducer,
    /// Words in an element, a multiple of eight.
    pub words: usize,
    pub lifts: Lifts,
    pub lone: lone::Constants,
}

/// Room for x and y of so many terms, with two limbs to spare.
#[repr(C)]
struct Factors<V, const N: usize, const TERMS: usize>([[[V; 2]; TERMS]; N], [[[V; 2]; TERMS]; 2]);

/// Writes each block as an Fp2 element, four limbs to a line.
#[inline(always)]
unsafe fn store_fp2<V: Lanes, const N: usize>(out: *mut u64, window: &Window<V, N>, m: &Modulus) {
    let (lines, _) = window.0.as_chunks();
    // SAFETY: passed on from the caller.
    unroll!(i < N.div_ceil(4) => unsafe { V::scatter(lines[i], out.add(8 * i), m.words) });
}

/// Writes each lane as an Fp element.
#[inline(always)]
unsafe fn store_fp<V: Lanes, const N: usize>(out: *mut u64, window: &Window<V, N>, m: &Modulus) {
    let (lines, _) = window.0.as_chunks();
    // SAFETY: passed on from the caller.
    unroll!(i < N.div_ceil(8) => unsafe {
        let [a, b, c, d, e, f, g, h] = lines[i];
        let (even, odd) = (out.add(8 * i), out.add(8 * i + m.words));
        V::scatter([a.firsts(b), c.firsts(d), e.firsts(f), g.firsts(h)], even, 2 * m.words);
        V::scatter([a.seconds(b), c.seconds(d), e.seconds(f), g.seconds(h)], odd, 2 * m.words);
    });
}

/// A sum of so many products in each lane, with one reduction.
#[inline(always)]
pub(super) unsafe fn sum<V: Lanes, const N: usize, const TERMS: usize, const IS_FP: bool>(
    out: *mut u64,
    operands: Operands,
    spread: Spread,
    m: &Modulus,
) {
    let (mut factors, mut window) = (MaybeUninit::<Factors<V, N, TERMS>>::uninit(), Window::new());
    let (factors, stride) = (factors.as_mut_ptr().cast::<V>(), 2 * TERMS);
    // SAFETY: passed on from the caller.
    unsafe {
        spread(factors.cast(), operands, &m.lifts);
        if N % 2 == 1 {
            for term in 0..TERMS {
                let x = factors.add(2 * term);
                window.add_rows(0, [*x], x.add(1), stride);
            }
            window.reduce_row(&m.reducer);
            window.slide();
        }
        for pair in 0..black_box(N / 2) {
            let (factors, row) = (each_turn(factors), N % 2 + 2 * pair);
            for term in 0..TERMS {
                let x = factors.add(2 * term + row * stride);
                window.add_rows(0, [*x, *x.add(stride)], factors.add(2 * term + 1), stride);
            }
            window.reduce_two_rows(&m.reducer);
            window.slide_two();
        }
        if IS_FP { store_fp::<V, N>(out, &window, m) } else { store_fp2(out, &window, m) }
    }
}

/// Two results in Fp2, where each half of the lanes takes one term of a product, or every other row of
/// a square. A column is the sum of its halves, which are added only when it is finished.
#[inline(always)]
pub(super) unsafe fn split<V: Wide, const N: usize, const SQUARE: bool>(
    out: *mut u64,
    operands: Operands,
    spread: Spread,
    m: &Modulus,
) {
    let (mut factors, mut window) =
        (MaybeUninit::<Factors<V, N, 1>>::uninit(), Window::<V, N>::new());
    let factors = factors.as_mut_ptr().cast::<V>();
    // SAFETY: passed on from the caller.
    unsafe {
        spread(factors.cast(), operands, &m.lifts);
        // Rows go two at a time, up to `row`. An odd count starts with an empty one.
        let (mut row, last) = (1 - N % 2, black_box(N - 1));
        if !SQUARE && N % 2 == 1 {
            window.add_rows(1, [*factors], factors.add(1), 2);
            window.reduce_halves(&m.reducer);
            window.slide_two();
            row += 2;
        }
        while row <= last {
            let (x, y) = (factors.add(2 * row), each_turn(factors).add(1));
            if SQUARE {
                window.add_rows(0, [*x], y, 2);
                window.add_product(N, *x, *y.add(2 * N));
            } else {
                window.add_rows(0, [*x.sub(2), *x], y, 2);
            }
            window.reduce_halves(&m.reducer);
            window.slide_two();
            row += 2;
        }
        let (lines, _) = window.0.as_chunks();
        unroll!(i < N.div_ceil(4) => {
            let [a, b, c, d] = lines[i];
            let [first, second] = a.fold(b).deal(c.fold(d));
            first.store(out.add(8 * i));
            second.store(out.add(8 * i + m.words));
        });
    }
}

/// One square in Fp in each lane.
#[inline(always)]
pub(super) unsafe fn square<V: Lanes, const N: usize>(
    out: *mut u64,
    operands: Operands,
    spread: Spread,
    m: &Modulus,
) {
    let (mut factors, mut window) =
        (MaybeUninit::<Factors<V, N, 1>>::uninit(), Window::<V, N>::new());
    let factors = factors.as_mut_ptr().cast::<V>();
    // SAFETY: passed on from the caller.
    unsafe {
        spread(factors.cast(), operands, &m.lifts);
        for i in 0..N {
            // The last row reads no further digit.
            let digits = [*factors.add(2 * i), *factors.add(2 * (i + 1).min(N - 1))];
            window.add_square_row(i, digits, factors.add(1), 2);
            window.reduce_row(&m.reducer);
            window.slide();
        }
        store_fp(out, &window, m);
    }
}
