//! `params list`, `show`, `check` and `new`.

use isowalk::broken::sike::Sike;
use isowalk::{Params, ParamsRequest, Party, PmnsBasis, parse_integer};
use serde_json::{Value, json};

use crate::args::{ParamsNew, Setup};
use crate::failure::Result;
use crate::progress::Progress;
use crate::report::{self, Report, coordinates, number, polynomial};

const BASIS: [&str; 3] = ["xP", "xQ", "xPmQ"];

pub fn list() -> Result<Report> {
    let presets =
        Params::preset_names().map(Params::preset).collect::<isowalk::Result<Vec<_>>>()?;
    let rows = presets.iter().map(|params| {
        let [alice, bob] = Party::BOTH.map(|party| params.torsion(party).degree_expression());
        [params.name().into(), params.p().bits().to_string(), params.p_expression(), alice, bob]
    });
    let text = report::table(
        [["name", "bits", "p", "Alice", "Bob"].map(String::from)].into_iter().chain(rows),
    );
    Ok(Report::new(text, json!({ "presets": presets.iter().map(summary).collect::<Value>() })))
}

pub fn show(setup: &Setup) -> Result<Report> {
    let sike = setup.load()?;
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
    let mut json = details(&sike);
    let fields = Vec::from_iter(params.representations().iter().map(ToString::to_string));
    let extensions = Vec::from_iter(params.extensions().iter().map(ToString::to_string));
    rows.push(["--field".into(), fields.join(" ")]);
    rows.push(["--extension".into(), extensions.join(" ")]);
    rows.extend(params.pmns_bases().iter().map(pmns_row));
    (json["fields"], json["extensions"]) = (fields.into(), extensions.into());
    json["pmns"] = params.pmns_bases().iter().map(pmns_details).collect();
    Ok(Report::new(report::table(rows), json))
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
    let params = Params::load(&setup.params, &design)?;
    // Loading checks a file, and trusts a preset.
    if Params::preset(&setup.params.to_string_lossy()).is_ok() {
        params.check(&design)?;
    }
    let text = format!(
        "{} is valid: p is prime, the curve is supersingular, and each basis spans its torsion\n",
        params.name()
    );
    Ok(Report::new(text, json!({ "params": params.name(), "valid": true })))
}

pub fn new(args: &ParamsNew) -> Result<Report> {
    let output = args.destination.output()?;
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
    let (mut text, mut json) = (params.to_toml(), details(&Sike::new(&params, &design)?));
    if let Some(file) = output {
        file.write(text.as_bytes())?;
        let [alice, bob] = Party::BOTH.map(|party| params.torsion(party).degree_expression());
        text = format!(
            "wrote {file}: p has {} bits, Alice's degree is {alice} and Bob's is {bob}\n",
            params.p().bits()
        );
        json["file"] = file.to_string().into();
    }
    Ok(Report::new(text, json))
}

fn summary(params: &Params) -> Value {
    json!({
        "name": params.name(),
        "scheme": "sidh",
        "p": number(params.p()),
        "expression": params.p_expression(),
        "bits": params.p().bits(),
    })
}

fn details(sike: &Sike) -> Value {
    let (sidh, params) = (sike.sidh(), sike.sidh().params());
    let mut json = summary(params);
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
