//! The default split of N between the parties, where N is the one of p + 1 and p - 1 that 4 divides.
//!
//! Prime powers go, largest first, to the party that has less. Then each prime, largest first, is
//! left in the cofactor if the smaller degree keeps 7/8 of its bits without it.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::One;

use super::Party;
use super::complete::{MAX_PRIME_DEGREE, factor_degree, twist_fault};
use crate::Result;
use crate::curve::Exponent;
use crate::error::{ensure, error};
use crate::integer::{PrimePower, factor};
use crate::text::excerpt;

/// Larger primes make slow steps, so they are used only if they more than double the bits.
const PREFERRED_PRIMES: u32 = 1 << 10;

/// A number is rarely made of primes this small by chance.
const TYPED_PRIMES: u32 = 50;

/// Alice's and Bob's degrees. One that is `given` stays as it is.
pub fn degrees(p: &BigUint, given: [Option<&BigUint>; 2]) -> Result<[BigUint; 2]> {
    let (party, degree) = match given {
        [Some(alice), Some(bob)] => return Ok([alice.clone(), bob.clone()]),
        [Some(alice), None] => (Party::Alice, alice),
        [None, Some(bob)] => (Party::Bob, bob),
        [None, None] => {
            return both(p);
        }
    };
    let taken = factor_degree(p, party, degree)?;
    let [other] = choose(&Exponent::of(p), |powers| {
        let free = powers.iter().filter(|power| taken.iter().all(|t| t.prime != power.prime));
        [free.map(|power| power.value()).product()]
    })?;
    let mut degrees = [degree.clone(), other];
    degrees.swap(0, party as usize);
    Ok(degrees)
}

/// The bits of the smallest degree, which are zero if it is 1.
fn least_bits<const K: usize>(degrees: [BigUint; K]) -> u64 {
    degrees.map(|degree| (degree - 1u8).bits()).into_iter().min().unwrap_or(0)
}

/// The balanced split. Someone who types 2*3^a*5^b+1 means those powers as the degrees, and not the
/// few small primes that p + 1 happens to have, so that is refused.
fn both(p: &BigUint) -> Result<[BigUint; 2]> {
    let (exponent, twist) = (Exponent::of(p), Exponent::of_twist(p));
    let (powers, rest) = factor(&twist.value, TYPED_PRIMES);
    let own = least_bits(balance(&factor(&exponent.value, PREFERRED_PRIMES).0));
    ensure!(
        rest.bits() > p.bits() / 4 || least_bits(balance(&powers)) <= (2 * own).max(8),
        InvalidParams,
        "{twist} is far smoother than {exponent}, but {}, or name degrees that divide {exponent}",
        twist_fault(twist.name)
    );
    choose(&exponent, balance)
}

/// Picks the prime powers of `exponent` to use. `deal` turns a choice of them into degrees.
fn choose<const K: usize>(
    exponent: &Exponent,
    deal: impl Fn(&[PrimePower]) -> [BigUint; K],
) -> Result<[BigUint; K]> {
    let (order, strength) = (&exponent.value, |powers: &[PrimePower]| least_bits(deal(powers)));
    let (mut powers, mut rest) = factor(order, PREFERRED_PRIMES);
    // The larger primes can add no more than the bits that are left.
    if rest.bits() > strength(&powers) {
        let all;
        (all, rest) = factor(order, MAX_PRIME_DEGREE);
        if strength(&all) > 2 * strength(&powers) {
            powers = all;
        }
    }
    let best = strength(&powers);
    if best == 0 {
        let advice = "choose a prime such as 2^a*3^b*f-1";
        ensure!(
            rest.is_one(),
            Limit,
            "{exponent} needs a small prime factor for each party, and its factor {} has none up to the \
             limit of 2^24: {advice}",
            excerpt(rest)
        );
        return Err(error!(
            InvalidParams,
            "{exponent} has no prime factor left for the second party: {advice}"
        ));
    }
    for i in (0..powers.len()).rev() {
        let fewer = [&powers[..i], &powers[i + 1..]].concat();
        if 8 * strength(&fewer) >= 7 * best {
            powers = fewer;
        }
    }
    Ok(deal(&powers))
}

/// Alice is the party with the least prime.
fn balance(powers: &[PrimePower]) -> [BigUint; 2] {
    let mut values: Vec<_> = powers.iter().map(|power| power.value()).collect();
    let least = values.first().cloned();
    values.sort();
    let mut degrees = [1u8, 1].map(BigUint::from);
    for value in values.into_iter().rev() {
        degrees[usize::from(degrees[1] < degrees[0])] *= value;
    }
    if least.is_some_and(|least| degrees[1].is_multiple_of(&least)) {
        degrees.reverse();
    }
    degrees
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_integer;

    fn check(p_plus_one: &str, given: [Option<&str>; 2], expected: [&str; 2]) {
        let number = |text: &str| parse_integer(text).unwrap();
        let given = given.map(|degree| degree.map(number));
        let found = degrees(&(number(p_plus_one) - 1u8), given.each_ref().map(Option::as_ref));
        assert_eq!(found.unwrap(), expected.map(number), "{p_plus_one}");
    }

    #[test]
    fn published_primes_split_as_their_papers_do() {
        check("2^216*3^137", [None, None], ["2^216", "3^137"]);
        check("2^305*3^192", [None, None], ["2^305", "3^192"]);
        check("2^378*3^237*17", [None, None], ["2^378", "3^237"]);
        check("2^222*3^73*5^45", [None, None], ["2^222", "3^73*5^45"]);
        check("2^320*3^94*5^67*7", [None, None], ["2^320", "3^94*5^67"]);
        check("2^67*3^175*5^119", [None, None], ["3^175", "5^119"]);
    }

    #[test]
    fn large_primes_are_used_only_when_small_ones_give_too_little() {
        check("2^200*3*1381^20", [None, None], ["2^200", "1381^20"]);
        check("4*1031^20*1033^20*63", [None, None], ["1031^20", "1033^20"]);
        check("2^200*3*1381^20", [Some("2^200"), None], ["2^200", "1381^20"]);
        check("2^20*3^10*1000003", [None, None], ["2^20", "3^10"]);
        check("2^20*1000003", [None, None], ["2^20", "1000003"]);
        check("4*3", [None, None], ["4", "3"]);
    }

    #[test]
    fn one_given_degree_leaves_the_rest_to_the_other() {
        check("2^361*3^236", [Some("2^360"), None], ["2^360", "3^236"]);
        check("2^40*3^25*5^17*7", [None, Some("5^17")], ["2^40*3^25", "5^17"]);
        check("2^100*3^30*5^20*7^17", [Some("2^10"), None], ["2^10", "3^30*5^20*7^17"]);
        check("2^40*3^13*5^9", [None, Some("2^40")], ["3^13*5^9", "2^40"]);
    }
}
