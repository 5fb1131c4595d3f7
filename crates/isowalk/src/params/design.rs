//! How to compute. No choice here changes a result.

use isowalk_kernels::Backend;
use num_bigint::BigUint;

use crate::field::Arithmetic;
use crate::integer::check_prime;
use crate::{Extension, Field, Modulus, Representation, Result};

/// The options that decide the cost of a computation. Each one left out is the fastest that
/// applies, by a fixed rule. One that this CPU or prime rules out is an error, and is never replaced.
///
/// ```
/// use isowalk::{Design, Params, broken::sidh::Sidh};
///
/// let design = Design::default().with_field("pmns:3x3".parse()?).with_extension("x2+3".parse()?);
/// let sidh = Sidh::new(&Params::preset("sikep503")?, &design)?;
/// assert_eq!(sidh.field().representation().to_string(), "pmns:3x3");
/// # Ok::<(), isowalk::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Design {
    /// The representation of Fp.
    pub field: Option<Representation>,
    /// The modulus that Fp2 is computed with. Values are mapped onto it and back.
    pub extension: Option<Extension>,
    /// The back end.
    pub backend: Option<Backend>,
}

impl Design {
    /// The same design in a named representation.
    #[must_use]
    pub fn with_field(mut self, field: Representation) -> Self {
        self.field = Some(field);
        self
    }

    /// The same design with a named extension.
    #[must_use]
    pub fn with_extension(mut self, extension: Extension) -> Self {
        self.extension = Some(extension);
        self
    }

    /// The same design on a named back end.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.backend = Some(backend);
        self
    }

    /// Fp for an odd prime, computed in this design.
    pub fn fp(&self, p: &BigUint) -> Result<Field> {
        check_prime(p)?;
        self.arithmetic().fp(p)
    }

    /// Fp2 for an odd prime, computed in this design. Its elements are written in `modulus`, which
    /// may be any irreducible quadratic, or by default in that of [`Field::fp2`].
    pub fn fp2(&self, p: &BigUint, modulus: Option<&Modulus>) -> Result<Field> {
        check_prime(p)?;
        self.arithmetic().fp2(p, modulus)
    }

    pub(crate) fn arithmetic(&self) -> Arithmetic {
        Arithmetic { representation: self.field, extension: self.extension, backend: self.backend }
    }
}
