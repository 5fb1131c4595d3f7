//! Every interleaving of the threads' hand-over, with loom. The pool has no `unsafe` code, so this
//! checks that an answer is never stale and that nothing is left behind.

#[path = "../src/field/team/mailbox.rs"]
mod mailbox;

mod sync {
    pub use loom::sync::Mutex;
    pub use loom::sync::atomic::{AtomicU8, Ordering};
}

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use loom::sync::Arc;
use loom::thread;
use mailbox::Mailbox;

#[test]
fn an_answer_is_to_the_last_message_and_nothing_is_left() {
    // Bit i is set once some interleaving has collected i answers.
    static SEEN: AtomicU8 = AtomicU8::new(0);
    for (patience, collects_last) in [(0, true), (1, true), (1, false)] {
        loom::model(move || {
            let (mailbox, secret) = (
                Arc::new(Mailbox::<(u32, Option<std::sync::Arc<()>>)>::new()),
                std::sync::Arc::new(()),
            );
            let theirs = mailbox.clone();
            let worker = thread::spawn(move || {
                (0..2).for_each(|_| _ = theirs.serve(|message| message.0 += 100))
            });
            let mut answers = 0;
            for number in [1, 2] {
                // The last message may be left, as when the caller panics.
                if mailbox.post(|message| *message = (number, Some(secret.clone())))
                    && (number == 1 || collects_last)
                {
                    let mut waits = 0..patience;
                    let patient = || {
                        thread::yield_now();
                        waits.next().is_some()
                    };
                    let answer = mailbox.collect(patient, |message| message.0);
                    assert!(answer.is_none_or(|answer| answer == number + 100));
                    answers += u8::from(answer.is_some());
                }
            }
            mailbox.clear();
            worker.join().unwrap();
            assert_eq!(std::sync::Arc::strong_count(&secret), 1);
            assert!(mailbox.post(|message| assert_eq!(message.0, 0)));
            SEEN.fetch_or(1 << answers, Relaxed);
        });
    }
    assert_eq!(SEEN.load(Relaxed), 0b111);
}
