//! From a user's choices to a field: fills in the defaults, refuses what does not apply, composes
//! the engine, and tests it.

use isowalk_kernels::{Backend, Engine, Ring, has_golden_kernels};
use num_bigint::{BigInt, BigUint};

use super::extension::{Adaptor, check_modulus, default_modulus};
use super::isomorphism::Isomorphism;
use super::representation::Builder;
use super::{Extension, Field, Inner, Modulus, Quadratic, Representation, Workspace};
use crate::Result;
use crate::error::{ensure, error};
use crate::integer::residue;
use crate::text::alternatives;

/// How to compute in a field. Each choice left out is the fastest that applies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arithmetic {
    pub representation: Option<Representation>,
    pub extension: Option<Extension>,
    pub backend: Option<Backend>,
}

impl Arithmetic {
    /// Fp for a prime.
    pub fn fp(self, p: &BigUint) -> Result<Field> {
        ensure!(self.extension.is_none(), Unsupported, "Fp takes no extension: leave it out");
        let direct = matches!(self.representation, Some(Representation::Pmns2(_)));
        ensure!(!direct, Unsupported, "pmns2 holds only Fp2: use pmns for Fp");
        let (builder, backend) = self.resolve(p)?;
        base_field(p, &builder, backend)
    }

    /// Fp2 for a prime, with elements written in `modulus` or in the default one.
    pub fn fp2(self, p: &BigUint, modulus: Option<&Modulus>) -> Result<Field> {
        let (builder, backend) = self.resolve(p)?;
        let modulus = check_modulus(&modulus.cloned().unwrap_or_else(|| default_modulus(p)), p)?;
        let base = base_field(p, &builder, backend)?;
        let (engine, extension, isomorphism) = match builder.direct(backend) {
            Some((engine, own)) => {
                let fault = "pmns2 holds Fp2 directly and takes no extension";
                ensure!(
                    self.extension.is_none(),
                    Unsupported,
                    "{fault}: leave it out, or use pmns"
                );
                (engine, None, Isomorphism::new(&base, &modulus, &own, [[1, 0], [0, 1]]))
            }
            None => {
                let chosen = self.extension.map_or(Ok(Extension::fastest(p)), |e| e.check(p))?;
                let map = Isomorphism::new(&base, &modulus, &chosen.modulus(), chosen.basis());
                (extend(p, &builder, chosen, backend)?, Some(chosen), map)
            }
        };
        let quadratic = Quadratic { base, modulus, extension, isomorphism };
        tested(Inner::new(p, builder.name(), backend, engine, Some(quadratic)))
    }

    fn resolve(self, p: &BigUint) -> Result<(Builder, Backend)> {
        ensure!(p.bit(0), Unsupported, "p must be odd");
        let representation = self.representation.unwrap_or(Representation::Montgomery);
        let builder = Builder::new(representation, p)?;
        let has_kernels =
            |b: Backend| b.is_scalar() || representation == Representation::Montgomery;
        let applicable =
            || Backend::available().filter(|&b| p.bits() <= b.max_bits() && has_kernels(b));
        let backend = self.backend.or_else(|| applicable().next()).unwrap_or(Backend::Portable);
        let fault = if !has_kernels(backend) {
            format!("the {backend} back end has no kernels for {representation}")
        } else if let Err(cause) = backend.check(p) {
            cause.to_string()
        } else {
            return Ok((builder, backend));
        };
        Err(error!(Unsupported, "{fault}: use {}", alternatives(applicable())))
    }
}

fn base_field(p: &BigUint, builder: &Builder, backend: Backend) -> Result<Field> {
    tested(Inner::new(p, builder.name(), backend, builder.fp(p, backend)?, None))
}

/// An engine with kernels of its own for the extension, or else the general adaptor.
fn extend(
    p: &BigUint,
    builder: &Builder,
    extension: Extension,
    backend: Backend,
) -> Result<Box<dyn Engine>> {
    let fused = match (builder, extension) {
        (_, Extension::COMPLEX) => builder.complex(p, backend)?,
        (Builder::Montgomery, Extension::GOLDEN) if has_golden_kernels(p, backend) => {
            Some(Builder::montgomery(p, Ring::Golden, backend)?)
        }
        _ => None,
    };
    fused.map_or_else(|| Ok(Box::new(Adaptor::new(builder.fp(p, backend)?, extension)) as _), Ok)
}

fn tested(inner: Inner) -> Result<Field> {
    let field = Field(inner.into());
    let (representation, backend) = (field.representation(), field.backend());
    ensure!(
        products_are_right(&field),
        Unsupported,
        "{representation} on the {backend} back end failed its self-test: use another"
    );
    Ok(field)
}

/// Compares products and squares with big integers, alone and in a group that fills every lane.
pub(super) fn products_are_right(field: &Field) -> bool {
    let p = field.characteristic();
    let values = [[p - 1u8, p / 3u8], [p / 5u8, p - 2u8]].map(|c| c[..field.degree()].to_vec());
    let product = |i: usize, j: usize| match (field.modulus(), &values[i][..], &values[j][..]) {
        (Some(modulus), [a0, a1], [b0, b1]) => {
            let ([c, b, _], top) = (modulus.coefficients(), BigInt::from(a1 * b1));
            let low = [a0 * b0, a0 * b1 + a1 * b0].map(BigInt::from);
            low.iter().zip([c, b]).map(|(low, m)| residue(&(low - m * &top), p)).collect()
        }
        (_, a, b) => vec![&a[0] * &b[0] % p],
    };
    let expected = [[0, 1], [1, 1], [0, 0]].map(|[i, j]| field.to_limbs(&product(i, j)));
    let w = Workspace::new(field);
    let [a, b] = values.each_ref().map(|value| w.constant(value));
    let mut results = vec![(w.mul(a, b), 0), (w.sqr(a), 2)];
    if w.width() > 1 {
        let (group, is_b) = ([a, b, b, a, b, a, a, b], [0, 1, 1, 0, 1, 0, 0, 1]);
        results.extend(w.mul(group, [b; 8]).into_iter().zip(is_b));
        results.extend(w.sqr(group).into_iter().zip(is_b.map(|is_b| 2 - is_b)));
    }
    results.into_iter().all(|(result, index)| *w.export(result) == expected[index])
}
