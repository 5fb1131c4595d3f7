//! `params list`, `show`, `check` and `new`.

use isowalk::broken::sike::Sike;
use isowalk::{AnyParams, BigUint, Params, ParamsRequest, Party, PmnsBasis, Scheme, parse_integer};
use serde_json::{Value, json};

use super::action_params;
use crate::args::{ParamsNew, Setup};
use crate::failure::{Failure, Result};
use crate::progress::Progress;
use crate::report::{self, Report, coordinates, number, polynomial};

const BASIS: [&str; 3] = ["xP", "xQ", "xPmQ"];

pub fn list() -> Result<Report> {
    let mut rows = vec![["name", "scheme", "bits", "p", "keys"].map(String::from)];
    let mut presets = Vec::new();
    for name in AnyParams::preset_names() {
        let params = AnyParams::preset(name)?;
        let (p, expression, keys) = match &params {
            AnyParams::Sidh(params) => {
                let [alice, bob] =
                    Party::BOTH.map(|party| params.torsion(party).degree_expression());
                (params.p(), params.p_expression(), format!("Alice {alice}, Bob {bob}"))
            }
            AnyParams::Action(params) => {
                (params.p(), params.p_expression(), action_params::keys(params))
            }
        };
        let (scheme, bits) = (params.scheme(), p.bits().to_string());
        rows.push([name.into(), scheme.name().into(), bits, report::abridged(&expression), keys]);
        presets.push(summary(name, scheme, p, expression));
    }
    Ok(Report::new(report::table(rows), json!({ "presets": presets })))
}

pub fn show(sike: &Sike) -> Report {
    let (sidh, params) = (sike.sidh(), sike.sidh().params());
    let mut rows = vec![
        ["name".into(), params.name().into()],
        ["p".into(), format!("{} ({} bits)", params.p_expression(), params.p().bits())],
        ["modulus".into(), params.modulus().to_string()],
        ["A".into(), polynomial(params, params.start_curve())],
        ["cofactor".into(), params.cofactor().to_string()],
        ["public key".into(), format!("{} bytes", sidh.public_len())],
        ["SIKE secret key".into(), format!("{} bytes", sike.secret_len())],
        ["SIKE ciphertext".into(), format!("{} bytes", sike.ciphertext_len())],
        ["SIKE shared key".into(), format!("{} bytes", params.message_bytes())],
    ];
    for party in Party::BOTH {
        let torsion = params.torsion(party);
        let secret = format!("{} bits", torsion.secret_bits());
        rows.push([format!("{party}'s degree"), torsion.degree_expression()]);
        rows.push([format!("{party}'s secret"), secret]);
        rows.extend(
            BASIS
                .iter()
                .zip(torsion.basis())
                .map(|(key, x)| [format!("{party}'s {key}"), polynomial(params, x)]),
        );
    }
    let mut json = details(sike);
    let fields = Vec::from_iter(params.representations().iter().map(ToString::to_string));
    let extensions = Vec::from_iter(params.extensions().iter().map(ToString::to_string));
    rows.push(["--field".into(), fields.join(" ")]);
    rows.push(["--extension".into(), extensions.join(" ")]);
    rows.extend(params.pmns_bases().iter().map(pmns_row));
    (json["fields"], json["extensions"]) = (fields.into(), extensions.into());
    json["pmns"] = params.pmns_bases().iter().map(pmns_details).collect();
    Report::new(report::table(rows), json)
}

fn pmns_row(basis: &PmnsBasis) -> [String; 2] {
    let kind = if basis.is_special() { "special" } else { "general" };
    let (n, power) = (basis.size().coefficients, ["", "^2"][basis.degree() - 1]);
    let (minus_e, omega, gamma) = (-basis.e(), basis.omega(), basis.gamma());
    let text = format!("{kind}: X^{n}{minus_e:+}, omega = {omega}, gamma{power} = {gamma}");
    [basis.representation().to_string(), text]
}

fn pmns_details(basis: &PmnsBasis) -> Value {
    json!({
        "name": basis.representation().to_string(),
        "special": basis.is_special(),
        "k": basis.degree(),
        "coefficients": basis.size().coefficients,
        "words": basis.size().words,
        "e": basis.e(),
        "gamma": format!("{:#x}", basis.gamma()),
        "omega": basis.omega(),
    })
}

pub fn check(setup: &Setup) -> Result<Report> {
    let (design, _progress) = (setup.design.design(), Progress::spinner("checking the parameters"));
    let source = setup.params.to_string_lossy();
    let checked = AnyParams::load(&setup.params, &design).and_then(|params| {
        // Loading checks a file, and trusts a preset.
        if AnyParams::preset(&source).is_ok() {
            params.check(&design)?;
        }
        Ok(params)
    });
    let params = match checked {
        Ok(params) => params,
        Err(fault) => {
            return Report::new(String::new(), json!({ "params": source }))
                .judged(Some(fault.into()));
        }
    };
    let rest = match params {
        AnyParams::Sidh(_) => "each basis spans its torsion",
        AnyParams::Action(_) => "each degree divides p + 1",
    };
    let text =
        format!("{} is valid: p is prime, the curve is supersingular, and {rest}\n", params.name());
    Report::new(text, json!({ "params": params.name() })).judged(None)
}

pub fn new(args: &ParamsNew) -> Result<Report> {
    let output = args.destination.output()?;
    let for_sidh = [
        ("modulus", args.modulus.is_some()),
        ("alice", args.alice.is_some()),
        ("bob", args.bob.is_some()),
    ];
    let for_action = [("level", args.level.is_some()), ("key-bits", args.key_bits.is_some())];
    let others = if args.scheme == Scheme::Sidh { &for_action[..] } else { &for_sidh };
    if let Some((flag, _)) = others.iter().find(|(_, given)| *given) {
        let scheme = args.scheme;
        return Err(Failure::refused(format!(
            "--{flag} is not for {scheme}: leave it out, or name another --scheme"
        )));
    }
    let (mut text, gist, mut json) =
        if args.scheme == Scheme::Sidh { new_sidh(args)? } else { action_params::new(args)? };
    if let Some(file) = output {
        file.write(text.as_bytes())?;
        text = format!("wrote {file}: p has {} bits, {gist}\n", json["bits"]);
        json["file"] = file.to_string().into();
    }
    Ok(Report::new(text, json))
}

/// The file's text, its gist, and its JSON.
fn new_sidh(args: &ParamsNew) -> Result<(String, String, Value)> {
    let degree = |text: &Option<String>, flag| {
        text.as_deref().map(parse_integer).transpose().map_err(|error| error.at(flag))
    };
    let mut request = ParamsRequest::default();
    request.name.clone_from(&args.name);
    request.modulus.clone_from(&args.modulus);
    request.alice = degree(&args.alice, "--alice")?;
    request.bob = degree(&args.bob, "--bob")?;

    let (design, _progress) =
        (args.design.design(), Progress::spinner("checking p and deriving the bases"));
    let params = Params::generate(&parse_integer(&args.expression)?, &request, &design)?;
    // Small primes can have a usable split on the side that was not typed.
    let sign =
        |text: &str| ["+1", "-1"].into_iter().find(|end| text.replace(' ', "").ends_with(end));
    if sign(&args.expression).is_some_and(|typed| Some(typed) != sign(&params.p_expression())) {
        let written = params.p_expression();
        report::note(&format!("the degrees come from p = {written}, since 4 must divide N"));
    }
    for (party, given) in Party::BOTH.into_iter().zip([&request.alice, &request.bob]) {
        // A prime that was made for SIDH gives each party about half of its bits.
        let (bits, of) = (params.torsion(party).degree().bits(), params.p().bits());
        if given.is_none() && 4 * bits < of {
            report::note(&format!(
                "{party}'s degree has only {bits} bits, and p has {of}: for more keys, choose a \
                 prime such as 2^a*3^b*f-1 with 2^a near 3^b"
            ));
        }
    }
    let [alice, bob] = Party::BOTH.map(|party| params.torsion(party).degree_expression());
    let gist = format!("Alice's degree is {alice} and Bob's is {bob}");
    Ok((params.to_toml(), gist, details(&Sike::new(&params, &design)?)))
}

pub(super) fn summary(name: &str, scheme: Scheme, p: &BigUint, expression: String) -> Value {
    json!({ "name": name, "scheme": scheme.name(), "p": number(p), "expression": expression, "bits": p.bits() })
}

fn details(sike: &Sike) -> Value {
    let (sidh, params) = (sike.sidh(), sike.sidh().params());
    let mut json = summary(params.name(), Scheme::Sidh, params.p(), params.p_expression());
    json["modulus"] = params.modulus().to_string().into();
    json["A"] = coordinates(params.start_curve());
    json["cofactor"] = number(&params.cofactor());
    json["public_bytes"] = sidh.public_len().into();
    json["message_bytes"] = params.message_bytes().into();
    json["kem_secret_bytes"] = sike.secret_len().into();
    json["ciphertext_bytes"] = sike.ciphertext_len().into();
    for party in Party::BOTH {
        let torsion = params.torsion(party);
        json[party.name()] = json!({
            "degree": number(torsion.degree()),
            "factors": torsion.factors().iter().map(|power| json!([power.prime, power.exponent])).collect::<Value>(),
            "secret_bits": torsion.secret_bits(),
            "secret_bytes": sidh.secret_len(party),
        });
        for (key, x) in BASIS.iter().zip(torsion.basis()) {
            json[party.name()][key] = coordinates(x);
        }
    }
    json
}
