//! Spreading work over the cores.

use std::{
    panic::resume_unwind,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread::{self, ScopedJoinHandle},
};

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// The results of `work` in the order of `items`. This thread takes part, beside helpers of this
/// `name`. If none can be started, it only takes longer.
pub fn map<T: Sync, R: Send>(name: &str, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turn = || {
            let position = next.fetch_add(1, Relaxed);
            Some((position, work(items.get(position)?)))
        };
        Vec::from_iter(std::iter::from_fn(turn))
    };
    let mut results = thread::scope(|scope| {
        let start = |_| thread::Builder::new().name(name.into()).spawn_scoped(scope, take_turns);
        let helpers = Vec::from_iter((1..cores().min(items.len())).flat_map(start));
        let mut results = take_turns();
        results.extend(helpers.into_iter().flat_map(finish));
        results
    });
    results.sort_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The results of both, of which `other` runs on a helper if one can be started.
pub fn join<A, B: Send>(own: impl FnOnce() -> A, other: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, &other);
        (own(), helper.map_or_else(|_| other(), finish))
    })
}

fn finish<R>(helper: ScopedJoinHandle<R>) -> R {
    helper.join().unwrap_or_else(|panic| resume_unwind(panic))
}
