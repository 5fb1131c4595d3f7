//! The class group's action in constant time (Banegas, Bernstein, Campos, Chou, Lange, Meyer, Smith
//! and Sotáková 2021).
//!
//! In each round, each batch that has steps left tries one. Its prime, its sign and whether it is
//! real are secret, and so are the points and the curves. Only whether it succeeded is public, and
//! that happens at the rate 1 - 1/l of the batch's least prime, whatever the key. Elligator's points
//! are uniform enough for that to hold to about 1/sqrt(p).
//!
//! Several instances run in lockstep, each with its own points and coins. A batch then stays in the
//! rounds until all have finished it, and an instance that failed or has finished drops the step's
//! results. So the work depends only on the successes that each would have revealed alone.

use std::ops::Range;

use ctutils::Choice;
use isowalk_kernels::{Shape, declassify};
use zeroize::{Zeroize, Zeroizing};

use super::chain::descend;
use super::images::{Multiple, map_all};
use super::odd::Odd;
use super::velu::{Formulas, Grid, OddCosts, Velu};
use crate::curve::{AdditionChain, Curve, GroupOrder, Model, operation_cost};
use crate::field::{Fe, Mask, OneOf, Pair, Var, Workspace};
use crate::interrupt::checkpoint;

/// Consecutive primes of CTIDH that share a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PrimeBatch {
    /// How many primes it has.
    pub size: usize,
    /// The most that their exponents' absolute values sum to.
    pub bound: u32,
}

/// All that an action reveals: a batch, and whether its step succeeded.
#[doc(hidden)]
pub type Attempt = (usize, bool);

/// One instance's exponents.
type Key = Zeroizing<Vec<i32>>;

struct Plan {
    primes: Range<usize>,
    /// For each of them, the probability of `Target::coin` times 2^63.
    coin_limits: Vec<u64>,
    bound: u32,
    grid: Grid,
    /// The costs of multiplying one point and two by its prime, and of mapping one.
    multiplication: [u64; 2],
    image: u64,
}

pub struct CtidhWalk {
    batches: Vec<Plan>,
    pub formulas: Formulas,
}

/// A batch's next step.
struct Target<'a> {
    batch: usize,
    plan: &'a Plan,
    /// For each of the batch's primes.
    chosen: Zeroizing<Vec<Mask>>,
    real: Mask,
    negative: Mask,
    /// The instances that have steps left, which is public.
    active: Mask,
}

impl Drop for Target<'_> {
    fn drop(&mut self) {
        self.real.zeroize();
        self.negative.zeroize();
    }
}

impl<'a> Target<'a> {
    /// For each instance, the first prime whose exponent is not zero, or else a dummy step with the
    /// batch's least.
    fn new(batch: usize, plan: &'a Plan, keys: &[Key], left: &[u32]) -> Self {
        let (mut real, mut negative) = (Mask::NONE, Mask::NONE);
        let mut chosen = Zeroizing::new(Vec::with_capacity(plan.primes.len()));
        for i in plan.primes.clone() {
            let exponents = keys.iter().map(|key| key[i].cast_unsigned());
            let first = Mask::of(exponents.clone().map(Choice::from_u32_nz)) & !real;
            negative =
                negative | first & Mask::of(exponents.map(|e| Choice::from_u32_lsb(e >> 31)));
            real = real | first;
            chosen.push(first);
        }
        chosen[0] = chosen[0] | !real;
        let active = Mask::of(left.iter().map(|&left| Choice::from_u32_nz(left)));
        Self { batch, plan, chosen, real, negative, active }
    }

    fn one_of<'b, T>(&'b self, all: &'b [T]) -> OneOf<'b, T> {
        OneOf::new(&all[self.plan.primes.clone()], &self.chosen)
    }

    /// True with probability l(l1 - 1)/(l1(l - 1)), to 63 bits. A random point gives a kernel of order
    /// l with probability 1 - 1/l, so both happen with probability 1 - 1/l1.
    fn coin(&self, random: impl Iterator<Item = u64>) -> Mask {
        let toss = |(instance, random): (usize, u64)| {
            let limits = self.plan.coin_limits.iter().zip(&*self.chosen);
            let limit = limits.fold(0, |any, (limit, is)| any | limit & is.word(instance));
            Choice::from_u64_lt(random >> 1, limit)
        };
        Mask::of(random.enumerate().map(toss))
    }

    /// Moves a real step's exponent towards zero.
    fn settle(&self, instance: usize, key: &mut Key) {
        let sign = self.negative.word(instance) as i32 | 1;
        for (exponent, &chosen) in key[self.plan.primes.clone()].iter_mut().zip(&*self.chosen) {
            *exponent = exponent.wrapping_sub(sign & (chosen & self.real).word(instance) as i32);
        }
    }
}

impl CtidhWalk {
    pub fn new(
        group: &GroupOrder,
        batches: &[PrimeBatch],
        (model, velu): (Model, Velu),
        shape: &Shape,
    ) -> Self {
        let mut start = 0;
        let batches = Vec::from_iter(batches.iter().map(|&PrimeBatch { size, bound }| {
            let primes = start..start + size;
            start += size;
            let [least, most] = [primes.start, primes.end - 1].map(|i| group.primes[i]);
            let grid = velu.grid([least, most], model, 2, shape);
            let chains = group.chains[primes.clone()].iter().map(AdditionChain::operations);
            let operations = u64::from(chains.max().unwrap_or(0));
            let multiplication = [1, 2].map(|points| operations * operation_cost(shape, points));
            let image = OddCosts::new(most, grid, model, shape).image;
            let (least, own) = (u128::from(least), &group.primes[primes.clone()]);
            let limit = |l: u128| (((l * (least - 1)) << 63) / (least * (l - 1))) as u64;
            let coin_limits = own.iter().map(|&l| limit(l.into())).collect();
            Plan { primes, coin_limits, bound, grid, multiplication, image }
        }));
        let used = batches.iter().filter(|plan| plan.bound > 0);
        let steps = used.map(|plan| (group.primes[plan.primes.start], plan.grid));
        Self { formulas: Formulas::new((model, velu), steps), batches }
    }

    /// Applies each instance's key, which is within the bounds, and leaves it zero. `random` gives each
    /// instance a fresh secret element, and fills a word for each of its batches in turn. `None` if the
    /// rounds pass any likely number, which shows that it is not random.
    pub fn act(
        &self,
        (w, group): (&Workspace, &GroupOrder),
        curve: Curve,
        keys: &mut [Key],
        mut random: impl FnMut(&mut [u64]) -> Fe,
    ) -> Option<(Curve, Vec<Vec<Attempt>>)> {
        let bounds = self.batches.iter().map(|plan| plan.bound);
        // For each batch, the steps that each instance has left.
        let mut left = Vec::from_iter(bounds.clone().map(|bound| vec![bound; keys.len()]));
        let (mut curve, mut attempts) = (w.var(curve), vec![Vec::new(); keys.len()]);
        let mut coins = Zeroizing::new(vec![0; keys.len() * left.len()]);
        // A step succeeds at least two times in three, so this is reached with a chance below 2^-256.
        for _ in 0..4 * bounds.max().unwrap_or(0) + 400 {
            checkpoint();
            let open = left.iter().enumerate().filter(|(_, left)| left.iter().any(|&n| n > 0));
            // Growing would leave a copy that is not wiped.
            let mut targets = Vec::with_capacity(left.len());
            targets.extend(open.map(|(b, left)| Target::new(b, &self.batches[b], keys, left)));
            if targets.is_empty() {
                return Some((curve.get(), attempts));
            }
            w.scope(|| {
                let points = curve.get().elligator(w, random(&mut coins));
                let round = Round { w, group, curve: &mut curve };
                round.run(points, targets, &coins, |target, succeeded| {
                    let own = left[target.batch].iter_mut().enumerate();
                    for (i, left) in own.filter(|(_, left)| **left > 0) {
                        let succeeded = succeeded.choice(i).to_bool();
                        attempts[i].push((target.batch, succeeded));
                        if succeeded {
                            *left -= 1;
                            target.settle(i, &mut keys[i]);
                        }
                    }
                });
            });
        }
        None
    }
}

struct Round<'a> {
    w: &'a Workspace<'a>,
    group: &'a GroupOrder,
    curve: &'a mut Var<Curve>,
}

impl Round<'_> {
    fn multiply(&self, points: &mut [Var<Pair>], chain: OneOf<AdditionChain>) {
        let (w, curve) = (self.w, self.curve.get());
        let formula = || Multiple { model: curve.model, constants: curve.doubling_form(w), chain };
        w.scope(|| map_all(w, &formula(), points));
    }

    /// Of a point and one of the twist, puts the target's first. The other is then not needed.
    fn narrow(&self, points: &mut [Var<Pair>], target: &Target) {
        let [first, second, ..] = points else { unreachable!("there are two sides") };
        self.w.cswap(first, second, target.negative);
    }

    /// Multiplies by all of p + 1 but the `targets`, which are in the primes' order.
    fn clear(&self, points: &mut [Var<Pair>], targets: &[Target]) {
        let (w, GroupOrder { chains, cofactor, .. }) = (self.w, self.group);
        for point in &mut *points {
            w.update(point, |point| self.curve.get().multiply_vartime(w, point, cofactor));
        }
        let is_idle = |i: &usize| targets.iter().all(|target| !target.plan.primes.contains(i));
        (0..chains.len())
            .filter(is_idle)
            .for_each(|i| self.multiply(points, OneOf::public(&chains[i])));
        for target in targets {
            // The i-th prime that is not the target is prime i before it, and prime i + 1 from it on.
            let mut passed = Mask::NONE;
            for (two, &chosen) in chains[target.plan.primes.clone()].windows(2).zip(&*target.chosen)
            {
                passed = passed | chosen;
                self.multiply(points, OneOf::new(two, &[!passed, passed]));
            }
        }
    }

    fn run(
        self,
        points: [Pair; 2],
        mut targets: Vec<Target>,
        coins: &[u64],
        mut report: impl FnMut(&Target, Mask),
    ) {
        let Self { w, group, .. } = self;
        // Each level of the stack is a point of each side, or one point if it serves one target.
        let mut stack = Vec::from(points.map(|point| w.var(point)));
        let mut live = targets.len().min(2);
        if let [only] = &targets[..] {
            self.narrow(&mut stack, only);
        }
        self.clear(&mut stack[..live], &targets);

        let descents = order(&mut targets);
        for (i, (target, descent)) in targets.iter().zip(descents).enumerate() {
            for range in descent {
                stack.resize_with(stack.len().max(live + 2), || w.reserve());
                let both = [live - 2, live - 1].map(|level| stack[level].get());
                let copy = w.scope(|| {
                    let both = w.var(both).get();
                    if let [only] = &targets[range.clone()] {
                        self.narrow(&mut stack[live - 2..], only);
                        live -= 1;
                    }
                    w.set_all(&mut stack[live..], both);
                    live..live + (range.start - i).min(2)
                });
                if copy.len() == 1 {
                    self.narrow(&mut stack[live..], target);
                }
                live = copy.end;
                for later in &targets[range] {
                    self.multiply(&mut stack[copy.clone()], later.one_of(&group.chains));
                }
            }
            live -= 1;
            let generator = stack[live].get();
            let infinite = w.is_zero(self.curve.get().model.orient(generator).z);
            let coins = coins.chunks(coins.len() / w.instances()).map(|own| own[target.batch]);
            let mut succeeded = !infinite & target.coin(coins) & target.active;
            // The coin makes this true at the rate of the batch's least prime, whatever the key.
            declassify(&mut succeeded);
            report(target, succeeded);

            let carried = &mut stack[..live];
            if w.occurs_vartime(succeeded) {
                let real = target.real & succeeded;
                w.update(self.curve, |curve| {
                    let mut images = Vec::from_iter(carried.iter().map(|point| w.var(point.get())));
                    let (degree, grid) = (target.one_of(&group.primes), target.plan.grid);
                    let codomain = Odd { curve, generator, degree, grid }.finish(w, &mut images);
                    // A dummy step drops its results.
                    carried.iter_mut().zip(&mut images).for_each(|(a, b)| w.cswap(a, b, real));
                    w.select(real, codomain, curve)
                });
            }
            // The other side's point, and after a dummy step both, still have this prime.
            self.multiply(carried, target.one_of(&group.chains));
        }
    }
}

/// Puts the targets in the cheaper of two orders, and returns that one's descents. Large primes first
/// leave short multiplications, but the last two isogenies map the fewest points.
fn order(targets: &mut [Target]) -> Vec<Vec<Range<usize>>> {
    let front = targets.len().saturating_sub(2);
    let ascending = strategy(targets);
    targets[..front].reverse();
    let mut best = strategy(targets);
    if ascending.0 < best.0 {
        targets[..front].reverse();
        best = ascending;
    }
    let mut descents = Vec::with_capacity(targets.len());
    descend(&mut descents, targets.len(), &best.1);
    descents
}

/// The cost and the splits of an optimal strategy. A part with one target needs one point and any
/// other two, so the bounds that `strategy::optimal` relies on do not hold.
fn strategy(targets: &[Target]) -> (u64, Vec<usize>) {
    let n = targets.len();
    // Running totals of multiplying one point and two, and of carrying one and two past a step.
    let mut totals = vec![[0; 4]];
    for (i, &Plan { multiplication: [one, two], image, .. }) in
        targets.iter().map(|t| t.plan).enumerate()
    {
        let costs = [one, two, one + image, two + 2 * image];
        totals.push(std::array::from_fn(|kind| totals[i][kind] + costs[kind]));
    }
    let mut best = vec![vec![(0, 0); n + 1]; n];
    for (i, j) in (0..n).rev().flat_map(|i| (i + 2..=n).map(move |j| (i, j))) {
        let split = |k: usize| {
            let (left, right) = (usize::from(k - i > 1), 2 + usize::from(j - k > 1));
            let own = totals[j][left] - totals[k][left] + totals[k][right] - totals[i][right];
            (own + best[i][k].0 + best[k][j].0, k)
        };
        best[i][j] = (i + 1..j).map(split).min().unwrap_or_default();
    }
    let (mut splits, mut pending) = (Vec::with_capacity(n), vec![(0, n)]);
    while let Some((i, j)) = pending.pop() {
        if j - i > 1 {
            splits.push(best[i][j].1);
            pending.extend([(best[i][j].1, j), (i, best[i][j].1)]);
        }
    }
    (best[0][n].0, splits)
}
