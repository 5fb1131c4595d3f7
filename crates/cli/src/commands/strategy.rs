//! `strategy`.

use isowalk::Params;
use isowalk::broken::sidh::Strategy;
use serde_json::json;

use crate::args::Setup;
use crate::failure::Result;
use crate::progress::Progress;
use crate::report::{self, Report};

pub fn strategy(setup: &Setup) -> Result<Report> {
    let (design, _progress) =
        (setup.design.design(), Progress::spinner("computing the strategies"));
    let (params, threads) = (Params::load(&setup.params, &design)?, design.threads.unwrap_or(1));
    let phases = Strategy::of_phases(&params, &design)?;
    let total = |phases: &[Strategy]| phases.iter().map(|phase| phase.critical_path).sum::<u64>();
    let (path, alone) =
        (total(&phases), total(&Strategy::of_phases(&params, &design.with_threads(1))?));
    let (model, variant, speedup) =
        (phases[0].model, phases[0].variant, alone as f64 / path as f64);

    let mut json = json!({
        "params": params.name(), "modelled": true, "model": model.name(), "variant": variant.name(),
        "threads": threads, "critical_path": path, "speedup": speedup, "phases": {},
    });
    let mut rows = vec![
        ["phase", "steps", "multiplications", "images", "work", "critical path"].map(String::from),
    ];
    for Strategy { phase, steps, splits, multiplications, images, work, critical_path, .. } in
        phases
    {
        let counts = [steps.len() as u64, multiplications, images, work, critical_path];
        json["phases"][&phase] = json!({
            "multiplications": multiplications, "images": images, "work": work,
            "critical_path": critical_path, "steps": steps, "splits": splits,
        });
        let [steps, multiplications, images, work, path] = counts.map(|count| count.to_string());
        rows.push([phase, steps, multiplications, images, work, path]);
    }
    let text = format!(
        "{}: {model}, {variant}, threads: {threads}\nCosts are modelled, in word products, and not measured.\n\n{}\n\
         modelled speed-up over one thread: {speedup:.2}\n",
        params.name(),
        report::table(rows)
    );
    Ok(Report::new(text, json))
}
