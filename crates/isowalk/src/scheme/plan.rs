//! How each phase of SIDH finds its kernel and walks: the variants of Cervantes-Vázquez,
//! Ochoa-Jiménez and Rodríguez-Henríquez (2020), and their modelled costs.

use std::sync::Arc;

use isowalk_kernels::Shape;

use super::scalar::Range;
use crate::Result;
use crate::curve::{Model, ladder_cost, multiplication_cost};
use crate::error::ensure;
use crate::integer::PrimePower;
use crate::isogeny::{Chain, Tally, Threads};
use crate::params::{Design, Params, Party, Variant};

/// One party's key generation or derivation.
#[derive(Clone)]
pub struct Route {
    /// Whether each prime power has a ladder and a generator of its own.
    pub split: bool,
    /// Whether a helper takes the doublings of the one ladder, when those are not in a table.
    pub shares_doublings: bool,
    pub chain: Arc<Chain>,
}

pub struct Plan {
    pub model: Model,
    pub variant: Variant,
    /// For each party, key generation and then derivation.
    pub routes: [[Route; 2]; 2],
    tallies: [[Tally; 2]; 2],
}

impl Plan {
    pub fn new(params: &Params, design: &Design, shape: &Shape, threads: Threads) -> Result<Self> {
        let factors = |party| params.torsion(party).factors();
        // From degree 7 on, the kernel polynomial's codomain takes more products than Edwards's.
        let large = Party::BOTH.into_iter().flat_map(factors).any(|power| power.prime > 5);
        let model = design.model.unwrap_or(if large {
            Model::MontgomeryEdwards
        } else {
            Model::Montgomery
        });
        let extended = Party::BOTH.into_iter().any(|party| factors(party).len() > 1);
        let candidates = match design.variant {
            Some(variant) => vec![variant],
            None if extended => Variant::ALL.to_vec(),
            None => vec![Variant::Naive],
        };
        ensure!(
            extended || candidates == [Variant::Naive],
            Unsupported,
            "the {} variant splits a degree into its prime powers, and each degree of {} has only \
             one: use naive, or a preset such as esidh-p443",
            candidates[0],
            params.name()
        );

        // For each party, the route with one generator and the one with a generator for each part.
        let options = Party::BOTH.map(|party| {
            let route = |parts: &[&[PrimePower]]| Route {
                split: parts.len() > 1,
                shares_doublings: parts.len() == 1
                    && threads.count > 1
                    && ladder_cost(shape, false) > threads.handover / 2,
                chain: Chain::new(parts, model, shape, threads).into(),
            };
            let (whole, parts) =
                (route(&[factors(party)]), Vec::from_iter(factors(party).chunks(1)));
            [whole.clone(), if parts.len() > 1 { route(&parts) } else { whole }]
        });
        let plans = candidates.into_iter().map(|variant| {
            let splits = [variant != Variant::Naive, variant == Variant::Parallel];
            let routes =
                options.each_ref().map(|both| splits.map(|split| both[usize::from(split)].clone()));
            let tallies = Party::BOTH.map(|party| {
                let phase = |i: usize| {
                    tally(params, party, &routes[party as usize][i], i == 0, (shape, threads))
                };
                [phase(0), phase(1)]
            });
            Self { model, variant, routes, tallies }
        });
        let time =
            |plan: &Self| plan.tallies.as_flattened().iter().map(|t| t.critical_path).sum::<u64>();
        Ok(plans.min_by_key(time).expect("there is a candidate"))
    }
}

/// The ladders and the walk. Decoding, inversions and square roots are left out.
fn tally(
    params: &Params,
    party: Party,
    route: &Route,
    keygen: bool,
    (shape, threads): (&Shape, Threads),
) -> Tally {
    let (torsion, per_bit) = (params.torsion(party), ladder_cost(shape, !keygen));
    let (factors, bits) = (torsion.factors(), Range::new(torsion).bits());
    let mut tally = route.chain.tally(if keygen { 3 } else { 0 });
    if route.shares_doublings && !keygen {
        let half = bits * ladder_cost(shape, false);
        tally += Tally { work: 2 * half, ..Tally::serial(half) };
        return tally;
    }
    if !route.split {
        tally += Tally::serial(bits * per_bit);
        return tally;
    }
    let clearing =
        |power: &PrimePower| u64::from(power.exponent) * multiplication_cost(shape, power.prime);
    let all: u64 = factors.iter().map(clearing).sum();
    let ladder = |power: &PrimePower| {
        (power.value() - 1u8).bits().min(bits) * per_bit
            + if keygen { 0 } else { all - clearing(power) }
    };
    let shares = factors.chunks(factors.len().div_ceil(threads.count));
    tally.work += factors.iter().map(ladder).sum::<u64>();
    tally.critical_path += shares.map(|powers| powers.iter().map(ladder).sum()).max().unwrap_or(0);
    tally
}

/// The strategy of one phase of SIDH, with its **modelled** cost in word products. The model has the
/// ladders and the walk, takes every thread to have a core, and has a fixed cost for each job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Strategy {
    /// `keygen_alice`, `keygen_bob`, `derive_alice` or `derive_bob`.
    pub phase: String,
    /// The curve model, as resolved.
    pub model: Model,
    /// The variant, as resolved.
    pub variant: Variant,
    /// The degree of each step.
    pub steps: Vec<u32>,
    /// A point whose order is that of steps i..j is multiplied down to the order of i..k, and is
    /// mapped through those to serve k..j. These are the k, in the order that a walk meets them.
    pub splits: Vec<usize>,
    /// How often a point is multiplied by the degree of a step.
    pub multiplications: u64,
    /// How often a point is mapped through a step.
    pub images: u64,
    /// The cost of this strategy on one thread.
    pub work: u64,
    /// The longest path through it when the threads share the images and the ladders.
    pub critical_path: u64,
}

impl Strategy {
    /// The four phases for a design with any number of threads, however many cores there are.
    pub fn of_phases(params: &Params, design: &Design) -> Result<Vec<Self>> {
        let field = design.arithmetic().fp2(params.p(), Some(params.modulus()))?;
        let plan =
            Plan::new(params, design, field.shape(), Threads::new(design.checked_threads()?))?;
        let phases = [(0, "keygen"), (1, "derive")].into_iter();
        let phases = phases.flat_map(|phase| Party::BOTH.map(|party| (phase, party)));
        let describe = |((i, name), party): ((usize, &str), Party)| {
            let chain = &plan.routes[party as usize][i].chain;
            let Tally { multiplications, images, work, critical_path } =
                plan.tallies[party as usize][i];
            Self {
                phase: format!("{name}_{}", party.name()),
                model: plan.model,
                variant: plan.variant,
                steps: chain.steps().iter().map(|step| step.0).collect(),
                splits: chain.splits(),
                multiplications,
                images,
                work,
                critical_path,
            }
        };
        Ok(phases.map(describe).collect())
    }
}
