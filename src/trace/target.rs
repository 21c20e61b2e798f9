//! The machine that a trace was recorded on, and which others can replay it.

use crate::Result;
use crate::error::{mistake, require};
use crate::program::{Mode, Timer, Topology, intern};

pub fn read_target(json: &str) -> Result<Topology> {
    let target: Topology = serde_json::from_str(json).map_err(|cause| mistake!("not a target: {cause}"))?;
    require!(target.gpes > 0 && target.gpes_per_tile > 0, "a target has at least one GPE");
    Ok(target)
}

/// The phase that a line names. With none, nothing is timed.
pub fn read_phase(version: u32, text: &str) -> Result<Option<&'static str>> {
    if version == 1 {
        return Ok(Some(intern(text.trim())));
    }
    let phase: Option<String> =
        serde_json::from_str(text).map_err(|_| mistake!("a phase is a name in double quotes, or null"))?;
    Ok(phase.as_deref().map(intern))
}

/// Repeats the change from the recorded target `before`, and returns the new one. A level that it left alone keeps its mode.
pub fn reconfigure(version: u32, text: &str, before: Topology, timer: &mut dyn Timer) -> Result<Topology> {
    let (target, phase) = text.split_at(text.find('}').map_or(0, |end| end + 1));
    let (after, offered) = (read_target(target)?, timer.topology());
    let next_mode = |level, from: Mode, to: Mode, here: Mode| {
        require!(
            from == to || from == here,
            "it changes {level}.mode from {from} to {to}, and this machine's is {here}; set that key, or record it again"
        );
        Ok(if from == to { here } else { to })
    };
    let (l1, l2) =
        (next_mode("l1", before.l1, after.l1, offered.l1)?, next_mode("l2", before.l2, after.l2, offered.l2)?);
    timer.reconfigure(read_phase(version, phase)?, l1, l2)?;
    check_fit(version, after, timer.topology()).map(|()| after)
}

/// A kernel's flushes and copies depend on its target, so on another a replay would time work that it would not do.
pub fn check_fit(version: u32, recorded: Topology, offered: Topology) -> Result<()> {
    let shape = |target: Topology| (target.gpes, target.gpes_per_tile.min(target.gpes));
    // Since version 2, the line size places arrays and stacks even where all cores share one cache.
    let has_same_lines = recorded.line_size == offered.line_size;
    let fits = shape(recorded) == shape(offered)
        && (recorded.is_coherent() && offered.is_coherent() && (has_same_lines || version == 1)
            || has_same_lines
                && (recorded.l1, recorded.l2, recorded.scratchpad_size)
                    == (offered.l1, offered.l2, offered.scratchpad_size));
    let describe = |Topology { gpes_per_tile, line_size, l1, l2, scratchpad_size, .. }| {
        let size = if scratchpad_size > 0 { format!(" of {scratchpad_size} bytes") } else { String::new() };
        format!("gpes_per_tile = {gpes_per_tile}, line_size = {line_size}, l1.mode = {l1}{size} and l2.mode = {l2}")
    };
    require!(
        fits,
        "its addresses, queues, flushes and copies are for a machine with {}, and this one has {}; set those keys, or \
         record it again",
        describe(recorded),
        describe(offered)
    );
    Ok(())
}
