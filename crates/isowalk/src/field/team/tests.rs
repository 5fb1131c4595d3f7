use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use super::*;

fn field() -> Field {
    Field::fp(&431u32.into()).unwrap()
}

fn on_a_helper() -> bool {
    thread::current().name() == Some("isowalk")
}

/// Fails only if the condition never comes, however slow the machine is.
fn eventually(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60));
        thread::sleep(Duration::from_millis(1));
    }
}

/// Squares 20 in a job, while the caller gives the helper time to start. Returns the square.
fn square_with(team: &Team, before: impl Fn() + Send + Sync + 'static) -> u64 {
    let w = Workspace::new(&team.field);
    let work: Work = Arc::new(move |w, inputs| {
        before();
        vec![w.sqr(inputs[0])]
    });
    let jobs = [Job { work, inputs: vec![w.small(20)] }];
    let ((), results) = team.crew().share(&w, &jobs, || thread::sleep(Duration::from_millis(2)));
    w.export(results[0])[0]
}

fn helps(team: &Team) -> bool {
    let helped = Arc::new(AtomicBool::new(false));
    let seen = helped.clone();
    assert_eq!(square_with(team, move || seen.store(on_a_helper(), SeqCst)), 400);
    helped.load(SeqCst)
}

#[test]
fn a_helper_works_then_sleeps_and_ends_with_its_team() {
    let field = field();
    let team = Team::new(&field, 1).unwrap();
    for _ in 0..3 {
        eventually(|| helps(&team));
        eventually(|| team.staff.lock().unwrap().workers[0].is_asleep());
    }
    drop(team);
    eventually(|| Arc::strong_count(&field.0) == 1);
}

#[test]
fn a_helpers_panic_reaches_the_caller_and_the_team_goes_on() {
    let team = Team::new(&field(), 1).unwrap();
    eventually(|| {
        let run = || square_with(&team, || assert!(!on_a_helper(), "from the helper"));
        let payload = panic::catch_unwind(panic::AssertUnwindSafe(run)).err();
        payload.is_some_and(|payload| payload.downcast_ref::<&str>() == Some(&"from the helper"))
    });
    eventually(|| helps(&team));
}

#[test]
fn a_stalled_helper_delays_nothing_and_keeps_nothing() {
    let team = Team::new(&field(), 1).unwrap();
    // 0 until the helper stalls, 1 while it does, and 2 to release it.
    let stage = Arc::new(AtomicUsize::new(0));
    eventually(|| {
        let theirs = stage.clone();
        let stall = move || {
            if on_a_helper() && theirs.compare_exchange(0, 1, SeqCst, SeqCst).is_ok() {
                eventually(|| theirs.load(SeqCst) == 2);
            }
        };
        assert_eq!(square_with(&team, stall), 400);
        stage.load(SeqCst) == 1
    });
    assert!(!helps(&team));
    stage.store(2, SeqCst);
    // The job held a clone, as a ladder's holds its secret.
    eventually(|| Arc::strong_count(&stage) == 1);
    eventually(|| helps(&team));
}

#[test]
fn a_second_caller_works_alone_and_a_new_process_hires_again() {
    let team = Team::new(&field(), 2).unwrap();
    let first = team.crew();
    assert_eq!((first.helpers(), team.crew().helpers()), (2, 0));
    drop(first);
    // What a fork leaves: another process's number, and threads that never answer.
    *team.staff.lock().unwrap() = Staff { process: 0, workers: Vec::new() };
    assert_eq!(team.crew().helpers(), 2);
    eventually(|| helps(&team));
}
