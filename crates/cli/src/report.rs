//! A command's result, as text and as JSON.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use isowalk::broken::sidh::Sidh;
use isowalk::{BigUint, Design, Element, Model, Params, Variant};
use serde_json::{Value, json};

use crate::failure::{Failure, Result};

const BROKEN: &str =
    "SIDH and SIKE are broken (Castryck and Decru 2022). Use them for research only.";

pub struct Report {
    text: String,
    json: Value,
    broken: bool,
    /// A check that failed, though there is a result to show.
    failure: Option<Failure>,
}

impl Report {
    pub fn new(text: String, json: Value) -> Self {
        Self { text, json, broken: false, failure: None }
    }

    /// The result of running a scheme, whose JSON starts with the parameters and the design.
    pub fn of_scheme(sidh: &Sidh, text: String, details: Value) -> Self {
        let mut json = json!({ "params": sidh.params().name(), "design": design(sidh) });
        if let (Value::Object(json), Value::Object(details)) = (&mut json, details) {
            json.extend(details);
        }
        Self { broken: true, ..Self::new(text, json) }
    }

    pub fn failing(self, check: Option<String>) -> Self {
        Self { failure: check.map(Failure::check), ..self }
    }

    pub fn print(self, as_json: bool) -> Result<()> {
        if self.broken && self.failure.is_none() {
            note(BROKEN);
        }
        let text = if as_json { format!("{:#}\n", self.json) } else { self.text };
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            // A reader such as `head` may stop early.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::refused(format!("cannot write to standard output: {cause}")))
            }
            _ => self.failure.map_or(Ok(()), Err),
        }
    }
}

/// A notice that is no part of the result.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "note: {text}");
}

/// Each design option, as resolved.
fn design(sidh: &Sidh) -> Value {
    let design = sidh.design();
    json!({
        "field": sidh.field().representation().to_string(),
        "extension": sidh.field().extension().map(|extension| extension.to_string()),
        "model": design.model.map(Model::name),
        "velu": "classic",
        "variant": design.variant.map(Variant::name),
        "backend": sidh.field().backend().name(),
        "threads": design.threads,
        "threads_used": sidh.threads_used(),
    })
}

/// The line that opens a scheme's text.
pub fn heading(sidh: &Sidh) -> String {
    let (params, field) = (sidh.params(), sidh.field());
    let extension = field.extension().map(|extension| format!(" with {extension}"));
    let (Design { model, variant, threads, .. }, used) = (sidh.design(), sidh.threads_used());
    let (model, variant) = (model.map_or("", Model::name), variant.map_or("", Variant::name));
    let threads = match threads.filter(|&asked| asked > used) {
        Some(asked) => format!("{used} of {asked}, one for each core"),
        None => used.to_string(),
    };
    format!(
        "{}: p = {} ({} bits)\nfield {}{} on {}, model {model}, variant {variant}, threads {threads}\n",
        params.name(),
        params.p_expression(),
        params.p().bits(),
        field.representation(),
        extension.unwrap_or_default(),
        field.backend()
    )
}

pub fn number(value: &BigUint) -> Value {
    format!("{value:#x}").into()
}

pub fn coordinates(values: &[BigUint]) -> Value {
    values.iter().map(number).collect()
}

pub fn element(value: &Element) -> Value {
    coordinates(&value.coordinates_vartime())
}

/// An Fp2 value in decimal, as SageMath prints it. The root of the modulus is i only for x^2 + 1.
pub fn polynomial(params: &Params, values: &[BigUint]) -> String {
    let root = if params.modulus().to_string() == "x^2+1" { "i" } else { "x" };
    let terms = values.iter().enumerate().rev().filter(|(_, c)| c.bits() > 0);
    let terms = Vec::from_iter(terms.map(|(power, c)| match (power, c.bits()) {
        (0, _) => c.to_string(),
        (_, 1) => root.into(),
        _ => format!("{c}*{root}"),
    }));
    if terms.is_empty() { "0".into() } else { terms.join(" + ") }
}

/// Rows in aligned columns, without borders.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    table.trim_fmt() + "\n"
}
