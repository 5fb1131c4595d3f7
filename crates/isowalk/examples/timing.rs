//! A statistical check of constant time, for the kernels that Valgrind cannot run (Reparaz, Balasch
//! and Verbauwhede 2017). Run it on an idle machine:
//!
//! ```sh
//! cargo run --release --example timing -- [BACKEND] [SAMPLES]
//! ```
//!
//! Each operation is timed on a fixed input and on random ones, in random order, and Welch's t compares
//! the two. A planted leak of a few instructions must show, or the run proves nothing.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use isowalk::{ActionParams, Backend, Ctidh, Design, SysRng, parse_integer};
use isowalk_kernels::{Mask, Ring, Slot, montgomery, montgomery_batch};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Far above what chance gives in a few hundred tests, as in that paper's tool.
const LIMIT: f64 = 10.0;

/// The largest |t| between the two classes, over all samples and over the fastest parts of them.
fn statistic(samples: &mut [(f64, bool)]) -> f64 {
    samples.sort_by(|a, b| a.0.total_cmp(&b.0));
    let t = |share: f64| {
        let limit = samples[((samples.len() - 1) as f64 * share) as usize].0;
        let [(a, a_error), (b, b_error)] = [false, true].map(|class| {
            let kept = samples.iter().filter(|sample| sample.0 <= limit && sample.1 == class);
            let times = Vec::from_iter(kept.map(|sample| sample.0));
            let n = times.len() as f64;
            let mean = times.iter().sum::<f64>() / n;
            (mean, times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / (n * (n - 1.0)))
        });
        ((a - b) / (a_error + b_error).sqrt()).abs()
    };
    [0.5, 0.75, 0.9, 0.99, 1.0].map(t).into_iter().fold(0.0, f64::max)
}

/// Times `run` on the state that `prepare` leaves for a random class.
fn measure<S>(
    samples: usize,
    state: &mut S,
    prepare: impl Fn(&mut S, bool),
    run: impl Fn(&mut S),
) -> f64 {
    let sample = |_| {
        let fixed = fastrand::bool();
        prepare(state, fixed);
        let start = Instant::now();
        run(black_box(state));
        (start.elapsed().as_nanos() as f64, fixed)
    };
    statistic(&mut Vec::from_iter((0..samples).map(sample)))
}

/// The largest |t| of an engine's operations on zero against random values, and that of a planted leak.
fn kernels(
    prime: &str,
    ring: Ring,
    (backend, lanes): (Backend, usize),
    samples: usize,
) -> Result<[f64; 2]> {
    let p = parse_integer(prime)?;
    let build = if lanes > 1 { montgomery_batch } else { montgomery };
    let (engine, length) = (build(&p, ring, backend)?, p.bits().div_ceil(64) as usize);
    let (words, bound) = (engine.shape().words, engine.shape().reduced);
    let (a, b, out) = (Slot::new(0, bound), Slot::new(words, bound), 2 * words);
    // The memory, and integers below p.
    type State = (Vec<u64>, Vec<u64>);
    let state = &mut (
        vec![0; 10 * words + engine.shape().scratch],
        vec![0; lanes * ring.degree() * length],
    );
    // Both classes do the same work here.
    let prepare = |(memory, value): &mut State, fixed: bool| {
        for at in [0, words] {
            let keep = black_box(u64::from(fixed)).wrapping_sub(1);
            value.fill_with(|| fastrand::u64(..) & keep);
            value.chunks_mut(length).for_each(|limbs| limbs[length - 1] >>= 65 - p.bits() % 64);
            engine.import(memory, at, value);
        }
    };
    let operations: [&dyn Fn(&mut State) -> u32; 11] = [
        &|(memory, _)| engine.mul_many(memory, out, &[[a, b]; 2]),
        &|(memory, _)| engine.mul_many(memory, out, &[[a, b]; 8]),
        &|(memory, _)| engine.mixing().map_or(0, |e| e.mul_mixed(memory, out, &[[a, b]; 4])),
        &|(memory, _)| engine.sqr_many(memory, out, &[a; 2]),
        &|(memory, _)| engine.sqr_many(memory, out, &[a; 8]),
        &|(memory, _)| engine.hadamard(memory, out, a, b),
        &|(memory, _)| engine.is_zero(memory, a).map_or(0, Mask::bits),
        &|(memory, _)| engine.reduce(memory, out, a),
        &|(memory, value)| engine.import(memory, out, value),
        &|(memory, value)| {
            engine.export(memory, out, a, value);
            0
        },
        &|(memory, value)| {
            let (first, rest) = memory.split_at_mut(words);
            engine.cswap(first, &mut rest[..words], Mask::from_bits(value[0] as u32));
            0
        },
    ];
    let check = |operation: &dyn Fn(&mut State) -> u32| {
        measure(samples, state, prepare, |state| _ = black_box(operation(state)))
    };
    let worst = operations.map(check).into_iter().fold(0.0, f64::max);
    let planted = measure(samples, state, prepare, |state| {
        operations[0](state);
        (0..state.1[0] % 32).for_each(|i| _ = black_box(i));
    });
    Ok([worst, planted])
}

/// Whole actions, with a key of dummy steps against one that has each batch's largest prime.
fn action((backend, lanes): (Backend, usize), samples: usize) -> Result<f64> {
    let params = ActionParams::from_toml(
        "p = \"4*3*5*7*11*13*17*19*23*29*31*37*41*43*47*53*59*7-1\"
        batch_sizes = [3, 4, 9]
        batch_bounds = [1, 1, 1]",
    )?;
    let ctidh = Ctidh::new(&params, &Design::default().with_backend(backend))?;
    let keys = [vec![], vec![0, 0, -1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, -1]];
    let keys = [ctidh.secret_from_exponents(&keys[0])?, ctidh.secret_from_exponents(&keys[1])?];
    let prepare = |key: &mut _, fixed| *key = keys[usize::from(fixed)].clone();
    // Unlike a public key, this result is not converted in variable time.
    Ok(measure(samples, &mut keys[0].clone(), prepare, |key| {
        drop(ctidh.trace(&vec![&*key; lanes], &mut SysRng))
    }))
}

fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let (name, usable) = (args.next(), Backend::testable());
    let backend = usable.iter().find(|b| name.as_ref().is_none_or(|name| name == b.name()));
    let backend = *backend.ok_or_else(|| format!("the back ends that run here are {usable:?}"))?;
    let samples = args.next().map_or(Ok(200_000), |text| text.parse::<usize>())?.max(1000);

    check((backend, 1), samples)?;
    if backend.lanes() > 1 {
        check((backend, backend.lanes()), samples)?;
    }
    Ok(())
}

/// For one operation, or for an instance in each lane.
fn check(engine @ (backend, lanes): (Backend, usize), samples: usize) -> Result<()> {
    let (backend, mut worst) = (format!("{backend} × {lanes}"), 0f64);
    // Primes with no zero words and with some, at short and long sizes.
    for (prime, rings) in [
        ("2^511-187", &[Ring::Fp][..]),
        ("2^1020-393", &[Ring::Fp]),
        ("2^2047-85", &[Ring::Fp]),
        ("2^216*3^137-1", &[Ring::Fp, Ring::Complex]),
        ("2^216*3^137*139+1", &[Ring::Golden, Ring::Reciprocal(3)]),
        ("2^372*3^239-1", &[Ring::Complex]),
    ] {
        for &ring in rings {
            let [t, planted] = kernels(prime, ring, engine, samples)?;
            println!(
                "{backend}, {ring:?} mod {prime}: |t| = {t:.1}, and with a planted leak {planted:.1}"
            );
            if planted < LIMIT {
                return Err("the planted leak did not show: take more samples".into());
            }
            worst = worst.max(t);
        }
    }
    let t = action(engine, samples / 10)?;
    println!("{backend}, CTIDH with two extreme keys: |t| = {t:.1}");
    if worst.max(t) >= LIMIT {
        return Err(format!("{backend}: the time depends on the input").into());
    }
    println!("{backend}: no leak found");
    Ok(())
}
