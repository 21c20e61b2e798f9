//! Carries steps from execution to timing, a chunk per core at a time, so that memory does not grow with the run.
//!
//! Timing sends an order for the cores that are running low, and execution fills it. On two threads one order is
//! always being filled while the previous one is timed.

use std::collections::VecDeque;

use super::Config;
use super::pricing::{Pricer, Step, Tally};
use crate::program::{CoreId, Execution, Op, OpSink};

/// Steps in a full order: enough to make a hand-over cheap, and few enough to stay in the host's caches.
const STEPS_PER_ORDER: usize = 1 << 17;
/// A core with this many chunks in stock orders no more.
const CHUNKS_IN_STOCK: usize = 2;

/// By core: a buffer to fill, if the core needs one.
pub type Order = Vec<Option<Vec<Step>>>;

/// Execution's end.
pub struct Producer<'a> {
    pricer: Pricer<'a>,
    chunk_size: usize,
    order: Order,
    pub tallies: Vec<Tally>,
}

impl<'a> Producer<'a> {
    pub fn new(config: &'a Config, cores: usize) -> Self {
        let chunk_size = STEPS_PER_ORDER / cores.max(4);
        Self { pricer: Pricer::new(config), chunk_size, order: Order::new(), tallies: vec![Tally::default(); cores] }
    }

    pub fn fill(&mut self, order: Order, execution: &mut dyn Execution) -> Order {
        self.order = order;
        execution.advance(self);
        std::mem::take(&mut self.order)
    }
}

impl OpSink for Producer<'_> {
    fn wants(&self, core: CoreId) -> bool {
        self.order[core].as_ref().is_some_and(|steps| steps.len() < self.chunk_size)
    }

    fn take(&mut self, core: CoreId, ops: &[Op], ended: bool) {
        let steps = self.order[core].as_mut().expect("only wanted cores run");
        self.pricer.price(ops, ended, &mut self.tallies[core], steps);
    }
}

/// Gets orders filled.
pub trait Supplier {
    /// Starts on `order`.
    fn send(&mut self, order: Order);
    /// Waits for the order that was sent last.
    fn receive(&mut self) -> Option<Order>;
}

/// Fills an order on the timing thread, once it is needed.
pub struct Inline<'a, 'b> {
    pub producer: &'a mut Producer<'b>,
    pub execution: &'a mut dyn Execution,
    pub order: Order,
}

impl Supplier for Inline<'_, '_> {
    fn send(&mut self, order: Order) {
        self.order = order;
    }

    fn receive(&mut self) -> Option<Order> {
        Some(self.producer.fill(std::mem::take(&mut self.order), self.execution))
    }
}

/// Has another thread fill it meanwhile.
pub struct Remote {
    pub orders: crossbeam::channel::Sender<Order>,
    pub filled: crossbeam::channel::Receiver<Order>,
}

impl Supplier for Remote {
    fn send(&mut self, order: Order) {
        // If the other thread has gone, `receive` says so.
        self.orders.send(order).ok();
    }

    fn receive(&mut self) -> Option<Order> {
        self.filled.recv().ok()
    }
}

/// Timing's end.
pub struct Feed<'a> {
    supplier: &'a mut dyn Supplier,
    stock: Vec<VecDeque<Vec<Step>>>,
    spare: Vec<Vec<Step>>,
}

impl<'a> Feed<'a> {
    pub fn new(supplier: &'a mut dyn Supplier, cores: usize) -> Self {
        supplier.send(vec![Some(Vec::new()); cores]);
        Self { supplier, stock: vec![VecDeque::new(); cores], spare: Vec::new() }
    }

    /// Swaps the `spent` steps of `core` for its next ones, of which there is at least one.
    ///
    /// They can always be had: whatever the core waited for has been timed, and so has been executed.
    #[cold]
    pub fn refill(&mut self, core: CoreId, spent: &mut Vec<Step>) {
        while self.stock[core].is_empty() {
            self.restock();
        }
        let mut steps = std::mem::replace(spent, self.stock[core].pop_front().unwrap_or_default());
        steps.clear();
        self.spare.push(steps);
    }

    fn restock(&mut self) {
        // Execution stops early only when a kernel panics, and that panic is the one to show.
        let mut order = self.supplier.receive().unwrap_or_else(|| std::panic::resume_unwind(Box::new(())));
        for (slot, stock) in order.iter_mut().zip(&mut self.stock) {
            stock.extend(slot.take_if(|steps| !steps.is_empty()));
            if slot.is_none() && stock.len() < CHUNKS_IN_STOCK {
                *slot = Some(self.spare.pop().unwrap_or_default());
            }
        }
        self.supplier.send(order);
    }
}
