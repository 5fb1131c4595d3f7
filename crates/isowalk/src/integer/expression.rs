//! Integer expressions as people type them, or paste them from a paper.

use isowalk_kernels::MAX_BITS;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Num, Signed, ToPrimitive, Zero};

use crate::error::{ensure, error};
use crate::text::excerpt;
use crate::{Error, Result};

const MAX_LENGTH: usize = 64 << 10;
const MAX_DEPTH: usize = 64;
/// A little more than a prime, so that 2^8192 - 1 can be written.
const MAX_VALUE_BITS: u64 = MAX_BITS + 64;

/// Evaluates a decimal or `0x` number, or an expression with `+ - * / ^` and brackets.
///
/// `**`, `·`, `×`, superscripts and a typographic minus are understood too. A value that would
/// pass the size limit of a prime is refused before it is computed.
///
/// ```
/// assert_eq!(isowalk::parse_integer("2^4 · 3**3 − 1")?, 431u32.into());
/// assert!(isowalk::parse_integer("9^9^9").is_err());
/// # Ok::<(), isowalk::Error>(())
/// ```
pub fn parse_integer(text: &str) -> Result<BigUint> {
    parse_signed(text)?
        .to_biguint()
        .ok_or_else(|| error!(Malformed, "`{}` is negative", excerpt(text)))
}

pub fn parse_signed(text: &str) -> Result<BigInt> {
    ensure!(text.len() <= MAX_LENGTH, Limit, "an expression is limited to 64 KiB");
    let plain = to_plain(text);
    let mut parser = Parser { rest: &plain, depth: 0 };
    let value = parser.sum().and_then(|value| match parser.rest.trim_start() {
        "" => Ok(value),
        _ => Err(parser.expected("an operator")),
    });
    value.map_err(|error| error.at(format_args!("`{}`", excerpt(text))))
}

/// Spells every operator in ASCII.
pub fn to_plain(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return text.into();
    }
    let mut plain = String::new();
    let mut raised = false;
    for c in text.replace("**", "^").replace("\\cdot", "*").replace("\\times", "*").chars() {
        let mut superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().zip('0'..);
        let superscript = superscripts.find(|&(digit, _)| digit == c);
        if raised != superscript.is_some() {
            raised = !raised;
            plain.push(if raised { '^' } else { ' ' });
        }
        plain.push(match c {
            '·' | '⋅' | '∙' | '×' | '∗' => '*',
            '−' | '–' | '—' | '‐' | '‑' => '-',
            '{' => '(',
            '}' => ')',
            _ => superscript.map_or(c, |(_, digit)| digit),
        });
    }
    plain
}

fn check_size(bits: u64) -> Result<()> {
    ensure!(bits <= MAX_VALUE_BITS, Limit, "the value is past the limit of {MAX_BITS} bits");
    Ok(())
}

fn raise(base: BigInt, exponent: BigInt) -> Result<BigInt> {
    ensure!(!exponent.is_negative(), Malformed, "an exponent is negative");
    // Powers of 0 and ±1 depend only on whether the exponent is zero, odd or even.
    let exponent = match exponent.to_u32() {
        Some(small) => small,
        None if base.bits() <= 1 => 2 + u32::from(exponent.is_odd()),
        None => u32::MAX,
    };
    check_size(base.bits().saturating_sub(1) * u64::from(exponent))?;
    let power = base.pow(exponent);
    check_size(power.bits())?;
    Ok(power)
}

/// Recurses only at brackets, so `depth` bounds the stack.
struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn take(&mut self, choices: &[char]) -> Option<char> {
        self.rest = self.rest.trim_start();
        let found = self.rest.chars().next().filter(|c| choices.contains(c))?;
        self.rest = &self.rest[1..];
        Some(found)
    }

    fn expected(&self, what: &str) -> Error {
        match self.rest.trim() {
            "" => error!(Malformed, "expected {what} at the end"),
            rest => error!(Malformed, "expected {what} at `{}`", excerpt(rest)),
        }
    }

    fn sum(&mut self) -> Result<BigInt> {
        let mut value = self.product()?;
        while let Some(operator) = self.take(&['+', '-']) {
            let term = self.product()?;
            value += if operator == '+' { term } else { -term };
        }
        Ok(value)
    }

    fn product(&mut self) -> Result<BigInt> {
        let mut value = self.power()?;
        while let Some(operator) = self.take(&['*', '/']) {
            let factor = self.power()?;
            if operator == '*' {
                value *= factor;
                check_size(value.bits())?;
            } else {
                let exact = !factor.is_zero() && value.is_multiple_of(&factor);
                ensure!(exact, Malformed, "a division is not exact");
                value /= factor;
            }
        }
        Ok(value)
    }

    /// A tower of signed powers, which binds from the right: -2^3^2 is -(2^9).
    fn power(&mut self) -> Result<BigInt> {
        let mut tower = Vec::new();
        loop {
            tower.push((self.take(&['+', '-']) == Some('-'), self.atom()?));
            if self.take(&['^']).is_none() {
                break;
            }
        }
        let value = tower.into_iter().try_rfold(None, |exponent, (negative, base)| {
            let value = match exponent {
                Some(exponent) => raise(base, exponent)?,
                None => base,
            };
            Ok(Some(if negative { -value } else { value }))
        });
        value.map(Option::unwrap_or_default)
    }

    fn atom(&mut self) -> Result<BigInt> {
        if self.take(&['(']).is_some() {
            self.depth += 1;
            ensure!(self.depth <= MAX_DEPTH, Limit, "brackets are limited to {MAX_DEPTH} levels");
            let value = self.sum()?;
            self.depth -= 1;
            return self.take(&[')']).map(|_| value).ok_or_else(|| self.expected("`)`"));
        }
        let hex = self.rest.strip_prefix("0x").or_else(|| self.rest.strip_prefix("0X"));
        let (text, radix) = hex.map_or((self.rest, 10), |digits| (digits, 16));
        let end = text.find(|c: char| !c.is_digit(radix) && c != '_').unwrap_or(text.len());
        let value =
            BigInt::from_str_radix(&text[..end], radix).map_err(|_| self.expected("a number"))?;
        self.rest = &text[end..];
        check_size(value.bits())?;
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn every_way_to_write_431() {
        let forms = [
            "431",
            " 0x1AF\r\n",
            "0X1af",
            "4_31",
            "2^4*3^3-1",
            "2**4 * 3**3 - 1",
            "2^4·3^3 − 1",
            "2⁴×3³–1",
            "2^{4}\\cdot 3^{3}-1",
            "-1+(2*3)^3*2",
            "2^2^2*27-1",
            "862/2",
            "-2^2+435",
            "430+(-1)^(10^30)",
            "431+0^(10^30)",
            "430+0^0",
            "2\u{a0}*\u{a0}216-1",
        ];
        for form in forms {
            assert_eq!(parse_integer(form).unwrap(), 431u32.into(), "{form}");
        }
    }

    #[test]
    fn malformed_text_is_named() {
        let cases = [
            ("", "expected a number at the end"),
            ("2^", "expected a number at the end"),
            ("2 3", "expected an operator at `3`"),
            ("2⁴3³", "expected an operator at `3^3`"),
            ("1e5", "expected an operator at `e5`"),
            ("0x", "expected a number at `0x`"),
            ("(2", "expected `)` at the end"),
            ("2^-1", "an exponent is negative"),
            ("1/0", "not exact"),
            ("7/2", "not exact"),
            ("1-2", "is negative"),
            ("é", "expected a number at `é`"),
        ];
        for (text, message) in cases {
            let error = parse_integer(text).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Malformed);
            assert!(error.to_string().contains(message), "{text}: {error}");
        }
    }

    #[test]
    fn limits_hold_at_their_edges() {
        let nested = |depth| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
        let padded = |length: usize| format!("{}1", " ".repeat(length - 1));
        for text in ["2^8192-1".into(), nested(64), padded(1 << 16), "1^".repeat(30_000) + "1"] {
            assert!(parse_integer(&text).is_ok());
        }
        let huge = ["9^9^9", "2^2^64", "3^8000", "2^8000*2^8000"].map(String::from);
        for text in huge.into_iter().chain([nested(65), padded((1 << 16) + 1), "9".repeat(3000)]) {
            assert_eq!(parse_integer(&text).unwrap_err().kind(), ErrorKind::Limit);
        }
    }
}
