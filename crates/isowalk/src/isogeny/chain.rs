//! The one walker of smooth-degree isogenies.

use std::ops::Range;
use std::sync::Arc;

use isowalk_kernels::Shape;

use super::cost::{StepCosts, Tally, Threads};
use super::step::{Isogeny, Step};
use super::strategy::{self, Weights};
use super::velu::{Grid, Velu};
use crate::curve::{Curve, Model};
use crate::field::{Crew, Fe, Job, Pair, Var, Workspace};
use crate::integer::PrimePower;
use crate::interrupt::checkpoint;

/// The steps of an isogeny of one degree, and the strategy for one engine and number of threads.
/// All are public, so a walk does the same work for every kernel.
pub struct Chain {
    steps: Vec<Step>,
    costs: Vec<StepCosts>,
    threads: Threads,
    generators: usize,
    /// What comes before each step: a stack of multiples of the generators gains its top one times
    /// the degrees of each range in turn. The step then pops the top one, which spans its kernel.
    descents: Vec<Vec<Range<usize>>>,
}

impl Chain {
    /// For a kernel with one generator for each of the coprime `parts` of the degree.
    ///
    /// On one thread the strategy is optimal. Threads share the images and not the multiplications,
    /// so for N of them it is the one with the least critical path among those that are optimal when
    /// a multiplication costs from 1 to 2N times as much, and at most 32 times.
    pub fn new(
        parts: &[&[PrimePower]],
        formulas: (Model, Velu),
        shape: &Shape,
        threads: Threads,
    ) -> Self {
        Self::with_costs(parts, |step| StepCosts::new(step, formulas, shape), threads)
    }

    /// The same for any costs.
    pub fn with_costs(
        parts: &[&[PrimePower]],
        costs: impl Fn(Step) -> StepCosts,
        threads: Threads,
    ) -> Self {
        let parts = Vec::from_iter(parts.iter().map(|part| Step::all(part)));
        let steps = parts.concat();
        let runs = steps.chunk_by(Step::eq);
        let costs = Vec::from_iter(runs.flat_map(|run| vec![costs(run[0]); run.len()]));
        let with_weight = |quarters: u64| {
            let mut descents = Vec::with_capacity(steps.len());
            for part in &parts {
                let weights = costs[descents.len()..][..part.len()].iter().map(|costs| Weights {
                    multiplication: costs.multiplication * quarters,
                    image: costs.image * 4,
                });
                descend(&mut descents, part.len(), &strategy::optimal(&Vec::from_iter(weights)));
            }
            Self {
                steps: steps.clone(),
                costs: costs.clone(),
                threads,
                generators: parts.len(),
                descents,
            }
        };
        let n = threads.count as u64;
        if n == 1 {
            return with_weight(4);
        }
        let weights = [4, 5, 6, 8, 12, 16, 24, 32, 64, 128];
        let candidates = weights.into_iter().filter(|&quarters| quarters <= 8 * n).map(with_weight);
        // Key generation maps three more points, and derivation none.
        let time = |chain: &Self| chain.tally(3).critical_path + chain.tally(0).critical_path;
        candidates.min_by_key(time).expect("there are candidates")
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn is_for_one_thread(&self) -> bool {
        self.threads.count == 1
    }

    /// The steps whose formulas depend on the design: the odd degrees above 3.
    pub fn odd_steps(&self) -> impl Iterator<Item = (u32, Grid)> {
        let steps = self.steps.iter().zip(&self.costs).filter(|(step, _)| step.0 > 4);
        steps.map(|(step, costs)| (step.0, costs.grid))
    }

    /// In the order that a walk meets them.
    pub fn splits(&self) -> Vec<usize> {
        self.descents.iter().flatten().map(|range| range.start).collect()
    }

    /// The descent before step i, which is empty after the last step.
    fn descent(&self, i: usize) -> &[Range<usize>] {
        self.descents.get(i).map_or(&[], Vec::as_slice)
    }

    fn descent_cost(&self, i: usize) -> u64 {
        let steps = self.descent(i).iter().flat_map(|range| &self.costs[range.clone()]);
        steps.map(|costs| costs.multiplication).sum()
    }

    /// The modelled cost of a walk that maps so many more points.
    pub fn tally(&self, points: usize) -> Tally {
        let (mut tally, mut carried) =
            (Tally::serial(self.descent_cost(0)), points + self.generators);
        for (i, costs) in self.costs.iter().enumerate() {
            carried = carried + self.descent(i).len() - 1;
            let time = |threads| costs.share(carried, self.descent_cost(i + 1), threads).1;
            tally += Tally {
                multiplications: self.descent(i).iter().map(|range| range.len() as u64).sum(),
                images: carried as u64,
                work: time(Threads::ONE),
                critical_path: time(self.threads),
            };
        }
        tally
    }

    /// The codomain of the isogeny whose kernel the `generators` span, and the images of `points`.
    pub fn walk<const K: usize>(
        &self,
        (w, crew): (&Workspace, &mut Crew),
        curve: Curve,
        generators: &[Pair],
        points: [Pair; K],
    ) -> (Curve, [Pair; K]) {
        let mut curve = w.var(curve);
        // The points, then the stack of multiples, then room for it to grow.
        let all = points.iter().chain(generators.iter().rev());
        let mut carried: Vec<Var<Pair>> = all.map(|&point| w.var(point)).collect();
        let mut live = carried.len();
        // `stack` starts with the top multiple.
        let descend = |curve: Curve, i: usize, stack: &mut [Var<Pair>]| {
            for (level, range) in self.descent(i).iter().enumerate() {
                let (point, steps) = (stack[level].get(), &self.steps[range.clone()]);
                w.update(&mut stack[level + 1], |_| multiply(w, curve, point, steps));
            }
        };
        carried.resize_with(live + self.descent(0).len(), || w.reserve());
        descend(curve.get(), 0, &mut carried[live - 1..]);

        let threads = Threads { count: crew.helpers() + 1, ..self.threads };
        for (i, &step) in self.steps.iter().enumerate() {
            checkpoint();
            live = live + self.descent(i).len() - 1;
            carried
                .resize_with(carried.len().max(live + self.descent(i + 1).len()), || w.reserve());
            w.update(&mut curve, |curve| {
                let (isogeny, kept) =
                    Isogeny::new(w, (step, self.costs[i].grid), curve, carried[live].get());
                let each = match threads.count {
                    1 => 0,
                    _ => self.costs[i].share(live, self.descent_cost(i + 1), threads).0,
                };
                // The next descent needs the top multiple, and runs while the helpers map the rest.
                let given = (live - self.descent(i + 1).len().min(1)).min(each * crew.helpers());
                let (given, own) = carried.split_at_mut(given);
                let count = live - given.len();
                share_images((w, crew), isogeny, given, each, || {
                    let codomain = isogeny.finish(w, curve, kept, &mut own[..count]);
                    descend(codomain, i + 1, &mut own[count.saturating_sub(1)..]);
                    codomain
                })
            });
        }
        (curve.get(), std::array::from_fn(|i| carried[i].get()))
    }

    /// Two walks in step on one thread, of which the first maps `points`. A doubling is three pairs of
    /// products that wait for each other, so it takes two walks to fill a vector's lanes.
    pub fn walk_both<const K: usize>(
        &self,
        w: &Workspace,
        curves: [Curve; 2],
        generators: [&[Pair]; 2],
        points: [Pair; K],
    ) -> ([Curve; 2], [Pair; K]) {
        let mut curves = curves.map(|curve| w.var(curve));
        // As in `walk`, with `height` multiples above each walk's points.
        let mut carried = [(&points[..], generators[0]), (&[], generators[1])].map(|(a, b)| {
            Vec::from_iter(a.iter().chain(b.iter().rev()).map(|&point| w.var(point)))
        });
        let (below, mut height) = ([K, 0], self.generators);
        for (i, &step) in self.steps.iter().enumerate() {
            checkpoint();
            for range in self.descent(i) {
                if carried[1].len() == height {
                    carried.iter_mut().for_each(|carried| carried.push(w.reserve()));
                }
                w.scope(|| {
                    let tops = [0, 1].map(|j| carried[j][below[j] + height - 1].get());
                    let curves = curves.each_ref().map(Var::get);
                    let multiples = multiply_each(w, curves, tops, &self.steps[range.clone()]);
                    (0..2).for_each(|j| w.set(&mut carried[j][below[j] + height], multiples[j]));
                });
                height += 1;
            }
            height -= 1;
            for ((curve, carried), below) in curves.iter_mut().zip(&mut carried).zip(below) {
                let (mapped, kernel) = carried.split_at_mut(below + height);
                w.update(curve, |curve| {
                    let formula = (step, self.costs[i].grid);
                    let (isogeny, kept) = Isogeny::new(w, formula, curve, kernel[0].get());
                    isogeny.finish(w, curve, kept, mapped)
                });
            }
        }
        (curves.each_ref().map(Var::get), std::array::from_fn(|i| carried[0][i].get()))
    }
}

/// Appends the descents of so many more steps, from their strategy.
pub(super) fn descend(descents: &mut Vec<Vec<Range<usize>>>, steps: usize, splits: &[usize]) {
    let start = descents.len();
    // For each multiple on the stack, where the steps that it serves end.
    let (mut ends, mut splits) = (vec![steps], splits.iter().copied());
    for i in 0..steps {
        let mut descent = Vec::new();
        while let Some(&end) = ends.last().filter(|&&end| end > i + 1)
            && let Some(split) = splits.next()
        {
            descent.push(start + split..start + end);
            ends.push(split);
        }
        ends.pop();
        descents.push(descent);
    }
}

/// Gives each helper up to `each` of the points to map, while `own` runs.
fn share_images(
    (w, crew): (&Workspace, &mut Crew),
    isogeny: Isogeny,
    given: &mut [Var<Pair>],
    each: usize,
    own: impl FnOnce() -> Curve,
) -> Curve {
    if given.is_empty() {
        return own();
    }
    let job = |points: &[Var<Pair>]| {
        let (mut inputs, attach) = isogeny.detach();
        let constants = inputs.len();
        inputs.extend(points.iter().flat_map(|point| point.get().handles()));
        let work = move |w: &Workspace, inputs: &[Fe]| {
            let mut points =
                Vec::from_iter(Pair::all(&inputs[constants..]).map(|point| w.var(point)));
            attach(inputs).map(w, &mut points);
            points.iter().flat_map(|point| point.get().handles()).collect()
        };
        Job { work: Arc::new(work), inputs }
    };
    let jobs = Vec::from_iter(given.chunks(each).map(job));
    let (codomain, images) = crew.share(w, &jobs, own);
    given.iter_mut().zip(Pair::all(&images)).for_each(|(point, image)| w.set(point, image));
    codomain
}

/// Multiplies by the degrees of `steps`. The 2s come last, so that no odd multiplication starts
/// from a point of order 2.
pub fn multiply(w: &Workspace, curve: Curve, point: Pair, steps: &[Step]) -> Pair {
    multiply_each(w, [curve], [point], steps)[0]
}

/// The same for a point on each curve, with their doublings side by side.
fn multiply_each<const K: usize>(
    w: &Workspace,
    curves: [Curve; K],
    points: [Pair; K],
    steps: &[Step],
) -> [Pair; K] {
    steps.chunk_by(Step::eq).rfold(points, |points, run| {
        let (prime, exponent) = run[0].prime_power();
        let times = exponent * run.len();
        match prime {
            2 => Curve::double_each(curves, w, points, times),
            _ => std::array::from_fn(|i| curves[i].multiply_by_prime(w, points[i], prime, times)),
        }
    })
}
