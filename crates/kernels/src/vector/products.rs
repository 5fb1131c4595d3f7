//! Groups of products in one field: spread the operands over lanes, run the rows, and store the results.
//!
//! An operand's limbs are signed and not carried. On the way in it gains a multiple of p that
//! makes it positive, and is carried. The second factor is spread first, and the first one a digit at a
//! time between the rows, while the multiplier is busy. As in `rows`, nothing uses a closure.
//!
//! Each kernel has this safety contract: the modulus has N limbs, each source is an element, and `out`
//! has room for as many elements as the kernel computes.

use std::mem::MaybeUninit;

use super::lanes::{Lanes, Wide};
use super::rows::{Carrier, Reducer, Scaler, Window, each_row, unroll};

/// The operands of a group. Lanes past the group's size repeat an element.
pub(super) type Sources = [*const u64; 8];

pub(super) struct Modulus {
    pub reducer: Reducer,
    /// Words in an element, a multiple of eight.
    pub words: usize,
    /// Whether Fp2 has the normal basis of x^2 - x - 1, or else (1, x) with x^2 = t·x - 1.
    pub golden: bool,
    /// t, which is zero for x^2 + 1.
    pub trace: u64,
    /// The limbs of k·p and 2k·p, where k is the largest bound, with a zero limb after them.
    pub lift: Vec<u64>,
    pub double_lift: Vec<u64>,
}

impl Modulus {
    /// x^2 + 1 has a loop of its own for the second factor. The others share one, with their t.
    #[inline(always)]
    fn is_complex(&self) -> bool {
        !self.golden && self.trace == 0
    }

    /// What makes each term of an Fp2 product positive.
    #[inline(always)]
    fn term_lift<const N: usize>(&self) -> &[u64] {
        &(if self.golden { &self.double_lift } else { &self.lift })[..N]
    }

    /// x1 and x2, such that x1·y1 + x2·y2 in each lane is the Fp2 product of each block. That is
    /// a·b0 + (i·a)·b1, or in the normal basis ai·bi + (a0 - a1)(b0 - b1). With a trace, y1 also has
    /// t·b1 in its second lane.
    #[inline(always)]
    fn first_terms<V: Lanes>(&self, a: V) -> [V; 2] {
        [a, if self.golden { a.sub(a.swap()) } else { V::splat(0).sub(a.swap()).firsts(a) }]
    }

    /// y1 and y2.
    #[inline(always)]
    fn second_terms<V: Lanes>(&self, b: V) -> [V; 2] {
        if self.golden { [b, b.sub(b.swap())] } else { [b.firsts(b), b.seconds(b)] }
    }

    /// Multiplies the second lane of each block by t, and the first by zero.
    #[inline(always)]
    fn scaler<V: Lanes>(&self) -> Scaler<V> {
        Scaler::new(V::splat(0).firsts(V::splat(self.trace)))
    }
}

/// Room for K integers in each lane.
type Integers<V, const N: usize, const K: usize> = MaybeUninit<[[V; N]; K]>;

#[inline(always)]
fn first_four([a, b, c, d, ..]: &Sources) -> [*const u64; 4] {
    [*a, *b, *c, *d]
}

/// Writes each block as an Fp2 element, four limbs to a line.
#[inline(always)]
unsafe fn store_fp2<V: Lanes, const N: usize>(out: *mut u64, window: &Window<V, N>, m: &Modulus) {
    let (lines, _) = window.0.as_chunks();
    // SAFETY: passed on from the caller.
    unroll!(i < N.div_ceil(4) => unsafe { V::scatter(lines[i], out.add(8 * i), m.words) });
}

/// One Fp2 product per block, with one reduction.
#[inline(always)]
pub(super) unsafe fn mul_fp2<V: Lanes, const N: usize>(
    out: *mut u64,
    a: &Sources,
    b: &Sources,
    m: &Modulus,
) {
    let (mut y, mut window) = (Integers::<V, N, 2>::uninit(), Window::<V, N>::new());
    let (y, a, b) = (y.as_mut_ptr().cast::<V>(), first_four(a), first_four(b));
    // SAFETY: passed on from the caller.
    unsafe {
        let [mut first, mut second] = [Carrier::new(); 2];
        if !m.is_complex() {
            let mut scaler = m.scaler();
            for (j, &lift) in m.term_lift::<N>().iter().enumerate() {
                let (b, lift) = (V::gather(b, 2 * j), V::splat(lift));
                let [y1, y2] = m.second_terms(b);
                y.add(j).write(first.next(y1.add(lift).add(scaler.next(b.add(lift)))));
                y.add(N + j).write(second.next(y2.add(lift)));
            }
        } else {
            // For x^2 + 1 the terms only copy lanes, so they share a carry.
            for (j, &lift) in m.term_lift::<N>().iter().enumerate() {
                let [y1, y2] = m.second_terms(first.next(V::gather(b, 2 * j).add(V::splat(lift))));
                y.add(j).write(y1);
                y.add(N + j).write(y2);
            }
        }
        let [mut first, mut second] = [Carrier::new(); 2];
        for (i, &lift) in m.term_lift::<N>().iter().enumerate() {
            let ([x1, x2], lift) = (m.first_terms(V::gather(a, 2 * i)), V::splat(lift));
            let y = each_row(y, 3 * N + 4);
            window.add_row(first.next(x1.add(lift)), y);
            window.add_row(second.next(x2.add(lift)), y.add(N));
            window.reduce_row(&m.reducer);
            window.slide();
        }
        store_fp2(out, &window, m);
    }
}

/// Writes the N limbs of y1 and y2, in the two halves.
#[inline(always)]
unsafe fn spread_split<V: Wide, const N: usize, const TRACE: bool>(
    y: *mut V,
    b: [*const u64; 4],
    m: &Modulus,
) {
    let (mut carrier, mut scaler) = (Carrier::new(), m.scaler());
    for (j, &lift) in m.term_lift::<N>().iter().enumerate() {
        // SAFETY: passed on from the caller.
        unsafe {
            let b = V::Half::gather(b, 2 * j);
            let [mut y1, y2] = m.second_terms(b);
            if TRACE {
                y1 = y1.add(scaler.next(b.add(V::Half::splat(lift))));
            }
            y.add(j).write(carrier.next(V::join(y1, y2).add(V::splat(lift))));
        }
    }
}

/// Two Fp2 products with one of their eight Fp products in each lane: x1·y1 in the low half and
/// x2·y2 in the high half. The halves are added before the reduction.
#[inline(always)]
pub(super) unsafe fn mul_fp2_split<V: Wide, const N: usize>(
    out: *mut u64,
    a: &Sources,
    b: &Sources,
    m: &Modulus,
) {
    let (mut y, mut columns) = (Integers::<V, N, 1>::uninit(), Integers::<V::Half, N, 2>::uninit());
    let (y, columns) = (y.as_mut_ptr().cast::<V>(), columns.as_mut_ptr().cast::<V::Half>());
    let (a, b) = (first_four(a), first_four(b));
    // SAFETY: passed on from the caller.
    unsafe {
        match m.is_complex() {
            true => spread_split::<V, N, false>(y, b, m),
            false => spread_split::<V, N, true>(y, b, m),
        }
        let (mut carrier, mut window) = (Carrier::new(), Window::<V, N>::new());
        for (i, &lift) in m.term_lift::<N>().iter().enumerate() {
            let [x1, x2] = m.first_terms(V::Half::gather(a, 2 * i));
            window
                .add_row(carrier.next(V::join(x1, x2).add(V::splat(lift))), each_row(y, 2 * N + 2));
            columns.add(i).write(window.slide().sum_of_halves());
        }
        unroll!(j < N => columns.add(N + j).write(window.0[j].sum_of_halves()));

        let mut window = Window::<V::Half, N>::new();
        unroll!(j < N => window.0[j] = *columns.add(j));
        for i in 0..N {
            window.0[N] = *columns.add(N + i);
            window.reduce_row(&m.reducer);
            window.slide();
        }
        store_fp2(out, &window, m);
    }
}

/// Writes the N limbs of (a0 + a1, 2·a0 + t·a1).
#[inline(always)]
unsafe fn spread_sums<V: Lanes, const N: usize, const TRACE: bool>(
    y: *mut V,
    a: [*const u64; 4],
    m: &Modulus,
) {
    let (mut carrier, mut scaler) = (Carrier::new(), m.scaler());
    for (j, &lift) in m.double_lift[..N].iter().enumerate() {
        // SAFETY: passed on from the caller.
        unsafe {
            let (a, lift) = (V::gather(a, 2 * j), V::splat(lift));
            let sums = a.firsts(a).add(a.swap()).add(lift);
            y.add(j).write(carrier.next(if TRACE {
                sums.add(scaler.next(a.add(lift)))
            } else {
                sums
            }));
        }
    }
}

/// One square in the basis (1, x) per block, as (a0 - a1, a1) times (a0 + a1, 2·a0 + t·a1).
#[inline(always)]
pub(super) unsafe fn sqr_fp2<V: Lanes, const N: usize>(
    out: *mut u64,
    a: &Sources,
    _: &Sources,
    m: &Modulus,
) {
    let (mut y, mut window) = (Integers::<V, N, 1>::uninit(), Window::<V, N>::new());
    let (y, a, lifts) = (y.as_mut_ptr().cast::<V>(), first_four(a), &m.double_lift[..N]);
    // SAFETY: passed on from the caller.
    unsafe {
        match m.trace {
            0 => spread_sums::<V, N, false>(y, a, m),
            _ => spread_sums::<V, N, true>(y, a, m),
        }
        let mut carrier = Carrier::new();
        for (i, &lift) in lifts.iter().enumerate() {
            let a = V::gather(a, 2 * i);
            let digit = carrier.next(a.add(V::splat(lift)).sub(a.seconds(V::splat(0))));
            window.add_row(digit, each_row(y, 2 * N + 2));
            window.reduce_row(&m.reducer);
            window.slide();
        }
        store_fp2(out, &window, m);
    }
}

/// Puts one Fp element in each lane, with its lift. A block of an element is two limbs, so the even
/// and the odd elements are gathered apart and then interleaved. `limbs` has room for N + 1.
#[inline(always)]
unsafe fn transpose<V: Lanes, const N: usize>(limbs: *mut V, s: &Sources, m: &Modulus) {
    let (even, odd) = ([s[0], s[2], s[4], s[6]], [s[1], s[3], s[5], s[7]]);
    for (pair, lift) in m.lift[..=N].chunks_exact(2).enumerate() {
        // SAFETY: an element's length is even, and so covers N rounded up.
        unsafe {
            let (even, odd) = (V::gather(even, 2 * pair), V::gather(odd, 2 * pair));
            limbs.add(2 * pair).write(even.firsts(odd).add(V::splat(lift[0])));
            limbs.add(2 * pair + 1).write(even.seconds(odd).add(V::splat(lift[1])));
        }
    }
}

/// One Fp product per lane, or if `SQUARE` the square of each `a`.
#[inline(always)]
pub(super) unsafe fn mul_fp<V: Lanes, const N: usize, const SQUARE: bool>(
    out: *mut u64,
    a: &Sources,
    b: &Sources,
    m: &Modulus,
) {
    let (mut operands, mut window) = (Integers::<V, N, 4>::uninit(), Window::<V, N>::new());
    let x = operands.as_mut_ptr().cast::<V>();
    // SAFETY: passed on from the caller.
    unsafe {
        let (y, mut carrier) = (x.add(2 * N), Carrier::new());
        transpose::<V, N>(x, a, m);
        if SQUARE {
            for j in 0..N {
                y.add(j).write(carrier.next((*x.add(j)).add(*x.add(j))));
            }
            window.add_square(x, y, &m.reducer);
        } else {
            transpose::<V, N>(y, b, m);
            for j in 0..N {
                y.add(j).write(carrier.next(*y.add(j)));
            }
            let mut carrier = Carrier::new();
            for i in 0..N {
                window.add_row(carrier.next(*x.add(i)), each_row(y, 2 * N));
                window.reduce_row(&m.reducer);
                window.slide();
            }
        }
        let (lines, _) = window.0.as_chunks();
        unroll!(i < N.div_ceil(8) => {
            let [a, b, c, d, e, f, g, h] = lines[i];
            let (even, odd) = (out.add(8 * i), out.add(8 * i + m.words));
            V::scatter([a.firsts(b), c.firsts(d), e.firsts(f), g.firsts(h)], even, 2 * m.words);
            V::scatter([a.seconds(b), c.seconds(d), e.seconds(f), g.seconds(h)], odd, 2 * m.words);
        });
    }
}

/// a + b if `SUM`, followed by a - b if `DIFFERENCE`: one instruction for eight limbs.
///
/// # Safety
/// `a`, `b` and each result have `words` words, a multiple of eight.
#[inline(always)]
pub(super) unsafe fn linear<V: Wide, const SUM: bool, const DIFFERENCE: bool>(
    out: *mut u64,
    a: *const u64,
    b: *const u64,
    words: usize,
) {
    for line in 0..words / 8 {
        // SAFETY: passed on from the caller.
        unsafe {
            let (out, a, b) =
                (out.add(8 * line), V::load(a.add(8 * line)), V::load(b.add(8 * line)));
            if SUM {
                a.add(b).store(out);
            }
            if DIFFERENCE {
                a.sub(b).store(if SUM { out.add(words) } else { out });
            }
        }
    }
}
