//! The action and the check of a curve, for each instance of one engine.

use isowalk_kernels::limbs;
use num_bigint::BigUint;
use zeroize::Zeroizing;

use super::exponents::Exponents;
use crate::curve::{Curve, Model};
use crate::error::{ensure, error};
use crate::field::{Fe, Field, Workspace};
use crate::isogeny::{Attempt, CsidhWalk, CtidhWalk, Formulas, Velu};
use crate::scheme::scalar::keep_low_bits;
use crate::scheme::{SeededRng, SharedSecret};
use crate::{ActionParams, Result, Scheme};

/// One instance's action.
pub struct Task<'a> {
    pub start: &'a BigUint,
    /// Lists that act in turn. The tasks of a group have as many.
    pub lists: Vec<Exponents>,
    /// What CTIDH's points and coins are expanded from.
    pub seed: Zeroizing<Vec<u8>>,
}

/// The encoding of a task's last curve's A times a scale, and CTIDH's attempts.
pub type Outcome = (SharedSecret, Vec<Attempt>);

enum Walk {
    Csidh(CsidhWalk),
    Ctidh(CtidhWalk),
}

pub struct Walker {
    params: ActionParams,
    pub field: Field,
    pub model: Model,
    walk: Walk,
}

impl Walker {
    /// For CSIDH the field has one instance.
    pub fn new(field: Field, params: &ActionParams, formulas: (Model, Velu)) -> Self {
        let (group, shape) = (params.group(), field.shape());
        let walk = match params.scheme() {
            Scheme::Ctidh => Walk::Ctidh(CtidhWalk::new(group, params.batches(), formulas, shape)),
            _ => Walk::Csidh(CsidhWalk::new(group, formulas, shape)),
        };
        Self { params: params.clone(), field, model: formulas.0, walk }
    }

    pub fn formulas(&self) -> &Formulas {
        match &self.walk {
            Walk::Csidh(walk) => &walk.formulas,
            Walk::Ctidh(walk) => &walk.formulas,
        }
    }

    /// Passes if every instance's A, which is below p, is a supersingular curve on the parameters' level.
    pub fn check_curves_vartime(&self, coefficients: &[&BigUint]) -> Result<()> {
        let (w, params) = (Workspace::new(&self.field), &self.params);
        let level = params.group().level_vartime(&w, w.constants(coefficients.iter().copied()));
        let level = level.map_err(|fault| error!(InvalidKey, "the curve {}", fault.describe()))?;
        // For p = 3 mod 8 every supersingular Montgomery curve is on the floor.
        ensure!(
            !params.p().bit(2) || level == params.level(),
            InvalidKey,
            "the curve is on the {}, and the keys of {} are on the {}",
            level.name(),
            params.name(),
            params.level().name()
        );
        Ok(())
    }

    /// CTIDH, in constant time. The parameters are CTIDH's.
    pub fn run(&self, tasks: &[&Task], scale: &BigUint) -> Result<Vec<Outcome>> {
        let Walk::Ctidh(walk) = &self.walk else { unreachable!("CSIDH has no constant time") };
        let mut streams = Vec::from_iter(tasks.iter().map(|t| SeededRng::new(&t.seed, "points")));
        self.run_lists(tasks, scale, |w, curve, keys| {
            let random = |coins: &mut [u64]| self.draw_round(w, &mut streams, coins);
            walk.act((w, self.params.group()), curve, keys, random).ok_or_else(|| {
                error!(Random, "the random points gave no kernel in hundreds of rounds")
            })
        })
    }

    /// Either scheme.
    pub fn run_vartime(&self, tasks: &[&Task], scale: &BigUint) -> Result<Vec<Outcome>> {
        let Walk::Csidh(walk) = &self.walk else { return self.run(tasks, scale) };
        self.run_lists(tasks, scale, |w, curve, keys| {
            Ok((walk.act_vartime(w, self.params.group(), curve, &mut keys[0]), vec![Vec::new()]))
        })
    }

    /// `act` applies one list of each task.
    fn run_lists(
        &self,
        tasks: &[&Task],
        scale: &BigUint,
        mut act: impl FnMut(&Workspace, Curve, &mut [Exponents]) -> Result<(Curve, Vec<Vec<Attempt>>)>,
    ) -> Result<Vec<Outcome>> {
        let w = &Workspace::new(&self.field);
        assert_eq!(tasks.len(), w.instances());
        let mut attempts = vec![Vec::new(); tasks.len()];
        let mut curve = Curve::in_model(w, self.model, w.constants(tasks.iter().map(|t| t.start)));
        for list in 0..tasks[0].lists.len() {
            let mut keys = Vec::from_iter(tasks.iter().map(|task| task.lists[list].clone()));
            (curve, attempts) = act(w, curve, &mut keys)?;
        }
        let scale = w.constant(std::slice::from_ref(scale));
        let encoded = w.encode_each(&[w.mul(w.affine(curve.coefficient(w)), scale)]);
        Ok(encoded.into_iter().map(SharedSecret).zip(attempts).collect())
    }

    /// Fills each instance's coins from its own stream, and gives it an element below the largest
    /// power of 2 in the field. That is at least half of it, and Elligator treats u and -u alike.
    fn draw_round(&self, w: &Workspace, streams: &mut [SeededRng], coins: &mut [u64]) -> Fe {
        let (count, length) = (coins.len() / streams.len(), self.field.encoded_len());
        let mut words = Zeroizing::new(vec![0; 8 * count]);
        let mut elements = Zeroizing::new(vec![0; streams.len() * length]);
        for (i, stream) in streams.iter_mut().enumerate() {
            stream.fill(&mut words);
            limbs::read_bytes(&mut coins[i * count..][..count], &words);
            let element = &mut elements[i * length..][..length];
            stream.fill(element);
            keep_low_bits(element, self.params.p().bits() - 1);
        }
        w.decode(&elements).0
    }
}
