//! The quadratic polynomial that defines Fp2, as people type it.

use std::fmt;
use std::str::FromStr;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed, Zero};

use crate::error::{ensure, error};
use crate::integer::{centred, parse_signed, residue, to_plain};
use crate::text::excerpt;
use crate::{Error, Result};

/// A quadratic polynomial. Elements of Fp2 are written c0 + c1·x, where x is a root of it.
///
/// ```
/// let modulus: isowalk::Modulus = "x^2 + 430*x + 7".parse()?;
/// assert_eq!(modulus.to_string(), "x^2+430*x+7");
/// # Ok::<(), isowalk::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Modulus([BigInt; 3]);

impl Modulus {
    /// x^2 + b·x + c.
    pub(crate) fn monic(b: impl Into<BigInt>, c: impl Into<BigInt>) -> Self {
        Self([c.into(), b.into(), BigInt::one()])
    }

    /// The constant term first.
    pub(crate) fn coefficients(&self) -> &[BigInt; 3] {
        &self.0
    }

    pub(crate) fn discriminant(&self) -> BigInt {
        let [c, b, a] = &self.0;
        b * b - 4 * a * c
    }

    /// The monic polynomial with the same roots mod p, and the least coefficients.
    pub(crate) fn reduced(&self, p: &BigUint) -> Result<Self> {
        let [c, b, a] = &self.0;
        let vanishes = || error!(InvalidParams, "`{}` is not quadratic mod p", excerpt(self));
        let scale = BigInt::from(residue(a, p).modinv(p).ok_or_else(vanishes)?);
        Ok(Self::monic(centred(&(b * &scale), p), centred(&(c * &scale), p)))
    }
}

/// Takes any one letter as the variable, `x2` for `x^2`, and expressions as coefficients.
impl FromStr for Modulus {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain: String = to_plain(text).to_lowercase().split_whitespace().collect();
        let plain = plain.replace("^(2)", "^2").replace("+-", "-");
        let read = || {
            let (mut coefficients, mut variable) = ([0; 3].map(BigInt::from), None);
            for term in terms(&plain) {
                let (coefficient, letter, degree) = split_term(term);
                let one_variable = letter.is_none_or(|name| *variable.get_or_insert(name) == name);
                ensure!(one_variable, Malformed, "it has two variables");
                let sum = coefficients.get_mut(degree);
                let sum = sum.ok_or_else(|| error!(Malformed, "its degree is above 2"))?;
                *sum += match coefficient.strip_suffix('*').unwrap_or(coefficient) {
                    sign @ ("" | "+" | "-") if letter.is_some() => {
                        parse_signed(&format!("{sign}1"))
                    }
                    number => parse_signed(number),
                }?;
            }
            ensure!(!coefficients[2].is_zero(), Malformed, "its degree is below 2");
            Ok(Self(coefficients))
        };
        read().map_err(|cause: Error| {
            cause.at(format_args!("`{}` is no quadratic such as x^2+1", excerpt(text)))
        })
    }
}

/// Splits before each sign that is outside brackets and follows no operator.
fn terms(text: &str) -> Vec<&str> {
    let (mut terms, mut start, mut depth) = (Vec::new(), 0, 0);
    for (i, c) in text.char_indices() {
        depth += i32::from(c == '(') - i32::from(c == ')');
        if matches!(c, '+' | '-') && depth == 0 && i > 0 && !text[..i].ends_with(['*', '^']) {
            terms.push(&text[start..i]);
            start = i;
        }
    }
    terms.push(&text[start..]);
    terms
}

/// The coefficient's text, the variable and its exponent.
fn split_term(term: &str) -> (&str, Option<char>, usize) {
    let stem = term.trim_end_matches(|c: char| c.is_ascii_digit());
    let exponent = &term[stem.len()..];
    let stem = stem.strip_suffix('^').filter(|_| !exponent.is_empty()).unwrap_or(stem);
    // The letters of a hex number are no variable.
    let last_word = term.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '^').next();
    let digits = last_word.and_then(|word| word.split('^').next()?.strip_prefix("0x"));
    let hex = digits.is_some_and(|d| !d.is_empty() && d.bytes().all(|c| c.is_ascii_hexdigit()));
    match stem.chars().next_back().filter(|c| c.is_ascii_alphabetic() && !hex) {
        None => (term, None, 0),
        letter if exponent.is_empty() => (&stem[..stem.len() - 1], letter, 1),
        letter => (&stem[..stem.len() - 1], letter, exponent.parse().unwrap_or(usize::MAX)),
    }
}

impl fmt::Display for Modulus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for (c, power) in self.0.iter().zip(["", "x", "x^2"]).rev().filter(|(c, _)| !c.is_zero()) {
            let (sign, size) = (if c.is_negative() { '-' } else { '+' }, c.magnitude());
            text += &match power {
                "" => format!("{sign}{size}"),
                _ if size.is_one() => format!("{sign}{power}"),
                _ => format!("{sign}{size}*{power}"),
            };
        }
        f.pad(text.trim_start_matches('+'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_forms_parse_and_print_back() {
        let cases: [(&[&str], &str); 6] = [
            (&["x^2+1", "X ** 2 + 1", "i² + 1", "x2+1", "1 + t^2", "x^2 + 0*x + 0x1"], "x^2+1"),
            (&["x^2 - x - 1", "x2-x-1", "x² − x − 1", "x^2 + -1*x + -1", "x^{2}-x-1"], "x^2-x-1"),
            (&["x^2 + 430*x + 7", "x^2+430x+7", "a^2 + 0x1ae·a + 7"], "x^2+430*x+7"),
            (&["x^2+(2^4-1)*x-2^3", "x^2 + 0xf*x - 0x2^3", "x^2+0xfx-8"], "x^2+15*x-8"),
            (&["x^2+0x2", "x^2+0x0+2"], "x^2+2"),
            (&["-2x^2+0xa"], "-2*x^2+10"),
        ];
        for (forms, printed) in cases {
            for form in forms.iter().chain([&printed]) {
                assert_eq!(form.parse::<Modulus>().unwrap().to_string(), printed, "{form}");
            }
        }
    }

    #[test]
    fn other_text_is_refused() {
        let texts = ["", "x", "7", "x^3+1", "x^2+y", "x^2+", "x^2-x^2+x", "x^2+9^9^9", "x^", "é^2"];
        for text in texts.into_iter().chain(["x*x+1", "x^2+(1", "x^99999999999999999999999"]) {
            let error = text.parse::<Modulus>().unwrap_err().to_string();
            assert!(error.contains("is no quadratic"), "{error}");
        }
    }

    #[test]
    fn equal_polynomials_mod_p_reduce_alike() {
        let reduced = |text: &str| text.parse::<Modulus>().unwrap().reduced(&431u32.into());
        assert_eq!(reduced("x^2+430*x+7").unwrap().to_string(), "x^2-x+7");
        assert_eq!(reduced("3x^2-3x+21").unwrap().to_string(), "x^2-x+7");
        assert!(reduced("431x^2+x+1").unwrap_err().to_string().contains("not quadratic"));
    }
}
