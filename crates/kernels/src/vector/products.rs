//! Groups of field products: spread the operands over lanes, run the rows, and store the results.
//!
//! An operand's limbs are signed and not carried. On the way in it gains a multiple of p that
//! makes it positive, and is carried. Nothing here uses a closure: a closure would not inherit
//! the target features, and the intrinsics inside it would become calls.

use std::mem::MaybeUninit;

use super::lanes::{Lanes, Wide};
use super::rows::{Fold, MAX_LIMBS, Multiply, Reduce, Reducer};

/// Room for one integer in each lane, or a product of two, and for a last line's padding.
type Limbs<V> = MaybeUninit<[V; MAX_LIMBS]>;
type Columns<V> = MaybeUninit<[V; 2 * MAX_LIMBS + 8]>;

/// The operands of a group. Lanes past the group's size repeat an element.
pub(super) type Sources = [*const u64; 8];

pub(super) struct Modulus {
    pub reducer: Reducer,
    /// Words in an element, a multiple of eight.
    pub words: usize,
    /// Whether Fp2 has the normal basis of x^2 - x - 1, or else (1, i).
    pub golden: bool,
    /// The limbs of k·p and 2k·p, where k is the largest bound, with a zero limb after them.
    pub lift: Vec<u64>,
    pub double_lift: Vec<u64>,
}

/// The row loops for one modulus and one lane type.
pub(super) struct Rows<V> {
    pub set: Multiply<V>,
    pub add: Multiply<V>,
    pub reduce: Reduce<V>,
}

/// Carries one integer in each lane, limb by limb. It leaves the high bits of a limb in place,
/// since a multiply-add ignores them.
struct Carrier<V>(V);

impl<V: Lanes> Carrier<V> {
    #[inline(always)]
    fn new() -> Self {
        Self(V::splat(0))
    }

    #[inline(always)]
    fn next(&mut self, limb: V, lift: u64) -> V {
        let sum = limb.add(V::splat(lift)).add(self.0);
        self.0 = sum.carry();
        sum
    }
}

/// Reads reduced columns as limbs. Each passes its high bits to the next and no further, which
/// has no chain of dependencies and leaves a limb below 2^52 + 2^8.
struct Results<V> {
    column: *const V,
    carry: V,
}

impl<V: Lanes> Results<V> {
    /// # Safety
    /// `wide` is a `Columns` that holds a product for this modulus.
    #[inline(always)]
    unsafe fn reduce(wide: *mut V, rows: &Rows<V>, m: &Modulus, padding: usize) -> Self {
        let (n, zero) = (m.reducer.limbs, V::splat(0));
        // SAFETY: `Columns` has room for eight more columns than a product.
        unsafe {
            for j in 0..padding {
                wide.add(2 * n + j).write(zero);
            }
            (rows.reduce)(wide, &m.reducer);
            Self { column: wide.add(n), carry: zero }
        }
    }

    /// # Safety
    /// Fewer than n + padding limbs have been read.
    #[inline(always)]
    unsafe fn next(&mut self) -> V {
        // SAFETY: passed on from the caller.
        let column = unsafe { *self.column };
        self.column = self.column.wrapping_add(1);
        let limb = column.limb().add(self.carry);
        self.carry = column.carry();
        limb
    }
}

/// # Safety
/// As for `Results::reduce`, and `out` has room for one Fp2 element per block.
#[inline(always)]
unsafe fn finish_fp2<V: Lanes>(out: *mut u64, wide: *mut V, rows: &Rows<V>, m: &Modulus) {
    // SAFETY: a line holds four limbs of each coordinate, so the last has at most three to spare.
    unsafe {
        let mut results = Results::reduce(wide, rows, m, 3);
        for line in 0..m.words / 8 {
            let limbs = [results.next(), results.next(), results.next(), results.next()];
            V::scatter(limbs, out.add(8 * line), m.words);
        }
    }
}

#[inline(always)]
fn first_four([a, b, c, d, ..]: &Sources) -> [*const u64; 4] {
    [*a, *b, *c, *d]
}

/// (a0, a1) to (-a1, a0).
#[inline(always)]
fn times_i<V: Lanes>(a: V) -> V {
    V::splat(0).sub(a.swap()).firsts(a)
}

/// x1, x2, y1 and y2, such that x1·y1 + x2·y2 in each lane is the Fp2 product of each block. That
/// is a·b0 + (i·a)·b1, or in the normal basis ai·bi + (a0 - a1)(b0 - b1).
#[inline(always)]
fn terms<V: Lanes>(a: V, b: V, m: &Modulus) -> [V; 4] {
    match m.golden {
        true => [a, a.sub(a.swap()), b, b.sub(b.swap())],
        false => [a, times_i(a), b.firsts(b), b.seconds(b)],
    }
}

/// What makes each of the `terms` positive.
#[inline(always)]
fn lifts(m: &Modulus) -> &[u64] {
    &(if m.golden { &m.double_lift } else { &m.lift })[..m.reducer.limbs]
}

/// One Fp2 product per block, with one reduction.
///
/// # Safety
/// For this and the other kernels: `rows` were chosen for `m`, each source is an element, and
/// `out` has room for as many elements as the kernel computes.
#[inline(always)]
pub(super) unsafe fn mul_fp2<V: Lanes>(
    out: *mut u64,
    a: &Sources,
    b: &Sources,
    rows: &Rows<V>,
    m: &Modulus,
) {
    let (mut operands, mut wide) = ([Limbs::<V>::uninit(); 4], Columns::<V>::uninit());
    let (x, wide) = (operands.as_mut_ptr().cast::<V>(), wide.as_mut_ptr().cast::<V>());
    let mut carriers = [Carrier::new(), Carrier::new(), Carrier::new(), Carrier::new()];
    let (a, b) = (first_four(a), first_four(b));
    // SAFETY: passed on from the caller. The rows read only the n limbs that are written.
    unsafe {
        let y = x.add(2 * MAX_LIMBS);
        for (j, &lift) in lifts(m).iter().enumerate() {
            let [x1, x2, y1, y2] = terms(V::gather(a, 2 * j), V::gather(b, 2 * j), m);
            x.add(j).write(carriers[0].next(x1, lift));
            x.add(MAX_LIMBS + j).write(carriers[1].next(x2, lift));
            y.add(j).write(carriers[2].next(y1, lift));
            y.add(MAX_LIMBS + j).write(carriers[3].next(y2, lift));
        }
        (rows.set)(wide, y, x);
        (rows.add)(wide, y.add(MAX_LIMBS), x.add(MAX_LIMBS));
        finish_fp2(out, wide, rows, m);
    }
}

/// Two Fp2 products with one of their eight Fp products in each lane: x1·y1 in the low half and
/// x2·y2 in the high half. The halves are added before the reduction.
///
/// # Safety
/// As for `mul_fp2`.
#[inline(always)]
pub(super) unsafe fn mul_fp2_split<V: Wide>(
    out: *mut u64,
    a: &Sources,
    b: &Sources,
    (fold, half): (Fold<V>, &Rows<V::Half>),
    m: &Modulus,
) {
    let (mut x, mut y) = (Limbs::<V>::uninit(), Limbs::<V>::uninit());
    let mut wide = Columns::<V::Half>::uninit();
    let (x, y) = (x.as_mut_ptr().cast::<V>(), y.as_mut_ptr().cast::<V>());
    let wide = wide.as_mut_ptr().cast();
    let (mut a_carrier, mut b_carrier) = (Carrier::new(), Carrier::new());
    let (a, b) = (first_four(a), first_four(b));
    // SAFETY: as in `mul_fp2`.
    unsafe {
        for (j, &lift) in lifts(m).iter().enumerate() {
            let [x1, x2, y1, y2] = terms(V::Half::gather(a, 2 * j), V::Half::gather(b, 2 * j), m);
            x.add(j).write(a_carrier.next(V::join(x1, x2), lift));
            y.add(j).write(b_carrier.next(V::join(y1, y2), lift));
        }
        fold(wide, x, y);
        finish_fp2(out, wide, half, m);
    }
}

/// One Fp2 square per block, as (a0 + a1, 2·a0) times (a0 - a1, a1).
///
/// # Safety
/// As for `mul_fp2`.
#[inline(always)]
pub(super) unsafe fn sqr_fp2<V: Lanes>(out: *mut u64, a: &Sources, rows: &Rows<V>, m: &Modulus) {
    let (mut x, mut y, mut wide) =
        (Limbs::<V>::uninit(), Limbs::<V>::uninit(), Columns::<V>::uninit());
    let (x, y, wide) =
        (x.as_mut_ptr().cast::<V>(), y.as_mut_ptr().cast::<V>(), wide.as_mut_ptr().cast());
    let (mut x_carrier, mut y_carrier) = (Carrier::new(), Carrier::new());
    let a = first_four(a);
    // SAFETY: as in `mul_fp2`.
    unsafe {
        for (j, &lift) in m.double_lift[..m.reducer.limbs].iter().enumerate() {
            let a = V::gather(a, 2 * j);
            x.add(j).write(x_carrier.next(a.firsts(a).add(a.swap()), lift));
            y.add(j).write(y_carrier.next(a.sub(a.seconds(V::splat(0))), lift));
        }
        (rows.set)(wide, x, y);
        finish_fp2(out, wide, rows, m);
    }
}

/// Puts one Fp element in each lane. A block of an element is two limbs, so the even and the odd
/// elements are gathered apart and then interleaved.
///
/// # Safety
/// Each source is an element, and `limbs` is a `Limbs`.
#[inline(always)]
unsafe fn transpose<V: Lanes>(limbs: *mut V, s: &Sources, m: &Modulus) {
    let (even, odd) = ([s[0], s[2], s[4], s[6]], [s[1], s[3], s[5], s[7]]);
    let mut carrier = Carrier::new();
    for (pair, lift) in m.lift.chunks_exact(2).enumerate() {
        // SAFETY: an element's length and `MAX_LIMBS` are even, so both cover n rounded up.
        unsafe {
            let (even, odd) = (V::gather(even, 2 * pair), V::gather(odd, 2 * pair));
            limbs.add(2 * pair).write(carrier.next(even.firsts(odd), lift[0]));
            limbs.add(2 * pair + 1).write(carrier.next(even.seconds(odd), lift[1]));
        }
    }
}

/// One Fp product per lane.
///
/// # Safety
/// As for `mul_fp2`.
#[inline(always)]
pub(super) unsafe fn mul_fp<V: Lanes>(
    out: *mut u64,
    a: &Sources,
    b: &Sources,
    rows: &Rows<V>,
    m: &Modulus,
) {
    let (mut x, mut y, mut wide) =
        (Limbs::<V>::uninit(), Limbs::<V>::uninit(), Columns::<V>::uninit());
    let (x, y, wide) =
        (x.as_mut_ptr().cast::<V>(), y.as_mut_ptr().cast::<V>(), wide.as_mut_ptr().cast());
    // SAFETY: as in `mul_fp2`. A line holds eight limbs, so the last has at most seven to spare.
    unsafe {
        transpose(x, a, m);
        transpose(y, b, m);
        (rows.set)(wide, x, y);
        let mut results = Results::reduce(wide, rows, m, 7);
        for line in 0..m.words / 8 {
            let (mut even, mut odd) = ([V::splat(0); 4], [V::splat(0); 4]);
            for block in 0..4 {
                let (first, second) = (results.next(), results.next());
                (even[block], odd[block]) = (first.firsts(second), first.seconds(second));
            }
            V::scatter(even, out.add(8 * line), 2 * m.words);
            V::scatter(odd, out.add(8 * line + m.words), 2 * m.words);
        }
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
