//! Hands one message at a time from a caller to a worker, and back.
//!
//! Neither side ever blocks on the other. The caller may take a message back before the worker
//! starts, or give it up while the worker runs, and then does the work itself.

use super::sync::{AtomicU8, Mutex, Ordering};

/// The caller owns the message.
const IDLE: u8 = 0;
/// Whoever changes this state first owns it.
const POSTED: u8 = 1;
/// The worker owns it, and the caller may still want the answer.
const RUNNING: u8 = 2;
/// The worker owns it, and will clear it.
const ABANDONED: u8 = 3;
/// The caller owns it, and it holds the answer.
const DONE: u8 = 4;

/// A message is cleared by dropping it.
pub struct Mailbox<M> {
    state: AtomicU8,
    /// Only the owner locks it, so the lock never waits.
    message: Mutex<M>,
}

impl<M: Default> Mailbox<M> {
    pub fn new() -> Self {
        Self { state: AtomicU8::new(IDLE), message: Mutex::new(M::default()) }
    }

    fn change(&self, from: u8, to: u8) -> bool {
        self.state.compare_exchange(from, to, Ordering::AcqRel, Ordering::Acquire).is_ok()
    }

    fn is(&self, state: u8) -> bool {
        self.state.load(Ordering::Acquire) == state
    }

    fn open<R>(&self, action: impl FnOnce(&mut M) -> R) -> R {
        action(&mut self.message.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
    }

    /// For the caller. Fails while the worker is busy with a message that was given up.
    pub fn post(&self, write: impl FnOnce(&mut M)) -> bool {
        let idle = self.is(IDLE);
        if idle {
            self.open(write);
            self.state.store(POSTED, Ordering::Release);
        }
        idle
    }

    /// For the caller, once after each `post`: the answer, unless the worker has not started, or
    /// does not finish while `patient` holds.
    pub fn collect<R>(
        &self,
        mut patient: impl FnMut() -> bool,
        read: impl FnOnce(&mut M) -> R,
    ) -> Option<R> {
        if self.is(POSTED) && self.change(POSTED, IDLE) {
            return None;
        }
        while !self.is(DONE) {
            if !patient() && self.change(RUNNING, ABANDONED) {
                return None;
            }
        }
        self.state.store(IDLE, Ordering::Release);
        Some(self.open(read))
    }

    /// For the caller: leaves nothing behind, now or as soon as the worker finishes.
    pub fn clear(&self) {
        if !self.is(IDLE) && !self.change(POSTED, IDLE) && !self.change(RUNNING, ABANDONED) {
            self.change(DONE, IDLE);
        }
        if self.is(IDLE) {
            self.open(|message| *message = M::default());
        }
    }

    /// For the worker: answers a message in place, if there is one.
    pub fn serve(&self, answer: impl FnOnce(&mut M)) -> bool {
        if !self.is(POSTED) || !self.change(POSTED, RUNNING) {
            return false;
        }
        self.open(answer);
        if !self.change(RUNNING, DONE) {
            self.open(|message| *message = M::default());
            self.state.store(IDLE, Ordering::Release);
        }
        true
    }
}
