//! What threads cost when they get no core of their own.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use isowalk::broken::sidh::Sidh;
use isowalk::{Design, Params, Party, SysRng};

use crate::{Result, print_table};

/// Longer than a scheduler's time slice.
const TURN: Duration = Duration::from_millis(60);

/// Noise is the subject here, so each figure is a mean and not a minimum.
pub fn measure(rounds: usize) -> Result<()> {
    let cores = thread::available_parallelism()?.get();
    let header = ["Preset", "Competing threads", "2 threads", "64 threads"];
    let mut rows = vec![header.map(String::from).to_vec()];
    for (preset, load) in ["sikep434", "esidh-p765"]
        .into_iter()
        .flat_map(|p| [0, 1, cores, 2 * cores].map(|n| (p, n)))
    {
        eprintln!("measuring {preset} beside {load} busy threads");
        let (params, stop) = (Params::preset(preset)?, AtomicBool::new(false));
        let [alone, others @ ..] = thread::scope(|scope| {
            for _ in 0..load {
                scope.spawn(|| {
                    while !stop.load(Relaxed) {
                        std::hint::spin_loop()
                    }
                });
            }
            let means = means(&params, rounds.div_ceil(10));
            stop.store(true, Relaxed);
            means
        })?;
        let ratios = others.map(|time| format!("{:.2}×", alone / time));
        rows.push([[format!("`{preset}`"), load.to_string()], ratios].concat());
    }
    print_table(&rows);
    Ok(())
}

/// The time of Bob's two phases on 1, 2 and 64 threads.
fn means(params: &Params, turns: usize) -> isowalk::Result<[f64; 3]> {
    let [one, two, many] =
        [1, 2, 64].map(|n| Sidh::new(params, &Design::default().with_threads(n)));
    let (all, mut totals) = ([one?, two?, many?], [(0.0, 0.0); 3]);
    let alice = all[0].keygen(Party::Alice, &mut SysRng)?;
    for i in (0..3).cycle().take(3 * turns) {
        let start = Instant::now();
        while start.elapsed() < TURN {
            all[i].derive(&all[i].keygen(Party::Bob, &mut SysRng)?.secret, &alice.public)?;
            totals[i].1 += 1.0;
        }
        totals[i].0 += start.elapsed().as_secs_f64();
    }
    Ok(totals.map(|(time, runs)| time / runs))
}
