//! Threads and futexes. Each thread has a GPE to itself, so there is no scheduler.

use super::errno::{Errno, Reply};
use super::stop;
use crate::process::thread::Futex;
use crate::process::{Pause, Process, State, Thread};
use crate::program::{Allocation, CoreId, Mode, NEVER};
use crate::riscv::{A0, SP, TP};

const ALL_BITS: u32 = u32::MAX;

impl Process {
    /// The GPEs that see the first one's stores without flushes. They are the first few.
    pub(super) fn processors(&self) -> usize {
        (0..self.topology.gpes).take_while(|&gpe| self.topology.view_of(gpe) == 0).count()
    }

    pub(super) fn affinity(&mut self, size: u64, address: u64) -> Reply {
        let processors = self.processors();
        let word = |first: usize| u64::MAX >> (64 - (processors - first).min(64));
        let words: Vec<u64> = (0..processors).step_by(64).map(word).collect();
        if size < 8 * words.len() as u64 {
            return Err(Errno::INVALID.into());
        }
        self.put_words(address, &words).map(|_| 8 * words.len() as u64)
    }

    pub(super) fn clone_thread(
        &mut self,
        core: CoreId,
        [flags, stack, parent_id, thread_data, child_id]: [u64; 5],
    ) -> Reply {
        const SHARES_ALL: u64 = 0x100 | 0x10000;
        const SETS_THREAD_DATA: u64 = 0x80000;
        const TELLS_PARENT: u64 = 0x10_0000;
        const CLEARS_ID: u64 = 0x20_0000;
        const TELLS_CHILD: u64 = 0x100_0000;
        if flags & SHARES_ALL != SHARES_ALL {
            return Err(stop("calls `fork`, `system` or the like, but a program cannot start another process here"));
        }
        if self.launch.is_some() {
            return Err(stop("starts a thread inside tilesim_launch, where every GPE is in use"));
        }
        let free = (0..self.processors())
            .find(|&gpe| !self.threads[gpe].is_live())
            .ok_or_else(|| stop(self.too_many_threads()))?;

        self.linux.last_thread_id += 1;
        let mut child = Thread::running(self.threads[core].hart.clone(), self.linux.last_thread_id);
        (child.hart.pc, child.hart.retired) = (child.hart.pc + 4, 0);
        // What is in a pipeline stays with its core.
        child.hart.pipeline = self.threads[free].hart.pipeline;
        child.hart.set(A0, 0);
        child.hart.set(SP, stack);
        if flags & SETS_THREAD_DATA != 0 {
            child.hart.set(TP, thread_data);
        }
        child.id_address = if flags & CLEARS_ID != 0 { child_id } else { 0 };
        for (_, address) in
            [(TELLS_PARENT, parent_id), (TELLS_CHILD, child_id)].into_iter().filter(|(flag, _)| flags & flag != 0)
        {
            self.memory.store(address, 4, child.id.into())?;
        }
        self.name_stack(stack);
        self.threads[free] = child;
        self.wakes.push(free);
        self.linux.most_threads = self.linux.most_threads.max(free + 1);
        self.executors.expect_threads();
        Ok(self.linux.last_thread_id.into())
    }

    /// A thread's stack is the allocation that its first `pointer` lies in, or else the mapping up to there.
    fn name_stack(&mut self, pointer: u64) {
        if self.names_all_data {
            let top = pointer.wrapping_sub(1);
            let mapping = || Some(self.memory.mappings().find(|mapping| mapping.contains(&top))?.start..pointer);
            if let Some(addresses) = self.arrays.find(top).map(|found| found.addresses.clone()).or_else(mapping) {
                self.arrays.insert(Allocation::of_bytes("stack", addresses));
            }
        }
    }

    fn too_many_threads(&self) -> String {
        let (processors, topology) = (self.processors(), self.topology);
        let remedy = if processors == topology.gpes {
            "a larger --gpes, or more tiles with --set l1.mode=coherent, gives it more"
        } else if topology.l2 == Mode::Private {
            "--set l1.mode=coherent --set l2.mode=shared gives it the whole chip"
        } else {
            "--set l1.mode=coherent gives it the whole chip"
        };
        format!(
            "starts thread number {}, but a thread needs a GPE of its own, and only {processors} share a coherent view of memory; \
             {remedy}, and tilesim_launch runs a function on every GPE of any machine",
            processors + 1
        )
    }

    pub(super) fn exit_thread(&mut self, core: CoreId, code: u8) -> Reply {
        let Thread { id_address, .. } = std::mem::take(&mut self.threads[core]);
        if id_address != 0 && self.memory.store(id_address, 4, 0).is_ok() {
            self.wake(Futex { address: id_address, bits: ALL_BITS }, 1);
        }
        if self.launch.is_some() || !self.threads.iter().any(Thread::is_live) {
            self.pause_for(Pause::Exit(code));
        }
        Ok(0)
    }

    pub(super) fn futex(
        &mut self,
        core: CoreId,
        [address, operation, value, timeout, other_address, third]: [u64; 6],
    ) -> Reply {
        const WAIT: u64 = 0;
        const WAKE: u64 = 1;
        const REQUEUE: u64 = 3;
        const COMPARE_AND_REQUEUE: u64 = 4;
        const WAIT_ON_BITS: u64 = 9;
        const WAKE_ON_BITS: u64 = 10;
        // The bits above say whether it is private, and which clock it uses.
        let operation = operation & 0x7f;
        let futex = Futex { address, bits: if operation >= WAIT_ON_BITS { third as u32 } else { ALL_BITS } };
        let mut holds = |expected: u64| self.memory.load(address, 4).map(|word| word as u32 == expected as u32);
        match operation {
            WAIT | WAIT_ON_BITS if !holds(value)? => Err(Errno::TRY_AGAIN.into()),
            COMPARE_AND_REQUEUE if !holds(third)? => Err(Errno::TRY_AGAIN.into()),
            WAIT | WAIT_ON_BITS => {
                let deadline = if timeout == 0 { NEVER } else { self.deadline(timeout, operation == WAIT_ON_BITS)? };
                self.wait_on(core, futex, deadline);
                Ok(0)
            }
            WAKE | WAKE_ON_BITS => Ok(self.wake(futex, value as u32)),
            REQUEUE | COMPARE_AND_REQUEUE => {
                let woken = self.wake(futex, value as u32);
                let moved = self.take_sleepers(futex, timeout as u32);
                for &(core, bits, deadline) in &moved {
                    self.wait_on(core, Futex { address: other_address, bits }, deadline);
                }
                Ok(woken + moved.len() as u64)
            }
            _ => Err(stop(format!("uses the futex operation {operation}, which tilesim does not provide"))),
        }
    }

    /// Ends a sleep whose deadline has come.
    pub(in crate::process) fn time_out(&mut self, core: CoreId) {
        let thread = &mut self.threads[core];
        if let State::Asleep { futex: Some(Futex { address, .. }), .. } =
            std::mem::replace(&mut thread.state, State::Running)
        {
            thread.hart.set(A0, -i64::from(Errno::TIMED_OUT.0) as u64);
            self.linux.futexes.entry(address).or_default().retain(|&sleeper| sleeper != core);
        }
    }

    fn wait_on(&mut self, core: CoreId, futex: Futex, deadline: u64) {
        self.threads[core].state = State::Asleep { deadline, futex: Some(futex) };
        self.linux.futexes.entry(futex.address).or_default().push_back(core);
    }

    /// Returns how many it has woken.
    fn wake(&mut self, futex: Futex, most: u32) -> u64 {
        let sleepers = self.take_sleepers(futex, most);
        for &(core, ..) in &sleepers {
            self.threads[core].state = State::Running;
            self.wakes.push(core);
        }
        sleepers.len() as u64
    }

    /// Takes the first cores that sleep on `futex` off its list, each with its bits and its deadline.
    fn take_sleepers(&mut self, futex: Futex, most: u32) -> Vec<(CoreId, u32, u64)> {
        let (mut sleepers, mut taken) = (self.linux.futexes.remove(&futex.address).unwrap_or_default(), Vec::new());
        sleepers.retain(|&core| match self.threads[core].state {
            State::Asleep { deadline, futex: Some(own) }
                if own.bits & futex.bits != 0 && taken.len() < most as usize =>
            {
                taken.push((core, own.bits, deadline));
                false
            }
            _ => true,
        });
        if !sleepers.is_empty() {
            self.linux.futexes.insert(futex.address, sleepers);
        }
        taken
    }
}
