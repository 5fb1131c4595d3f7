//! The codomains of isogenies. k is a kernel point's Montgomery coordinate, and H is the Hadamard map.

use crate::curve::{Curve, Model};
use crate::field::{Fe, Pair, Var, Workspace};

/// A' = 2 - 4k^2. 2S.
pub fn two(w: &Workspace, model: Model, generator: Pair) -> Curve {
    let Pair { x, z } = w.sqr(model.orient(generator));
    Curve::from_doubling_form(
        model,
        Pair::new(if model.is_huff() { w.neg(x) } else { w.sub(z, x) }, z),
    )
}

/// It comes out in the form that tripling takes, which saves one sum (Nanjo, Shirase, Kusaka and
/// Nogami 2020, appendix A). For w it is ((W - Z)(W + 3Z)^3 : (W + Z)(W - 3Z)^3), as in appendix B of
/// Kim (2021). 2M + 3S and 13 sums.
pub fn three(w: &Workspace, model: Model, generator: Pair, mixed: Pair) -> Curve {
    let [sum, difference, four_xx] = w.sqr([mixed.x, mixed.z, w.twice(model.orient(generator).x)]);
    // 2(X^2 - Z^2).
    let cross = w.sub(four_xx, w.add(sum, difference));
    let squares = Pair::new(sum, difference);
    let inner = w.add(squares, Pair::new(cross, cross));
    let outer = w.add(w.twice(w.add(squares, inner)), squares.swapped());
    Curve::from_tripling_form(model, w.mul(outer, inner.swapped()))
}

/// (A' + 2)/4 = k^4, and ĉ' = k^4 - 1, from the squares of the generator's coordinates. 2S.
pub fn four(w: &Workspace, model: Model, squares: Pair) -> Curve {
    let Pair { x, z } = model.orient(w.sqr(squares));
    Curve::from_doubling_form(model, Pair::new(if model.is_huff() { w.sub(x, z) } else { x }, z))
}

/// From the constants of `Five`, and `top` = 4·X1·X2. With s = k1 + k2 and t = k1·k2, order 5 gives
/// s^2 = 5t - 2 + 1/t and A = s(1 - 4t - t^2)/4t^2. Costello and Hisil's formula then becomes
/// A' = s(5 - (5t - 2)^2)/4, which needs no A. 2M + 2S.
pub fn five(w: &Workspace, outer: Pair, inner: Fe, top: Fe) -> Curve {
    let Pair { x: both, z: half_s } = w.hadamard(outer);
    let bottom = w.sub(both, inner);
    let shifted = w.add(top, w.twice(w.sub(w.twice(top), bottom)));
    let Pair { x: square, z: shifted } = w.sqr(Pair::new(bottom, shifted));
    let four_squares = w.twice(w.twice(square));
    let factors = Pair::new(w.sub(w.add(four_squares, square), shifted), four_squares);
    let Pair { x: a, z: two_c } = w.mul(Pair::new(half_s, bottom), factors);
    Curve::from_doubling_form(Model::Montgomery, Pair::new(w.add(a, two_c), w.twice(two_c)))
}

/// (A + 2C : A - 2C)^l times (∏H(K))^8 (Meyer and Reith 2018; section III.C of Kim 2021, whose ratio
/// is printed upside down).
pub fn edwards(w: &Workspace, curve: Curve, degree: u32, product: Pair) -> Curve {
    let power = w.pow_vartime(curve.tripling_form(w), &degree.into());
    Curve::from_tripling_form(curve.model, w.mul(power, w.repeat(product, 3, |pair| w.sqr(pair))))
}

/// A' = (∏k)^2·(A - 6·Σ(k - 1/k)) over half of the kernel (Costello and Hisil 2017). 6M a point.
pub struct KernelSums {
    /// ∏2X, then Σ(k - 1/k)/4 as a numerator and its denominator ∏4XZ.
    state: Var<[Fe; 3]>,
}

impl KernelSums {
    pub fn new(w: &Workspace) -> Self {
        Self { state: w.var([1, 0, 1].map(|value| w.small(value))) }
    }

    pub fn add(&mut self, w: &Workspace, mixed: Pair) {
        w.update(&mut self.state, |[product, top, bottom]| {
            let Pair { x, z } = w.hadamard(mixed);
            let [squares, xz, product] = w.mul_many([[mixed.x, mixed.z], [x, z], [product, x]]);
            let [old, new, bottom] = w.mul_many([[top, xz], [squares, bottom], [bottom, xz]]);
            [product, w.add(old, new), bottom]
        });
    }

    pub fn codomain(&self, w: &Workspace, curve: Curve) -> Curve {
        let [product, top, bottom] = self.state.get();
        // Four times C, and twice A.
        let Pair { x: a, z: c } = w.hadamard(curve.tripling_form(w));
        let [scaled_a, sum, c] = w.mul_many([[a, bottom], [c, top], [c, bottom]]);
        let four_sums = w.twice(w.twice(sum));
        let a = w.sub(scaled_a, w.add(w.twice(four_sums), four_sums));
        let halves = w.mul(Pair::new(a, c), w.sqr(Pair::new(w.sqr(product), bottom)));
        Curve::from_tripling_form(curve.model, w.hadamard(halves))
    }
}
