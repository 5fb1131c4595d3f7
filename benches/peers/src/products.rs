//! One Fp product at the prime of Karmakar and others (2016), in each representation.

use std::slice::from_ref;

use isowalk::Params;
use isowalk_lab::Timings;

use crate::{Result, design, minima, print_table};

/// Each product of a sample waits for the one before.
const CHAIN: usize = 1000;
/// A sample is short, and a spell of noise must not cover them all.
const SAMPLES_PER_ROUND: usize = 20;
const FIELDS: [&str; 4] = ["barrett:plain", "radix", "barrett", "montgomery"];

pub fn compare(rounds: usize) -> Result<()> {
    let p = Params::preset("sidh-p771")?.p().clone();
    let (a, b) = (&p / 3u8, &p / 7u8);
    let expected = [&a * b.modpow(&CHAIN.into(), &p) % &p];
    let mut operands = Vec::new();
    for name in FIELDS {
        let field = design(name)?.fp(&p)?;
        operands.push((name, field.element(from_ref(&a))?, field.element(from_ref(&b))?));
    }
    let mut times = Timings::default();
    for (name, a, b) in operands.iter().cycle().take(rounds * SAMPLES_PER_ROUND * FIELDS.len()) {
        if times.time(name, || a.mul_repeatedly(b, CHAIN))?.coordinates_vartime() != expected {
            return Err(format!("{name} computed a wrong product").into());
        }
    }

    let (times, header) =
        (minima(&times), ["At p771", "One Fp product", "Speed", "`radix` against it"]);
    let mut rows = vec![header.map(String::from).to_vec()];
    for (name, a, _) in &operands {
        rows.push(vec![
            format!("`{name}`, `{}`", a.field().backend()),
            format!("{:.0} ns", 1e9 * times[name] / CHAIN as f64),
            format!("{:.2}×", times[FIELDS[0]] / times[name]),
            format!("{:.2}×", times[name] / times["radix"]),
        ]);
    }
    print_table(&rows);
    Ok(())
}
