//! What one number is good for.

use isowalk::probe::{self, factor, product};
use isowalk::{BigUint, Extension, Model, PrimePower, Representation, Result};
use isowalk_kernels::MAX_BITS;
use serde_json::{Value, json};

use super::{Primality, bits_of, degrees_json, proof};
use crate::error::require;

/// Trial division goes this far, in p and in p ± 1.
const SMALL: u32 = 1 << 20;

/// The facts about a number.
#[derive(Debug)]
#[non_exhaustive]
pub struct Check {
    /// The number.
    pub p: BigUint,
    /// Whether it is prime.
    pub primality: Primality,
    /// The least prime factor of a composite, if that is below 2^20.
    pub factor: Option<u32>,
    /// Its 64-bit words.
    pub limbs: u64,
    /// The unused bits of the top one.
    pub spare_bits: u64,
    /// The low zero words of p + 1 or p - 1.
    pub zero_words: u64,
    /// What applies to it, if it is an odd prime.
    pub uses: Option<Uses>,
}

/// The schemes and design options that apply to an odd prime.
#[derive(Debug)]
#[non_exhaustive]
pub struct Uses {
    /// The degrees that `params new` gives Alice and Bob, or why there are none.
    pub degrees: Result<[Vec<PrimePower>; 2]>,
    /// The extensions.
    pub extensions: Vec<Extension>,
    /// The representations, with each PMNS basis by its size.
    pub fields: Vec<Representation>,
    /// Those of them that are special PMNS bases.
    pub special_bases: Vec<Representation>,
    /// Why the radix representation does not apply, if it does not.
    pub radix: Result<()>,
    /// The curve models for SIDH, over Fp2.
    pub sidh_models: Vec<Model>,
    /// The curve models for CSIDH, over Fp.
    pub csidh_models: Vec<Model>,
}

/// Tests a number, and proves it prime if the factors of p + 1 or p - 1 below 2^20 pass its square root.
///
/// ```
/// let check = isowalk_lab::primes::check(&isowalk::parse_integer("2^320*3^94*5^67-1")?)?;
/// assert_eq!(check.factor, Some(11));
/// # Ok::<(), isowalk::Error>(())
/// ```
pub fn check(p: &BigUint) -> Result<Check> {
    let bits = p.bits();
    require!(bits <= MAX_BITS, Limit, "p has {bits} bits, and the limit is {MAX_BITS}");
    let (primality, factor) = primality(p);
    let is_odd = bits > 1 && p.bit(0);
    let even = is_odd.then(|| if p.bit(1) { p + 1u8 } else { p - 1u8 });
    Ok(Check {
        p: p.clone(),
        primality,
        factor,
        limbs: bits.div_ceil(64),
        spare_bits: bits.next_multiple_of(64) - bits,
        zero_words: even.and_then(|even| even.trailing_zeros()).unwrap_or(0) / 64,
        uses: (is_odd && primality.is_prime()).then(|| uses(p)),
    })
}

/// With the small factor of a composite.
pub(crate) fn primality(p: &BigUint) -> (Primality, Option<u32>) {
    if p.bits() < 2 {
        return (Primality::Composite, None);
    }
    let sides = [p + 1u8, p - 1u8].map(|even| factor(&even, SMALL).0);
    let above = product(&sides[0]) >= product(&sides[1]);
    let primality = proof::decide(p, above, || sides[usize::from(!above)].clone());
    let least = || factor(p, SMALL).0.first().map(|power| power.prime);
    (primality, (!primality.is_prime()).then(least).flatten())
}

fn uses(p: &BigUint) -> Uses {
    let bases = Vec::from_iter([1, 2].into_iter().flat_map(|k| probe::pmns_bases(p, k)));
    let degrees = probe::degrees(p);
    // Over Fp a Huff curve, like a second point of order 2, exists only on the surface, which takes
    // p = 7 mod 8. The formulas by way of Edwards curves need neither.
    let on_the_floor = [Model::Montgomery, Model::MontgomeryEdwards, Model::HuffEdwards];
    let has_odd_degree = || factor(&(p + 1u8), SMALL).0.len() > 1;
    let radix = isowalk::Design::default().with_field(Representation::Radix);
    Uses {
        extensions: probe::extensions(p),
        fields: probe::representations(p, &bases),
        special_bases: bases
            .iter()
            .filter(|b| b.is_special())
            .map(|b| b.representation())
            .collect(),
        radix: probe::field(p, &radix, false).map(drop),
        sidh_models: if degrees.is_ok() { Model::ALL.to_vec() } else { Vec::new() },
        csidh_models: match (p.bit(1) && has_odd_degree(), p.bit(2)) {
            (false, _) => Vec::new(),
            (true, false) => on_the_floor.to_vec(),
            (true, true) => Model::ALL.to_vec(),
        },
        degrees,
    }
}

impl Uses {
    /// The logarithms of the two degrees.
    pub fn degree_bits(&self) -> Option<[f64; 2]> {
        self.degrees.as_ref().ok().map(|degrees| degrees.each_ref().map(|degree| bits_of(degree)))
    }
}

impl Check {
    /// All of it.
    pub fn to_json(&self) -> Value {
        fn names(all: &[impl ToString]) -> Value {
            all.iter().map(ToString::to_string).collect()
        }
        let mut json = json!({
            "p": format!("{:#x}", self.p),
            "prime": self.primality.is_prime(),
            "proof": self.primality.proof(),
            "factor": self.factor.map(|factor| format!("{factor:#x}")),
            "bits": self.p.bits(),
            "limbs": self.limbs,
            "spare_bits": self.spare_bits,
            "zero_words": self.zero_words,
        });
        let Some(uses) = &self.uses else { return json };
        [json["degrees"], json["degree_expressions"]] =
            uses.degrees.as_ref().map(|both| degrees_json(both)).unwrap_or_default();
        json["degree_bits"] = json!(uses.degree_bits());
        json["balance"] = json!(uses.degree_bits().map(|[alice, bob]| (alice - bob).abs()));
        json["extensions"] = names(&uses.extensions);
        json["fields"] = names(&uses.fields);
        json["special_bases"] = names(&uses.special_bases);
        json["radix"] = uses.radix.is_ok().into();
        json["models"] =
            json!({ "sidh": names(&uses.sidh_models), "csidh": names(&uses.csidh_models) });
        json
    }
}
