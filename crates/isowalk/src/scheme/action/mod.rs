//! CSIDH and CTIDH: key exchange by the class group's action on supersingular curves over Fp
//! (Castryck, Lange, Martindale, Panny and Renes 2018; Banegas and others 2021).
//!
//! The attacks on SIDH do not apply. But **the quantum security of these sizes is disputed, and this
//! code has had no audit**. [`Ctidh`] runs in constant time. [`Csidh`] does not: its time reveals its
//! secret key, so its functions are named `_vartime`.
//!
//! ```
//! use isowalk::{ActionParams, Ctidh, Design, SysRng};
//!
//! let ctidh = Ctidh::new(&ActionParams::preset("ctidh-512")?, &Design::default())?;
//! let (alice, bob) = (ctidh.keygen(&mut SysRng)?, ctidh.keygen(&mut SysRng)?);
//!
//! // A key that comes from a peer is validated as it is decoded.
//! let received = ctidh.decode_public(bob.public.as_bytes())?;
//! assert_eq!(ctidh.derive(&alice.secret, &received)?, ctidh.derive(&bob.secret, &alice.public)?);
//! # Ok::<(), isowalk::Error>(())
//! ```

mod actor;
mod batch;
mod exponents;
mod group_action;
mod keys;
mod walker;

use std::ops::Deref;

use rand_core::TryCryptoRng;

pub use group_action::GroupAction;
pub use keys::{Encoding, KeyPair, PublicKey, SecretKey};

use super::SharedSecret;
use crate::error::ensure;
use crate::{ActionParams, Design, Result, Scheme};

/// CSIDH, **in variable time**. Its methods are those of [`GroupAction`].
pub struct Csidh(GroupAction);

/// CTIDH, in constant time, with the keys and results of highctidh. Decoding and sizes are methods of
/// [`GroupAction`].
///
/// Each action takes its random points from the system's generator. They never change a result.
pub struct Ctidh(GroupAction);

macro_rules! scheme {
    ($name:ident, $example:literal) => {
        impl $name {
            /// Builds the field and chooses the formulas. Parameters of another scheme, and a design
            /// that does not apply, are errors.
            pub fn new(params: &ActionParams, design: &Design) -> Result<Self> {
                let (name, scheme, own) = (params.name(), params.scheme(), Scheme::$name);
                ensure!(
                    scheme == own,
                    Unsupported,
                    "{name} is for {scheme}: use parameters for {own}, such as {}",
                    $example
                );
                GroupAction::new(params, design).map(Self)
            }

            /// The same scheme with another encoding of curves.
            #[must_use]
            pub fn with_encoding(self, encoding: Encoding) -> Self {
                Self(self.0.with_encoding(encoding))
            }
        }

        impl Deref for $name {
            type Target = GroupAction;

            fn deref(&self) -> &GroupAction {
                &self.0
            }
        }
    };
}
scheme!(Csidh, "csidh-512");
scheme!(Ctidh, "ctidh-512");

impl Ctidh {
    /// Draws a uniform secret whose public key is not the start curve.
    pub fn keygen(&self, rng: &mut (impl TryCryptoRng + ?Sized)) -> Result<KeyPair> {
        self.actor().keygen(rng)
    }

    /// The public key of a secret.
    pub fn public_key(&self, secret: &SecretKey) -> Result<PublicKey> {
        self.actor().public_key(secret)
    }

    /// highctidh's `dh`: SHAKE256 of [`Ctidh::derive_raw`], as long as a public key.
    pub fn derive(&self, secret: &SecretKey, peer: &PublicKey) -> Result<SharedSecret> {
        self.actor().derive(secret, peer)
    }

    /// The shared curve, encoded as a public key is.
    pub fn derive_raw(&self, secret: &SecretKey, peer: &PublicKey) -> Result<SharedSecret> {
        self.actor().derive_raw(secret, peer)
    }

    /// highctidh's `blind`: a public key that `factor` has acted on. The result is taken to be
    /// public, so use [`Ctidh::derive_raw`] where it is a secret.
    pub fn blind(&self, factor: &SecretKey, key: &PublicKey) -> Result<PublicKey> {
        self.actor().blind(factor, key)
    }

    /// highctidh's `blind_dh`: the shared curve that `factor` has acted on too, with no hash.
    pub fn blind_dh(
        &self,
        factor: &SecretKey,
        secret: &SecretKey,
        peer: &PublicKey,
    ) -> Result<SharedSecret> {
        self.actor().blind_dh(factor, secret, peer)
    }
}
