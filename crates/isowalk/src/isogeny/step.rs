//! One isogeny, of degree 2, 4 or an odd prime.

use std::slice;

use super::codomain::{self, KernelSums};
use super::images::{Factor, Five, Four, Kernel, Three, Two, map_all};
use crate::curve::{Codomain, Curve, Model, double};
use crate::field::{Fe, Pair, Var, Workspace};
use crate::integer::PrimePower;

/// The degree of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step(pub u32);

impl Step {
    /// Public keys depend on the order of the steps: primes ascending, and a lone 2-isogeny before
    /// the 4-isogenies.
    pub fn all(degree: &[PrimePower]) -> Vec<Self> {
        let runs = degree.iter().flat_map(|&PrimePower { prime, exponent }| match prime {
            2 => [(2, exponent % 2), (4, exponent / 2)],
            _ => [(prime, exponent), (prime, 0)],
        });
        runs.flat_map(|(degree, count)| std::iter::repeat_n(Self(degree), count as usize)).collect()
    }

    /// The degree as a prime and an exponent.
    pub fn prime_power(self) -> (u32, usize) {
        if self.0 == 4 { (2, 2) } else { (self.0, 1) }
    }
}

/// What any thread needs to map points through one isogeny.
#[derive(Clone, Copy)]
pub struct Isogeny {
    step: Step,
    model: Model,
    constants: [Pair; 2],
}

impl Isogeny {
    /// The isogeny whose kernel `generator` spans, and one more pair for `finish`. An even kernel
    /// must not hold Montgomery's (0, 0).
    pub fn new(w: &Workspace, step: Step, curve: Curve, generator: Pair) -> (Self, Pair) {
        let (constants, kept) = match step.0 {
            2 | 3 => ([w.hadamard(generator); 2], generator),
            4 => {
                let squares = w.sqr(generator);
                (w.hadamards([generator, squares]), squares)
            }
            5 => {
                let first = w.hadamard(generator);
                let twice = double(w, curve.model, curve.doubling_form(w), first);
                let second = w.hadamard(twice);
                let [x1, x2] = w.twice([generator.x, twice.x]);
                let [sums, differences, top] =
                    w.mul([first.x, first.z, x1], [second.x, second.z, x2]);
                let inner = w.sub(top, w.add(sums, differences));
                ([Pair::new(sums, differences), Pair::new(inner, top)], generator)
            }
            _ => ([generator, curve.doubling_form(w)], generator),
        };
        (Self { step, model: curve.model, constants }, kept)
    }

    /// The handles that `map` reads, and a function that takes their copies in another workspace.
    pub fn detach(self) -> (Vec<Fe>, impl Fn(&[Fe]) -> Self + Send + Sync + use<>) {
        let (Self { step, model, constants: [a, b] }, mut handles) = (self, Vec::with_capacity(16));
        let count = match step.0 {
            2 | 3 => 2,
            5 => 3,
            _ => 4,
        };
        handles.extend(&[a.x, a.z, b.x, b.z][..count]);
        let attach = move |copies: &[Fe]| {
            let constants = [0, 2].map(|i| Pair::new(copies[i % count], copies[(i + 1) % count]));
            Self { step, model, constants }
        };
        (handles, attach)
    }

    pub fn map(&self, w: &Workspace, points: &mut [Var<Pair>]) {
        let Self { step, model, constants: [first, second] } = *self;
        let kernel = Kernel { model, mixed: first };
        match step.0 {
            2 => map_all(w, &Two(kernel), points),
            3 => map_all(w, &Three(kernel), points),
            4 => map_all(w, &Four { kernel, mixed_squares: second }, points),
            5 => map_all(w, &Five { model, outer: first, inner: second.x }, points),
            _ => self.map_by_multiples(w, points.iter_mut().collect(), |_| ()),
        }
    }

    /// Maps `points`, and returns the codomain.
    pub fn finish(
        &self,
        w: &Workspace,
        curve: Curve,
        kept: Pair,
        points: &mut [Var<Pair>],
    ) -> Curve {
        let Self { step: Step(degree), model, constants: [first, second] } = *self;
        if degree > 5 {
            return self.finish_by_multiples(w, curve, points);
        }
        self.map(w, points);
        match (degree, model.codomain()) {
            (2, _) => codomain::two(w, model, kept),
            (3, _) => codomain::three(w, model, kept, first),
            (4, _) => codomain::four(w, model, kept),
            (_, Codomain::KernelPolynomial) => codomain::five(w, first, second.x, second.z),
            (_, Codomain::Edwards) => codomain::edwards(w, curve, degree, first),
            (_, Codomain::Root) => {
                let mut root = w.var(curve.root(w));
                self.map(w, slice::from_mut(&mut root));
                Curve::from_root(w, model, root.get())
            }
        }
    }

    fn finish_by_multiples(&self, w: &Workspace, curve: Curve, points: &mut [Var<Pair>]) -> Curve {
        let mut points = Vec::from_iter(points);
        match self.model.codomain() {
            Codomain::KernelPolynomial => {
                let mut sums = KernelSums::new(w);
                self.map_by_multiples(w, points, |mixed| sums.add(w, mixed));
                sums.codomain(w, curve)
            }
            Codomain::Edwards => {
                let (mut product, mut first) = (w.reserve(), true);
                self.map_by_multiples(w, points, |mixed| {
                    w.update(
                        &mut product,
                        |product| if first { mixed } else { w.mul(product, mixed) },
                    );
                    first = false;
                });
                codomain::edwards(w, curve, self.step.0, product.get())
            }
            Codomain::Root => {
                let mut root = w.var(curve.root(w));
                points.push(&mut root);
                self.map_by_multiples(w, points, |_| ());
                Curve::from_root(w, self.model, root.get())
            }
        }
    }

    /// For a degree 2s + 1, 4sM + 2S a point. The s kernel multiples are used as they come, and shown
    /// to `visit`, so memory does not grow with the degree.
    fn map_by_multiples(
        &self,
        w: &Workspace,
        points: Vec<&mut Var<Pair>>,
        mut visit: impl FnMut(Pair),
    ) {
        let Self { step, model, constants: [generator, doubling] } = *self;
        let mut states =
            Vec::from_iter(points.iter().map(|point| w.var([w.hadamard(point.get()); 2])));
        let (curve, mut first) = (Curve::from_doubling_form(model, doubling), true);
        curve.for_each_multiple(w, generator, step.0 / 2, |mixed| {
            map_all(w, &Factor { kernel: Kernel { model, mixed }, first }, &mut states);
            visit(mixed);
            first = false;
            true
        });
        for (point, state) in points.into_iter().zip(states) {
            w.update(point, |point| w.mul(point, w.sqr(state.get()[1])));
        }
    }
}
