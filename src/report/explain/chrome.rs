//! Timelines in the Chrome trace format, which Perfetto opens.

use serde_json::{Value, json};

use super::{Subject, cause_name};
use crate::study::parts::{Cause, Cycle, Stalls};

/// A process for each subject, with a thread for each core and one for the phases.
pub fn trace(subjects: &[Subject]) -> Vec<u8> {
    let events = (1..).zip(subjects).flat_map(|(process, subject)| events(subject, process));
    let lines: Vec<String> = events.map(|event| event.to_string()).collect();
    format!("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n", lines.join(",\n")).into_bytes()
}

fn events(Subject { name, cost, seen, cores }: &Subject, pid: usize) -> Vec<Value> {
    // Whole nanoseconds, which is what Perfetto keeps: rounding there would make neighbours overlap.
    let nanoseconds = |cycle: Cycle| cycle * 1000 / cost.machine.clock_mhz as u64;
    let span = |tid: usize, name: &str, start: Cycle, cycles: Cycle, args: Value| {
        let [from, to] = [start, start + cycles].map(nanoseconds);
        json!({"ph": "X", "pid": pid, "tid": tid, "name": name, "ts": from as f64 / 1e3, "dur": (to - from) as f64 / 1e3, "args": args})
    };
    let label = |what: &str, tid: usize, name: &str| json!({"ph": "M", "pid": pid, "tid": tid, "name": what, "args": {"name": name}});

    let mut events = vec![label("process_name", 1, name), label("thread_name", 1, "phases")];
    let mut start = 0;
    for phase in &cost.phases {
        events.push(span(1, phase.name.unwrap_or_default(), start, phase.counts.cycles, json!({})));
        start += phase.counts.cycles;
    }
    for &core in cores {
        events.push(label("thread_name", core + 2, &cost.name_of(core)));
        let slices: Vec<_> =
            seen.timeline.slices(core).map(|(cycles, stalls)| (cycles.start, stalls, main_cause(stalls))).collect();
        for run in slices.chunk_by(|a, b| a.2 == b.2) {
            let stalls: Stalls = run.iter().map(|(_, stalls, _)| stalls).sum();
            let cycles = Cause::ALL.into_iter().filter(|&(cause, _)| stalls[cause] > 0);
            let args = cycles.map(|(cause, name)| (name.to_string(), json!(stalls[cause]))).collect();
            events.push(span(core + 2, &cause_name(run[0].2), run[0].0, stalls.total(), Value::Object(args)));
        }
    }
    events
}

fn main_cause(stalls: Stalls) -> Cause {
    Cause::ALL.into_iter().map(|(cause, _)| cause).max_by_key(|&cause| stalls[cause]).unwrap_or(Cause::Idle)
}
