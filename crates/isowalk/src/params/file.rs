//! Parameter files: TOML, with keys in any letter case.

use std::fmt::Write;

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::draft::{Draft, PartyDraft};
use super::{Coordinates, Params, Party};
use crate::Result;
use crate::error::{ensure, error};
use crate::integer::parse_signed;
use crate::text::excerpt;

const FORMAT: u64 = 1;
const TOP_KEYS: &[&str] =
    &["format", "scheme", "name", "p", "modulus", "A", "message_bytes", "alice", "bob"];
const PARTY_KEYS: &[&str] = &["degree", "secret_bits", "xP", "xQ", "xPmQ"];
const BASIS_KEYS: [&str; 3] = ["xP", "xQ", "xPmQ"];

pub fn write(params: &Params) -> String {
    let element = |[c0, c1]: &Coordinates| format!("[\"{c0:#x}\", \"{c1:#x}\"]");
    let mut text = format!(
        "format = {FORMAT}\nscheme = \"sidh\"\nname = \"{}\"\np = \"{}\"\nmodulus = \"{}\"\n\
         A = {}\nmessage_bytes = {}\n",
        params.name().replace('\\', "\\\\").replace('"', "\\\""),
        params.p_expression(),
        params.modulus(),
        element(params.start_curve()),
        params.message_bytes(),
    );
    for party in Party::BOTH {
        let torsion = params.torsion(party);
        let (degree, bits) = (torsion.degree_expression(), torsion.secret_bits());
        let _ = write!(text, "\n[{}]\ndegree = \"{degree}\"\nsecret_bits = {bits}\n", party.name());
        for (key, x) in BASIS_KEYS.iter().zip(torsion.basis()) {
            let _ = writeln!(text, "{key} = {}", element(x));
        }
    }
    text
}

pub fn parse(text: &str, default_name: &str) -> Result<Draft> {
    let repaired;
    let (text, document) = match DeTable::parse(text) {
        Ok(document) => (text, document),
        Err(_) => {
            repaired = repair(text);
            let document = DeTable::parse(&repaired).map_err(|cause| {
                let offset = cause.span().map_or(0, |span| span.start);
                let (number, line) = line_at(&repaired, offset);
                let hint = if line.contains('^') && !line.contains('"') {
                    ": put an expression in quotes"
                } else {
                    ""
                };
                error!(
                    Malformed,
                    "line {number} (`{}`) is not TOML: {}{hint}",
                    excerpt(line),
                    cause.message()
                )
            })?;
            (&*repaired, document)
        }
    };
    read(&Table { text, entries: document.get_ref(), prefix: String::new() }, default_name)
}

/// Undoes what editors and chat programs do to text that TOML then refuses: other line ends,
/// curly quotes, special spaces, and `0X` before a bare number.
fn repair(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace(['\r', '\u{2028}'], "\n");
    let text = text.replace(['“', '”', '„'], "\"").replace(['‘', '’'], "'");
    let text = text.replace(['\u{a0}', '\u{202f}', '\u{2009}'], " ");
    text.replace(['\u{feff}', '\u{200b}', '\u{1a}'], "").replace("0X", "0x")
}

/// The number and text of the line that holds a byte.
fn line_at(text: &str, offset: usize) -> (usize, &str) {
    let index = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    (index + 1, text.lines().nth(index).unwrap_or_default().trim())
}

fn read(top: &Table, default_name: &str) -> Result<Draft> {
    // These two come first: a file for another version or scheme has other keys.
    top.optional("format", |value| {
        let format = count(value)?;
        ensure!(format == FORMAT, Unsupported, "this isowalk reads format {FORMAT}, not {format}");
        Ok(())
    })?;
    top.optional("scheme", |value| {
        let scheme = string(value)?.trim().to_lowercase();
        let known = matches!(&*scheme, "sidh" | "esidh" | "sike");
        ensure!(known, Unsupported, "`{}` is not supported: use \"sidh\"", excerpt(scheme));
        Ok(())
    })?;
    top.check_keys(TOP_KEYS)?;
    let p = top.required("p", natural)?;
    let [alice, bob] = Party::BOTH.map(|party| read_party(&top.table(party.name())?, &p));
    Ok(Draft {
        name: top.optional("name", string)?.unwrap_or(default_name).into(),
        modulus: top.optional("modulus", |value| string(value)?.parse())?,
        a: top.optional("A", |value| element(value, &p))?,
        message_bytes: top.optional("message_bytes", count)?,
        parties: [alice?, bob?],
        p,
    })
}

fn read_party(table: &Table, p: &BigUint) -> Result<PartyDraft> {
    table.check_keys(PARTY_KEYS)?;
    let mut basis = None;
    // A basis is given whole or not at all.
    if BASIS_KEYS.iter().any(|key| table.find(key).is_some()) {
        let [x_p, x_q, x_difference] =
            BASIS_KEYS.map(|key| table.required(key, |value| element(value, p)));
        basis = Some([x_p?, x_q?, x_difference?]);
    }
    let degree = table.required("degree", natural)?;
    Ok(PartyDraft { degree, secret_bits: table.optional("secret_bits", count)?, basis })
}

struct Table<'a> {
    text: &'a str,
    entries: &'a DeTable<'a>,
    /// What comes before a key's name in a message.
    prefix: String,
}

impl<'a> Table<'a> {
    fn find(&self, key: &str) -> Option<&'a Spanned<DeValue<'a>>> {
        self.entries
            .iter()
            .find(|(name, _)| name.get_ref().eq_ignore_ascii_case(key))
            .map(|(_, value)| value)
    }

    /// A mistyped key must not pass for one that was left out.
    fn check_keys(&self, known: &[&str]) -> Result<()> {
        let mut seen = Vec::new();
        for key in self.entries.keys() {
            let index = known.iter().position(|name| name.eq_ignore_ascii_case(key.get_ref()));
            if index.is_none() || seen.contains(&index) {
                let (line, _) = line_at(self.text, key.span().start);
                let fault = index
                    .map_or(format!("is unknown: the keys here are {}", known.join(", ")), |_| {
                        "is given twice".into()
                    });
                return Err(error!(
                    Malformed,
                    "line {line}: `{}{}` {fault}",
                    self.prefix,
                    excerpt(key.get_ref())
                ));
            }
            seen.push(index);
        }
        Ok(())
    }

    fn optional<T>(
        &self,
        key: &str,
        read: impl Fn(&'a DeValue<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(value) = self.find(key) else { return Ok(None) };
        let place =
            || format!("line {}: {}{key}", line_at(self.text, value.span().start).0, self.prefix);
        read(value.get_ref()).map(Some).map_err(|error| error.at(place()))
    }

    fn required<T>(&self, key: &str, read: impl Fn(&'a DeValue<'a>) -> Result<T>) -> Result<T> {
        self.optional(key, read)?
            .ok_or_else(|| error!(Malformed, "`{}{key}` is missing", self.prefix))
    }

    fn table(&self, key: &str) -> Result<Self> {
        let not_table = || error!(Malformed, "expected a [{key}] section");
        let entries = self.required(key, |value| value.as_table().ok_or_else(not_table))?;
        Ok(Self { text: self.text, entries, prefix: format!("{key}.") })
    }
}

fn string<'a>(value: &'a DeValue) -> Result<&'a str> {
    value.as_str().ok_or_else(|| error!(Malformed, "expected a string, found {}", value.type_str()))
}

fn integer(value: &DeValue) -> Result<BigInt> {
    match value {
        DeValue::String(text) => parse_signed(text),
        // Through the same parser where it can, for the same limits.
        DeValue::Integer(digits) if matches!(digits.radix(), 10 | 16) => {
            parse_signed(&digits.to_string())
        }
        DeValue::Integer(digits) => i64::from_str_radix(digits.as_str(), digits.radix())
            .map(BigInt::from)
            .map_err(|_| error!(Limit, "write a large number in decimal or hex")),
        _ => Err(error!(Malformed, "expected an integer or a string, found {}", value.type_str())),
    }
}

fn natural(value: &DeValue) -> Result<BigUint> {
    integer(value)?.to_biguint().ok_or_else(|| error!(Malformed, "the value is negative"))
}

/// A small number. One that is not small fails its range check later.
fn count(value: &DeValue) -> Result<u64> {
    Ok(natural(value)?.to_u64().unwrap_or(u64::MAX))
}

/// [c0, c1], or c0 alone. -c stands for p - c.
fn element(value: &DeValue, p: &BigUint) -> Result<Coordinates> {
    let coordinate = |value| {
        let value = integer(value)?;
        ensure!(value.magnitude() < p, InvalidParams, "a coordinate is not below p");
        Ok(if value.is_negative() { p - value.magnitude() } else { value.into_parts().1 })
    };
    match value.as_array().map(|array| &array[..]) {
        None => Ok([coordinate(value)?, BigUint::ZERO]),
        Some([c0, c1]) => Ok([coordinate(c0.get_ref())?, coordinate(c1.get_ref())?]),
        Some(other) => Err(error!(Malformed, "expected [c0, c1], found {} values", other.len())),
    }
}
