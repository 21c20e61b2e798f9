//! A lower bound on the time that a sweep's simulations take, known long before the first of them ends.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::Progress;

/// A sweep of this length says so.
const LONG: Duration = Duration::from_secs(60);
/// A sweep of short simulations has told its pace by now, and better.
const FIRST_LOOK: Duration = Duration::from_secs(3);
/// How long to say nothing while no simulation ends.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);
/// How long to watch a phase before trusting its rate.
const SHORTEST_TRIAL: Duration = Duration::from_millis(500);

pub struct Forecast {
    simulations: usize,
    threads: usize,
    started: Mutex<Started>,
}

#[derive(Default)]
struct Started {
    running: Vec<Arc<Stopwatch>>,
    finished: usize,
    /// Of the finished ones together.
    duration: Duration,
}

/// Watches one simulation.
struct Stopwatch {
    start: Instant,
    phase: Mutex<PhasePace>,
}

/// Times count from the simulation's start.
#[derive(Default)]
struct PhasePace {
    name: String,
    /// The time and the steps done at its first update.
    first: (Duration, usize),
    /// When it will end at its pace so far.
    end: Option<Duration>,
}

impl Forecast {
    pub fn new(simulations: usize) -> Self {
        Self { simulations, threads: rayon::current_num_threads(), started: Mutex::default() }
    }

    /// Runs one of the simulations, which reports to the given progress.
    pub fn time<T>(&self, simulate: impl FnOnce(&dyn Progress) -> T) -> T {
        let stopwatch = Arc::new(Stopwatch { start: Instant::now(), phase: Mutex::default() });
        lock(&self.started).running.push(stopwatch.clone());
        let result = simulate(&*stopwatch);
        let mut started = lock(&self.started);
        started.running.retain(|other| !Arc::ptr_eq(other, &stopwatch));
        started.finished += 1;
        started.duration += stopwatch.start.elapsed();
        result
    }

    /// Of all simulations, if the rest are like those that have started. Also whether any that runs has no known end.
    pub fn total(&self) -> (Duration, bool) {
        let started = lock(&self.started);
        let lengths: Vec<_> =
            started.running.iter().map(|watch| (watch.start.elapsed(), lock(&watch.phase).end)).collect();
        let running: Vec<_> = lengths.iter().map(|&(elapsed, end)| elapsed.max(end.unwrap_or_default())).collect();
        (self.extrapolate(&started, &running), lengths.iter().any(|(_, end)| end.is_none()))
    }

    /// Does `work`, and meanwhile tells `progress` if it is going to be long.
    pub fn warn_during<T>(&self, progress: &dyn Progress, work: impl FnOnce() -> T) -> T {
        let (start, (working, ended)) = (Instant::now(), mpsc::channel::<()>());
        let watch = move || {
            let (mut wait, mut has_spoken) = (FIRST_LOOK, false);
            while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let (total, is_open_ended) = self.total();
                if total > LONG {
                    return progress.will_be_long("simulating", total);
                }
                if is_open_ended
                    && !has_spoken
                    && start.elapsed() > LONGEST_SILENCE
                    && lock(&self.started).finished == 0
                {
                    progress.is_slow_to_start("simulating", start.elapsed());
                    has_spoken = true;
                }
                wait = SHORTEST_TRIAL;
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(watch);
            let _working = working;
            work()
        })
    }

    /// `running` has the least length of each simulation that is under way.
    fn extrapolate(&self, started: &Started, running: &[Duration]) -> Duration {
        let count = (started.finished + running.len()).max(1);
        let mean = (started.duration + running.iter().sum()).div_f64(count as f64);
        let longest = running.iter().copied().max().unwrap_or_default();
        longest.max(mean.mul_f64(self.simulations.div_ceil(self.threads) as f64))
    }
}

impl Progress for Stopwatch {
    fn update(&self, task: &str, done: usize, total: usize) {
        lock(&self.phase).update(self.start.elapsed(), task, done, total);
    }
}

impl PhasePace {
    fn update(&mut self, now: Duration, name: &str, done: usize, total: usize) {
        const A_YEAR: f64 = 3e7;
        if name != self.name || done < self.first.1 {
            *self = Self { name: name.into(), first: (now, done), end: None };
        }
        let (watched, steps) = (now - self.first.0, done - self.first.1);
        if watched >= SHORTEST_TRIAL && steps > 0 {
            let left = watched.as_secs_f64() * total.saturating_sub(done) as f64 / steps as f64;
            self.end = Some(now + Duration::from_secs_f64(left.min(A_YEAR)));
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds the lock")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_simulations_length_follows_from_the_pace_of_its_phase() {
        let (mut pace, second) = (PhasePace::default(), Duration::from_secs(1));
        pace.update(second, "sampling", 0, 1000);
        assert_eq!(pace.end, None);
        pace.update(3 * second, "sampling", 10, 1000);
        assert_eq!(pace.end, Some(201 * second));
        pace.update(4 * second, "grouping", 0, 10);
        pace.update(5 * second, "grouping", 5, 10);
        assert_eq!(pace.end, Some(6 * second));
    }

    #[test]
    fn the_total_counts_rounds_of_threads_and_needs_no_finished_simulation() {
        let second = Duration::from_secs(1);
        let forecast = |simulations| Forecast { simulations, threads: 2, started: Mutex::default() };
        assert_eq!(forecast(41).extrapolate(&Started::default(), &[3 * second; 2]), 63 * second);
        let one_short = Started { finished: 1, duration: second, running: Vec::new() };
        assert_eq!(forecast(2).extrapolate(&one_short, &[99 * second]), 99 * second);
        assert_eq!(forecast(6).extrapolate(&one_short, &[99 * second]), 150 * second);
    }
}
