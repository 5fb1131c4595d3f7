//! SIDH in each field arithmetic. Every row of a table runs in turn with its baseline.

use isowalk::broken::sidh::Sidh;
use isowalk::{Params, Party, SysRng};
use isowalk_lab::Timings;
use oqs::kem::{Algorithm, Kem};

use crate::{Result, minima, print_table, scalar_design};

/// Something that runs the four phases of SIDH, with no validation.
enum Runner {
    Ours(Box<Sidh>),
    Liboqs(Kem),
}

struct Row {
    label: [String; 2],
    runner: Runner,
    times: Timings,
}

impl Row {
    fn ours(preset: &str, options: &str) -> Result<Self> {
        let sidh = Sidh::new(&Params::preset(preset)?, &scalar_design(options)?)?;
        let (field, backend) = (sidh.field().representation(), sidh.field().backend());
        let extension = sidh.field().extension().map(|e| format!(", `{e}`")).unwrap_or_default();
        let label = [format!("`{preset}`"), format!("`{field}`{extension}, `{backend}`")];
        Ok(Self { label, runner: Runner::Ours(sidh.into()), times: Timings::default() })
    }

    fn round(&mut self) -> Result<()> {
        let times = &mut self.times;
        let agree = match &self.runner {
            Runner::Ours(sidh) => {
                let alice =
                    times.time("keygen_alice", || sidh.keygen(Party::Alice, &mut SysRng))?;
                let bob = times.time("keygen_bob", || sidh.keygen(Party::Bob, &mut SysRng))?;
                times.time("derive_alice", || sidh.derive(&alice.secret, &bob.public))?
                    == times.time("derive_bob", || sidh.derive(&bob.secret, &alice.public))?
            }
            // liboqs wraps SIDH as a KEM, whose encapsulation is both of Bob's phases.
            Runner::Liboqs(kem) => {
                let (public, secret) = times.time("keygen_alice", || kem.keypair())?;
                let (reply, shared) = times.time("bob", || kem.encapsulate(&public))?;
                shared == times.time("derive_alice", || kem.decapsulate(&secret, &reply))?
            }
        };
        if agree { Ok(()) } else { Err(format!("{:?}: the parties disagree", self.label).into()) }
    }

    fn milliseconds(&self) -> f64 {
        1e3 * minima(&self.times).values().sum::<f64>()
    }
}

/// One table. The first row of each group is its baseline.
fn measure(rounds: usize, groups: Vec<Vec<Row>>) -> Result<()> {
    let mut table = vec![["Prime", "Design", "Four phases", "Speed"].map(String::from).to_vec()];
    for mut rows in groups {
        eprintln!("measuring SIDH on {}", rows[0].label[0]);
        for _ in 0..rounds {
            rows.iter_mut().try_for_each(Row::round)?;
        }
        for (i, row) in rows.iter().enumerate() {
            let (time, ratio) = (row.milliseconds(), rows[0].milliseconds() / row.milliseconds());
            let ratio = if i == 0 { "baseline".into() } else { format!("{ratio:.2}×") };
            table.push([&row.label[..], &[format!("{time:.2} ms"), ratio]].concat());
        }
    }
    print_table(&table);
    Ok(())
}

/// The comparisons that Bouvier and Imbert (2021) and Nanjo and others (2020) make.
pub fn papers(rounds: usize) -> Result<()> {
    oqs::init();
    let liboqs = Row {
        label: ["p751", "liboqs 0.7.1"].map(String::from),
        runner: Runner::Liboqs(Kem::new(Algorithm::SidhP751)?),
        times: Timings::default(),
    };
    let pmns = vec![liboqs, Row::ours("sidh-p736", "pmns")?, Row::ours("sidh-p736", "")?];
    let golden = [("sikep434", "x2+1"), ("sidh-p441", "x2-x-1"), ("sikep434", "x2-x-1")];
    let golden = golden.into_iter().map(|(preset, options)| Row::ours(preset, options));
    measure(rounds, vec![pmns, golden.collect::<Result<_>>()?])
}

pub fn representations(rounds: usize) -> Result<()> {
    let groups = [
        ("sikep503", "montgomery barrett pmns:2x5 pmns:3x3 pmns:10x1 pmns2:4x5"),
        ("sidh-p736", "montgomery pmns:2x6 pmns:3x4 pmns:4x3 pmns2:8x3"),
        ("sidh-p771", "montgomery barrett barrett:plain radix pmns"),
    ];
    let group =
        |(preset, fields): (_, &str)| fields.split(' ').map(|f| Row::ours(preset, f)).collect();
    measure(rounds, groups.into_iter().map(group).collect::<Result<_>>()?)
}

pub fn extensions(rounds: usize) -> Result<()> {
    let all = Params::preset("sikep434")?.extensions().into_iter();
    let rows = all.map(|extension| Row::ours("sikep434", &extension.to_string()));
    measure(rounds, vec![rows.collect::<Result<_>>()?])
}
