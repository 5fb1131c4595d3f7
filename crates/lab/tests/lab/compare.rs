use std::ops::ControlFlow;

use isowalk::{AnyParams, Design};
use isowalk_lab::{Budget, Contest, DesignOption};

use crate::go_on;

fn contest(presets: &[&str], rounds: usize) -> Contest {
    let mut contest =
        Contest::new(presets.iter().map(|name| AnyParams::preset(name).unwrap()).collect());
    contest.budget = Budget::Samples(rounds);
    contest
}

#[test]
fn every_value_of_every_option_is_a_row_that_agrees_or_has_a_reason() {
    for &option in DesignOption::ALL {
        let mut contest = contest(&["toy-esidh-691199", "toy-sidh-431", "toy-csidh-9239"], 8);
        contest.vary.push((option, Vec::new()));
        let comparison = contest.run(go_on).unwrap();
        assert!(comparison.agree() && comparison.rounds == 8);
        let mut labels = Vec::from_iter((0..comparison.rows.len()).map(|i| comparison.label(i)));
        labels.dedup();
        assert!(labels.len() == comparison.rows.len() && labels.len() >= 4, "{labels:?}");
        for row in comparison.to_json()["rows"].as_array().unwrap() {
            assert!(
                row["refused"].is_string() != (row["agree"] == true && row["interval"].is_array())
            );
        }
    }
}

#[test]
fn a_refused_first_row_is_not_the_baseline() {
    let mut contest = contest(&["toy-sidh-431"], 3);
    contest.vary.push((DesignOption::Extension, ["x2-2", "x2+1", "x2+3"].map(String::from).into()));
    contest.phases.push("decaps".into());
    let comparison = contest.run(go_on).unwrap();
    // Three rounds are too few for an interval, and so for a winner.
    assert_eq!([0, 1, 2].map(|i| comparison.verdict(i)), ["refused", "baseline", "too few rounds"]);
    assert!(comparison.rows[0].result.as_ref().unwrap_err().to_string().contains("mod 8"));
    assert_eq!(comparison.winner, None);
}

#[test]
fn intervals_are_claimed_only_from_eight_rounds() {
    for (rounds, too_few) in [(7, true), (8, false)] {
        let comparison = contest(&["toy-sidh-431", "toy-csidh-419"], rounds).run(go_on).unwrap();
        assert_eq!(comparison.verdict(1) == "too few rounds", too_few);
        for text in [comparison.summary(), comparison.chart().caption] {
            assert_eq!(
                [text.contains("too few"), text.contains("99%")],
                [too_few, !too_few],
                "{text}"
            );
        }
    }
}

#[test]
fn a_break_keeps_the_rounds_so_far() {
    let stop = |done| if done < 0.05 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    assert_eq!(contest(&["toy-sidh-431"], 100).run(stop).unwrap().rounds, 5);
}

#[test]
fn an_option_is_not_both_set_and_varied() {
    let mut contest = contest(&["toy-sidh-431"], 1);
    (contest.design, contest.vary) =
        (Design::default().with_threads(1), vec![(DesignOption::Threads, vec![])]);
    assert!(contest.run(go_on).unwrap_err().to_string().contains("both set and varied"));
}
