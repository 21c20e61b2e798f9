//! What a core's accesses need beyond a plain cache: its scratchpad, its stride prefetcher, 64-bit addresses, and the
//! names of arrays for observers.

use std::ops::Range;

use super::book::Entry;
use super::pipeline::Template;
use crate::machine::level::Line;
use crate::machine::step::{Action, Step, append};
use crate::machine::{Config, Cycle, Prefetcher};
use crate::program::{Class, Launch, Mode, NEAR_ADDRESSES};

/// The same for all cores.
pub struct Router<'a> {
    launch: Launch<'a>,
    /// For observers: the number of each allocation's array.
    array_numbers: Option<Vec<u8>>,
    has_scratchpads: bool,
    stride_degree: i64,
    line_size: i64,
    /// None of this is needed, as for a kernel on plain caches.
    pub is_plain: bool,
}

/// One core's.
#[derive(Clone, Default)]
pub struct Route {
    region: u32,
    /// The lines in its scratchpad.
    held: Vec<Range<Line>>,
    /// By site.
    streams: Vec<Stream>,
}

#[derive(Clone, Copy, Default)]
struct Stream {
    address: u64,
    stride: i64,
    /// The line from which it last looked ahead.
    line: Line,
    allocation: usize,
}

impl<'a> Router<'a> {
    pub fn new(config: &Config, launch: Launch<'a>, array_numbers: Option<Vec<u8>>) -> Self {
        let is_near = launch.arrays.last().is_some_and(|last| last.addresses.end <= NEAR_ADDRESSES);
        let has_scratchpads = config.l1.mode == Mode::Scratchpad;
        let (stride_degree, line_size) = (config.l1.degree_of(Prefetcher::Stride) as i64, config.line_size as i64);
        let is_plain = is_near && !has_scratchpads && stride_degree == 0 && array_numbers.is_none();
        Self { launch, array_numbers, has_scratchpads, stride_degree, line_size, is_plain }
    }

    /// Appends the steps of `entry`, after `lead` cycles.
    #[inline(always)]
    pub fn append(&self, route: &mut Route, entry: &Entry, steps: &mut Vec<Step>, mut lead: Cycle, operand: u64) {
        for step in &entry.price.steps {
            self.append_step(
                route,
                steps,
                std::mem::take(&mut lead) + step.lead,
                entry.site.into(),
                step,
                operand + u64::from(step.offset),
            );
        }
    }

    /// Appends what `template` comes to at `address`, after `lead` cycles.
    #[inline(always)]
    fn append_step(
        &self,
        route: &mut Route,
        steps: &mut Vec<Step>,
        mut lead: Cycle,
        site: usize,
        template: &Template,
        address: u64,
    ) {
        let &Template { shift, mut action, class, offset, .. } = template;
        let line = address >> shift;
        if shift == 0 {
            if class == Class::Discard {
                route.held.clear();
            }
            return append(steps, lead, action, address as u32, 0);
        }
        if route.streams.len() <= site {
            route.streams.resize(site + 1, Stream::default());
        }
        let array = self.array_at(address, &mut route.streams[site].allocation);
        if matches!(class, Class::RestOfLoad | Class::RestOfStore) {
            append(steps, std::mem::take(&mut lead), Action::Rest, 0, 0);
        } else if self.stride_degree > 0 && action.is_access() && offset == 0 {
            for ahead in self.ahead(&mut route.streams[site], address, line) {
                route.append(steps, std::mem::take(&mut lead), Action::Prefetch, ahead >> shift, array);
            }
        }
        if self.has_scratchpads {
            action = route.through_scratchpad(class, action, line);
        }
        route.append(steps, lead, action, line, array);
    }

    /// The addresses to prefetch: none unless the stride has been seen twice, and then once a line.
    #[inline(always)]
    fn ahead(&self, stream: &mut Stream, address: u64, line: Line) -> impl Iterator<Item = u64> + use<> {
        let stride = address.wrapping_sub(std::mem::replace(&mut stream.address, address)).cast_signed();
        let is_steady = std::mem::replace(&mut stream.stride, stride) == stride && stride != 0;
        let count = if is_steady && std::mem::replace(&mut stream.line, line) != line { self.stride_degree } else { 0 };
        let step = if stride < 0 { stride.min(-self.line_size) } else { stride.max(self.line_size) };
        (1..count + 1).map(move |n| address.wrapping_add_signed(step.wrapping_mul(n)))
    }

    /// An instruction mostly stays in one allocation, so `last` saves the search.
    #[inline(always)]
    fn array_at(&self, address: u64, last: &mut usize) -> u8 {
        let Some(numbers) = &self.array_numbers else { return 0 };
        if !self.launch.arrays.get(*last).is_some_and(|array| array.addresses.contains(&address)) {
            let Some(found) = self.launch.array_at(address) else { return 0 };
            *last = found;
        }
        numbers[*last]
    }
}

impl Route {
    #[inline(always)]
    fn append(&mut self, steps: &mut Vec<Step>, mut lead: Cycle, action: Action, line: Line, array: u8) {
        let region = (line >> u32::BITS) as u32;
        if std::mem::replace(&mut self.region, region) != region {
            append(steps, std::mem::take(&mut lead), Action::Region, region, 0);
        }
        append(steps, lead, action, line as u32, array);
    }

    #[inline(always)]
    fn through_scratchpad(&mut self, class: Class, action: Action, line: Line) -> Action {
        match (class, action) {
            (Class::CopyIn, _) => {
                match self.held.last_mut() {
                    Some(run) if run.end == line => run.end += 1,
                    _ => self.held.push(line..line + 1),
                }
                Action::FarLoad
            }
            (Class::CopyOut, _) => Action::CopyOut,
            _ if self.held.iter().any(|run| run.contains(&line)) => action,
            (_, Action::Load) => Action::FarLoad,
            (_, Action::Store) => Action::FarStore,
            _ => action,
        }
    }
}
