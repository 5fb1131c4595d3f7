//! What each command does.

mod bench;
mod info;
mod kat;
mod kem;
mod params;
mod sidh;
mod strategy;

use std::path::Path;

use isowalk::broken::sidh::Sidh;
use isowalk::broken::sike::Sike;
use isowalk::{SharedSecret, read_key_file};
use serde_json::json;

use crate::args::{Command, Destination, Kat, Kem, Params, Setup};
use crate::failure::Result;
use crate::files::{Output, write_together};
use crate::progress::Progress;
use crate::report::Report;

pub fn run(command: Command) -> Result<Report> {
    match command {
        Command::Exchange(args) => sidh::exchange(&args),
        Command::Keygen(args) => sidh::keygen(args.party.party, &args.keygen),
        Command::Derive(args) => sidh::derive(&args),
        Command::Kem(Kem::Keygen(args)) => kem::keygen(&args),
        Command::Kem(Kem::Encaps(args)) => kem::encaps(&args),
        Command::Kem(Kem::Decaps(args)) => kem::decaps(&args),
        Command::Kat(Kat::Generate(args)) => kat::generate(&args),
        Command::Kat(Kat::Check(args)) => kat::check(&args),
        Command::Params(Params::List) => params::list(),
        Command::Params(Params::Show(setup)) => params::show(&setup),
        Command::Params(Params::Check(setup)) => params::check(&setup),
        Command::Params(Params::New(args)) => params::new(&args),
        Command::Bench(args) => bench::bench(&args),
        Command::Strategy(setup) => strategy::strategy(&setup),
        Command::Info => Ok(info::info()),
        Command::Completions { shell } => Ok(info::completions(shell)),
    }
}

/// SIKE, and through it SIDH, on a preset or a parameter file.
fn load(params: &Path, design: &isowalk::Design) -> Result<Sike> {
    let _progress = Progress::spinner("checking the parameters");
    Ok(Sike::new(&isowalk::Params::load(params, design)?, design)?)
}

impl Setup {
    fn load(&self) -> Result<Sike> {
        load(&self.params, &self.design.design())
    }
}

/// Evaluates the body with the seed's generator, or without a seed with the system's.
macro_rules! with_rng {
    ($seed:expr, $label:expr, |$rng:ident| $body:expr) => {
        match &$seed.seed {
            Some(seed) => {
                let $rng = &mut isowalk::SeededRng::new(seed, $label);
                $body
            }
            None => {
                let $rng = &mut isowalk::SysRng;
                $body
            }
        }
    };
}
use with_rng;

impl Destination {
    fn output(&self) -> Result<Option<Output>> {
        self.out.as_ref().map(|path| Output::new(path, self.force)).transpose()
    }
}

/// Reads a key file and decodes it. An error names the file.
fn read_key<T>(
    path: &Path,
    what: &str,
    length: usize,
    decode: impl FnOnce(&[u8]) -> isowalk::Result<T>,
) -> Result<T> {
    Ok(decode(&read_key_file(path, what, length)?).map_err(|error| error.at(path.display()))?)
}

fn save_keys(
    sidh: &Sidh,
    [secret_file, public_file]: &[Output; 2],
    secret: &[u8],
    public: &[u8],
) -> Result<Report> {
    // The secret goes last, so that a failure never costs the one that it replaces.
    write_together(&[(public_file, public), (secret_file, secret)])?;
    let json = json!({
        "public": hex::encode(public),
        "secret_file": secret_file.to_string(),
        "public_file": public_file.to_string(),
    });
    Ok(Report::of_scheme(sidh, format!("wrote {secret_file} and {public_file}\n"), json))
}

/// A shared value is alone on its line, so that scripts can compare two.
fn report_shared(sidh: &Sidh, shared: &SharedSecret) -> Report {
    let shared = hex::encode(shared.as_bytes());
    Report::of_scheme(sidh, format!("{shared}\n"), json!({ "shared": shared }))
}
