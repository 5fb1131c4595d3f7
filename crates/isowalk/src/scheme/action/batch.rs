//! Batches of CSIDH and CTIDH.

use rand_core::TryCryptoRng;

use super::group_action::draw_seed;
use super::walker::Walker;
use super::{Ctidh, GroupAction, KeyPair, PublicKey, SecretKey};
use crate::Result;
use crate::isogeny::Attempt;
use crate::scheme::SharedSecret;
use crate::scheme::batch::{Batched, cached};

impl Batched for GroupAction {
    type Core = Walker;

    fn core(&self, in_lanes: bool) -> Result<&Walker> {
        if !in_lanes {
            return Ok(&self.walker);
        }
        let walker = cached(&self.in_lanes, || {
            let field = self.design.arithmetic().in_lanes().fp(self.params().p())?;
            Ok(Walker::new(field, self.params(), (self.walker.model, self.design.velu())))
        });
        walker.as_ref().map_err(Clone::clone)
    }

    fn lanes(&self) -> usize {
        self.lanes()
    }

    fn threads(&self) -> usize {
        self.threads
    }
}

/// [Batches](crate#batches), of which each gives what the single calls give in turn.
impl GroupAction {
    /// How many items of a batch one thread computes at once. For CSIDH that is one, since its
    /// work follows its key.
    pub fn lanes(&self) -> usize {
        match self.params().scheme() {
            crate::Scheme::Ctidh => self.field().backend().lanes(),
            _ => 1,
        }
    }

    /// The threads that a batch computes on: those of the design, but no more than there are cores.
    pub fn threads_used(&self) -> usize {
        self.threads
    }

    /// [`GroupAction::decode_public`] of each key.
    pub fn decode_public_batch(
        &self,
        keys: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Vec<Result<PublicKey>> {
        let keys = keys.into_iter().map(|bytes| self.read_public(bytes.as_ref()));
        let check = |walker: &Walker, keys: &[&PublicKey]| {
            walker.check_curves_vartime(&Vec::from_iter(keys.iter().map(|key| &key.a)))
        };
        self.check_batch(keys, check).into_vec()
    }

    /// So many key pairs.
    pub fn keygen_batch_vartime(
        &self,
        count: usize,
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<Vec<KeyPair>> {
        self.actor_vartime().keygen_batch(count, rng)
    }

    /// The public key of each secret.
    pub fn public_key_batch_vartime<'a>(
        &self,
        secrets: impl IntoIterator<Item = &'a SecretKey>,
    ) -> Vec<Result<PublicKey>> {
        self.actor_vartime().public_key_batch(secrets)
    }

    /// [`GroupAction::derive_vartime`] of each secret and its peer's key.
    pub fn derive_batch_vartime<'a>(
        &self,
        pairs: impl IntoIterator<Item = (&'a SecretKey, &'a PublicKey)>,
    ) -> Vec<Result<SharedSecret>> {
        self.actor_vartime().derive_batch(pairs)
    }

    /// [`GroupAction::derive_raw_vartime`] of each.
    pub fn derive_raw_batch_vartime<'a>(
        &self,
        pairs: impl IntoIterator<Item = (&'a SecretKey, &'a PublicKey)>,
    ) -> Vec<Result<SharedSecret>> {
        self.actor_vartime().derive_raw_batch(pairs)
    }

    /// [`GroupAction::blind_vartime`] of each factor and its key.
    pub fn blind_batch_vartime<'a>(
        &self,
        pairs: impl IntoIterator<Item = (&'a SecretKey, &'a PublicKey)>,
    ) -> Vec<Result<PublicKey>> {
        self.actor_vartime().blind_batch(pairs)
    }
}

/// [Batches](crate#batches), in constant time. The instances of a group run in lockstep, each with
/// points of its own.
impl Ctidh {
    /// So many key pairs.
    pub fn keygen_batch(
        &self,
        count: usize,
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<Vec<KeyPair>> {
        self.actor().keygen_batch(count, rng)
    }

    /// The public key of each secret.
    pub fn public_key_batch<'a>(
        &self,
        secrets: impl IntoIterator<Item = &'a SecretKey>,
    ) -> Vec<Result<PublicKey>> {
        self.actor().public_key_batch(secrets)
    }

    /// [`Ctidh::derive`] of each secret and its peer's key.
    pub fn derive_batch<'a>(
        &self,
        pairs: impl IntoIterator<Item = (&'a SecretKey, &'a PublicKey)>,
    ) -> Vec<Result<SharedSecret>> {
        self.actor().derive_batch(pairs)
    }

    /// [`Ctidh::derive_raw`] of each.
    pub fn derive_raw_batch<'a>(
        &self,
        pairs: impl IntoIterator<Item = (&'a SecretKey, &'a PublicKey)>,
    ) -> Vec<Result<SharedSecret>> {
        self.actor().derive_raw_batch(pairs)
    }

    /// [`Ctidh::blind`] of each factor and its key.
    pub fn blind_batch<'a>(
        &self,
        pairs: impl IntoIterator<Item = (&'a SecretKey, &'a PublicKey)>,
    ) -> Vec<Result<PublicKey>> {
        self.actor().blind_batch(pairs)
    }

    /// The curve of each secret's public key, and all that its action reveals, with the points drawn
    /// from `rng`. There is one secret, or one for each lane. For tests only.
    #[doc(hidden)]
    pub fn trace(
        &self,
        secrets: &[&SecretKey],
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<Vec<(SharedSecret, Vec<Attempt>)>> {
        let task = |secret| self.task_with_seed(&[secret], None, || draw_seed(rng));
        let tasks = secrets.iter().copied().map(task).collect::<Result<Vec<_>>>()?;
        self.core(tasks.len() > 1)?.run(&Vec::from_iter(&tasks), &self.scale[0])
    }
}
