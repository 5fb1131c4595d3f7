//! `exchange`, `keygen` and `derive`.

use isowalk::broken::sidh::KeyPair;
use isowalk::{BigUint, Party};
use serde_json::json;

use super::{read_key, report_shared, save_keys, with_rng};
use crate::args::{Derive, Exchange, Keygen};
use crate::failure::Result;
use crate::files::Output;
use crate::progress::Progress;
use crate::report::{self, Report};

pub fn exchange(args: &Exchange) -> Result<Report> {
    let sike = args.setup.load()?;
    let sidh = sike.sidh();
    let progress = Progress::bar("exchanging", 6);
    let keys = |party: Party, chosen: &Option<BigUint>| match chosen {
        None => with_rng!(args.seed, party.name(), |rng| sidh.keygen(party, rng)),
        Some(scalar) => {
            let secret = sidh.secret_from_integer_vartime(party, scalar)?;
            Ok(KeyPair { public: sidh.public_key(&secret)?, secret })
        }
    };
    let alice = progress.step(keys(Party::Alice, &args.alice_secret))?;
    let bob = progress.step(keys(Party::Bob, &args.bob_secret))?;
    // Each key goes through its bytes and is validated, as it would be between two machines.
    let derive = |own: &KeyPair, peer: &KeyPair| {
        let received =
            progress.step(sidh.decode_public(peer.public.party(), peer.public.as_bytes()))?;
        progress.step(sidh.derive(&own.secret, &received))
    };
    let shared = derive(&alice, &bob)?;
    let agree = shared == derive(&bob, &alice)?;

    let (mut json, mut rows) = (json!({}), Vec::new());
    for keys in [alice, bob] {
        let (party, j) = (keys.public.party(), sidh.j_invariant(&keys.public)?);
        let secret = BigUint::from_bytes_le(keys.secret.as_bytes());
        json[party.name()] = json!({
            "secret": report::number(&secret),
            "public": hex::encode(keys.public.as_bytes()),
            "j": report::element(&j),
        });
        rows.push([format!("{party}'s secret"), secret.to_string()]);
        rows.push([
            format!("{party}'s j"),
            report::polynomial(sidh.params(), &j.coordinates_vartime()),
        ]);
    }
    let j = sidh.field().decode(shared.as_bytes())?;
    json["shared"] = hex::encode(shared.as_bytes()).into();
    json["j"] = report::element(&j);
    json["agree"] = agree.into();
    rows.push(["shared j".into(), report::polynomial(sidh.params(), &j.coordinates_vartime())]);
    rows.push(["agree".into(), if agree { "yes" } else { "no" }.into()]);
    let text = report::heading(sidh) + &report::table(rows);
    let failure = (!agree).then(|| "the two parties computed different values".into());
    Ok(Report::of_scheme(sidh, text, json).failing(failure))
}

pub fn keygen(party: Party, args: &Keygen) -> Result<Report> {
    let files = Output::key_pair(&args.out, args.force)?;
    let sike = args.setup.load()?;
    let _progress = Progress::spinner("making the keys");
    let keys = with_rng!(args.seed, party.name(), |rng| sike.sidh().keygen(party, rng))?;
    save_keys(sike.sidh(), &files, keys.secret.as_bytes(), keys.public.as_bytes())
}

pub fn derive(args: &Derive) -> Result<Report> {
    let sike = args.setup.load()?;
    let (sidh, party) = (sike.sidh(), args.party.party);
    let _progress = Progress::spinner("deriving");
    // The peer's key first: if --party is wrong, its error says so.
    let what = |owner: Party, kind| format!("{owner}'s {} {kind} key", sidh.params().name());
    let peer = read_key(&args.peer, &what(party.other(), "public"), sidh.public_len(), |bytes| {
        sidh.decode_public(party.other(), bytes)
    })?;
    let secret = read_key(&args.secret, &what(party, "secret"), sidh.secret_len(party), |bytes| {
        sidh.decode_secret(party, bytes)
    })?;
    Ok(report_shared(sidh, &sidh.derive(&secret, &peer)?))
}
