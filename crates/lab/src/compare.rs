//! Parameters against design options, timed in turn.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Duration;

use isowalk::probe::{alternatives, excerpt};
use isowalk::{AnyParams, Design, Error, Result};
use serde_json::{Value, json};

use crate::error::require;
use crate::present::{Bar, Cell, Chart, Sheet};
use crate::race::{Contender, race};
use crate::resolved::{self, Resolved};
use crate::statistics::{CONFIDENCE, MIN_ROUNDS, Ratio, median};
use crate::workload::{Results, Workload, phases};
use crate::{Budget, DesignOption, cpu_name};

const MAX_ROWS: usize = 1000;

/// What to compare. There is a row for each set of parameters and each combination of the varied values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contest {
    /// The parameters. The same may come twice.
    pub params: Vec<AnyParams>,
    /// What all rows have in common.
    pub design: Design,
    /// Each option with its values. Without any it takes all of them.
    pub vary: Vec<(DesignOption, Vec<String>)>,
    /// The phases whose times are added. By default those of one exchange, without validation.
    pub phases: Vec<String>,
    /// By default three seconds. A budget of time has at least ten rounds.
    pub budget: Budget,
}

/// One design on one set of parameters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// The name of the parameters.
    pub params: String,
    /// The design that was asked for.
    pub asked: Design,
    /// How it ran, unless it was refused.
    pub resolved: Option<Resolved>,
    /// The measurement, or why the design does not apply.
    pub result: Result<Timed>,
}

/// The measurement of one row.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timed {
    /// The median time.
    pub median_ns: f64,
    /// The least time.
    pub min_ns: f64,
    /// Against the baseline, which is the first row that was not refused.
    pub speed: Ratio,
    /// Whether in every round its two sides agreed, and its keys were those of all the other rows
    /// with the same parameters.
    pub agree: bool,
}

/// The result of a [`Contest`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// In the order that they were asked for.
    pub rows: Vec<Row>,
    /// How often each ran.
    pub rounds: usize,
    /// The row that is clearly faster than each other one, if there is one and all rows agree.
    pub winner: Option<usize>,
    varied: Vec<DesignOption>,
}

impl Contest {
    /// These parameters in the default design.
    pub fn new(params: Vec<AnyParams>) -> Self {
        let (design, budget) = (Design::default(), Budget::Time(Duration::from_secs(3)));
        Self { params, design, vary: Vec::new(), phases: Vec::new(), budget }
    }

    fn designs(&self) -> Result<Vec<(&AnyParams, Design)>> {
        require!(!self.params.is_empty(), Malformed, "there are no parameters to compare");
        let mut rows = Vec::from_iter(self.params.iter().map(|one| (one, self.design.clone())));
        for (i, (option, values)) in self.vary.iter().enumerate() {
            let is_free = option.get(&self.design).is_none();
            require!(is_free, Malformed, "{option} is both set and varied: leave one out");
            let is_new = self.vary[..i].iter().all(|(earlier, _)| earlier != option);
            require!(is_new, Malformed, "{option} is varied twice");
            let mut longer = Vec::new();
            for group in rows.chunk_by(|a, b| a.0 == b.0) {
                let all = if values.is_empty() { &option.values(group[0].0.p()) } else { values };
                for (params, design) in group {
                    for value in all {
                        longer.push((*params, option.set(design.clone(), value)?));
                    }
                }
            }
            rows = longer;
            require!(
                rows.len() <= MAX_ROWS,
                Limit,
                "that makes more than {MAX_ROWS} rows: vary fewer options, or name their values"
            );
        }
        Ok(rows)
    }

    fn check_phases(&self) -> Result<()> {
        for (i, phase) in self.phases.iter().enumerate() {
            require!(
                !self.phases[..i].contains(phase),
                Malformed,
                "the phase {phase} is named twice"
            );
            for params in &self.params {
                let (name, own) = (params.name(), phases(params));
                let (shown, others) = (excerpt(phase), alternatives(own));
                require!(
                    own.contains(&&**phase),
                    Unsupported,
                    "{name} has no phase `{shown}`: use {others}"
                );
            }
        }
        Ok(())
    }

    /// Times the rows on the same fresh secrets in each round. A break from `progress`, which gets the
    /// fraction that is done, ends it after that round.
    ///
    /// ```
    /// use std::ops::ControlFlow::Continue;
    /// use isowalk::AnyParams;
    /// use isowalk_lab::{Budget, Contest, DesignOption};
    ///
    /// let mut contest = Contest::new(vec![AnyParams::preset("toy-sidh-431")?]);
    /// contest.vary.push((DesignOption::Model, Vec::new()));
    /// contest.budget = Budget::Samples(10);
    /// println!("{}", contest.run(|_| Continue(()))?.sheet().to_markdown());
    /// # Ok::<(), isowalk::Error>(())
    /// ```
    pub fn run(&self, progress: impl FnMut(f64) -> ControlFlow<()>) -> Result<Comparison> {
        self.check_phases()?;
        let (designs, cores) = (self.designs()?, crate::cores());
        let build = |(params, design): &(&AnyParams, Design)| {
            // A scheme would run on fewer, and the row would not be what it says.
            let threads = design.threads.unwrap_or(1);
            require!(
                threads <= cores,
                Unsupported,
                "it needs {threads} cores, and there are {cores}"
            );
            Workload::new(params, design)
        };
        let schemes = Vec::from_iter(designs.iter().map(build));
        let running = Vec::from_iter((0..designs.len()).filter(|&i| schemes[i].is_ok()));
        let referee = RefCell::new(Referee::default());
        let contender = |(&row, scheme): (&usize, _)| -> Contender {
            let (scheme, referee): (&Workload, _) = (scheme, &referee);
            let phases = match self.phases.is_empty() {
                true => scheme.main_phases().to_vec(),
                false => self.phases.iter().map(String::as_str).collect(),
            };
            let group = designs.iter().position(|other| other.0 == designs[row].0).unwrap_or(row);
            Box::new(move |seed| {
                let (times, results) = scheme.time_and_keep(seed, &phases)?;
                referee.borrow_mut().record(seed, group, results);
                Ok(times)
            })
        };
        let contenders = running.iter().zip(schemes.iter().flatten()).map(contender).collect();
        let laps = race(contenders, self.budget, progress)?;
        let times = Vec::from_iter(laps.iter().map(|laps| laps.total()));

        let (failed, mut own_times) = (referee.into_inner().failed, times.iter());
        let row = |((params, asked), scheme): (&(&AnyParams, Design), &Result<Workload>)| {
            let timed = |times_of_row: &Vec<f64>| Timed {
                median_ns: median(times_of_row),
                min_ns: times_of_row.iter().copied().fold(f64::MAX, f64::min),
                speed: Ratio::of(&times[0], times_of_row),
                agree: failed.iter().all(|&group| designs[group].0 != *params),
            };
            let result = scheme.as_ref().map_err(Error::clone);
            Row {
                params: params.name().into(),
                asked: asked.clone(),
                resolved: scheme.as_ref().ok().map(Resolved::of),
                result: result.map(|_| timed(own_times.next().expect("each scheme has run"))),
            }
        };
        let beats = |i: usize, j: usize| i == j || Ratio::of(&times[j], &times[i]).is_faster();
        let winner = (0..times.len()).find(|&i| (0..times.len()).all(|j| beats(i, j)));
        Ok(Comparison {
            rows: designs.iter().zip(&schemes).map(row).collect(),
            rounds: times.first().map_or(0, Vec::len),
            winner: winner.filter(|_| times.len() > 1 && failed.is_empty()).map(|i| running[i]),
            varied: self.vary.iter().map(|&(option, _)| option).collect(),
        })
    }
}

/// Checks the rows of each group, which have the same parameters, against each other.
#[derive(Default)]
struct Referee {
    seed: u64,
    /// The first results of each group in this round.
    first: Vec<(usize, Results)>,
    failed: Vec<usize>,
}

impl Referee {
    fn record(&mut self, seed: u64, group: usize, results: Results) {
        if std::mem::replace(&mut self.seed, seed) != seed {
            self.first.clear();
        }
        let first = self.first.iter().find(|(known, _)| *known == group).map(|(_, first)| first);
        let is_wrong = !results.agree || first.is_some_and(|first| *first != results);
        if first.is_none() {
            self.first.push((group, results));
        }
        if is_wrong && !self.failed.contains(&group) {
            self.failed.push(group);
        }
    }
}

impl Comparison {
    /// Whether no row's results differ.
    pub fn agree(&self) -> bool {
        self.rows.iter().flat_map(|row| &row.result).all(|timed| timed.agree)
    }

    fn baseline(&self) -> Option<usize> {
        self.rows.iter().position(|row| row.result.is_ok())
    }

    /// A row's parameters and varied values.
    pub fn label(&self, index: usize) -> String {
        let row = &self.rows[index];
        let value = |option: &DesignOption| match option {
            DesignOption::Threads => Some(format!("threads {}", option.get(&row.asked)?)),
            _ => option.get(&row.asked),
        };
        let values = self.varied.iter().filter_map(value);
        Vec::from_iter([row.params.clone()].into_iter().chain(values)).join(", ")
    }

    /// `baseline`, `faster`, `slower`, `no clear difference`, `too few rounds`, `results differ` or
    /// `refused`.
    pub fn verdict(&self, index: usize) -> &'static str {
        match &self.rows[index].result {
            Err(_) => "refused",
            Ok(timed) if !timed.agree => "results differ",
            Ok(_) if self.baseline() == Some(index) => "baseline",
            Ok(timed) if timed.speed.interval.is_none() => "too few rounds",
            Ok(timed) if timed.speed.is_faster() => "faster",
            Ok(timed) if timed.speed.is_slower() => "slower",
            Ok(_) => "no clear difference",
        }
    }

    /// One sentence on how it was measured, and one on who won.
    pub fn summary(&self) -> String {
        let winner =
            self.winner.map_or("No row is clearly faster than all the others".into(), |i| {
                format!("The winner is {}", self.label(i))
            });
        let (medians, percent) = (self.medians(), 100.0 * CONFIDENCE);
        match self.rounds < MIN_ROUNDS {
            true => format!(
                "{medians}. That is too few rounds for intervals or a winner, which take {MIN_ROUNDS}."
            ),
            false => format!("{medians}, with {percent:.0}% intervals. {winner}."),
        }
    }

    fn medians(&self) -> String {
        let plural = if self.rounds == 1 { "" } else { "s" };
        format!("Medians of {} round{plural} on {}", self.rounds, cpu_name())
    }

    /// The rows, with a column for each varied option.
    pub fn sheet(&self) -> Sheet {
        let any_refused = self.rows.iter().any(|row| row.result.is_err());
        let options = self.varied.iter().map(DesignOption::to_string);
        let figures = ["median ms", "speed", "low", "high", "verdict"].into_iter();
        let figures = figures.chain(any_refused.then_some("reason")).map(String::from);
        let mut sheet = Sheet::new(["params".into()].into_iter().chain(options).chain(figures));
        for (i, row) in self.rows.iter().enumerate() {
            let mut cells = vec![Cell::from(&*row.params)];
            cells.extend(self.varied.iter().map(|option| Cell::from(option.get(&row.asked))));
            let timed = row.result.as_ref().ok();
            let interval =
                timed.filter(|_| self.baseline() != Some(i)).and_then(|t| t.speed.interval);
            let figures = [
                timed.map(|timed| timed.median_ns / 1e6),
                timed.map(|timed| timed.speed.estimate),
                interval.map(|[low, _]| low),
                interval.map(|[_, high]| high),
            ];
            cells.extend(figures.map(|figure| figure.map_or(Cell::Empty, |x| Cell::Number(x, 3))));
            cells.push(self.verdict(i).into());
            cells.extend(
                any_refused.then(|| row.result.as_ref().err().map(Error::to_string).into()),
            );
            sheet.rows.push(cells);
        }
        sheet
    }

    /// The speed of each row that ran.
    pub fn chart(&self) -> Chart {
        let baseline = self.baseline().map_or(String::new(), |i| self.label(i));
        let mut chart = Chart::new(&format!("Speed against {baseline}"), &["speed"]);
        chart.caption = match self.rounds < MIN_ROUNDS {
            true => format!("{}; too few for intervals", self.medians()),
            false => format!("{}; 99% intervals from {} rounds", cpu_name(), self.rounds),
        };
        chart.reference = Some(1.0);
        for (i, row) in self.rows.iter().enumerate() {
            let bar = row.result.as_ref().map(|timed| Bar::from(timed.speed));
            chart.groups.extend(bar.map(|bar| (self.label(i), vec![Some(bar)])));
        }
        chart
    }

    /// A page with the table and the chart, which needs no other file.
    pub fn to_html(&self) -> Result<String> {
        use crate::present::html;
        let (summary, chart) = (html::text("p", &self.summary()), html::figure(&self.chart())?);
        Ok(html::page("Comparison", &[summary, self.sheet().to_html(), chart].concat()))
    }

    /// All of it.
    pub fn to_json(&self) -> Value {
        let row = |(i, row): (usize, &Row)| {
            let refused = || resolved::to_json(&row.asked, None);
            let design = row.resolved.as_ref().map_or_else(refused, Resolved::to_json);
            let mut json = json!({ "params": row.params, "design": design });
            match &row.result {
                Err(reason) => json["refused"] = reason.to_string().into(),
                Ok(timed) => {
                    json["median_ns"] = (timed.median_ns as u64).into();
                    json["min_ns"] = (timed.min_ns as u64).into();
                    json["speed"] = timed.speed.estimate.into();
                    json["interval"] = json!(timed.speed.interval);
                    json["agree"] = timed.agree.into();
                }
            }
            json["verdict"] = self.verdict(i).into();
            json
        };
        json!({
            "cpu": cpu_name(),
            "rounds": self.rounds,
            "confidence": CONFIDENCE,
            "winner": self.winner,
            "rows": Vec::from_iter(self.rows.iter().enumerate().map(row)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_referee_compares_within_a_round_and_a_group() {
        let mut referee = Referee::default();
        let mut record = |seed, group, byte, agree| {
            referee.record(seed, group, Results { bytes: vec![byte], agree });
            referee.failed.clone()
        };
        for (seed, group, byte) in [(1, 0, 10), (1, 2, 20), (1, 0, 10), (2, 0, 11), (2, 2, 21)] {
            assert!(record(seed, group, byte, true).is_empty());
        }
        assert_eq!(record(2, 2, 20, true), [2]);
        assert_eq!(record(3, 0, 12, false), [2, 0]);
    }
}
