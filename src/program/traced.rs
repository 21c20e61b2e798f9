//! Blocks as a trace holds them: with all that it takes to time them again on another core.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Action, Class, Operation, Site, Transfer};

/// One instruction of a traced block.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TracedInstruction {
    /// Where it is.
    pub site: Site,
    /// What it takes of the core.
    #[serde(flatten)]
    pub operation: Operation,
    /// That of its step, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
    /// The bytes that it loads or stores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u8>,
    /// What it does if it is a branch that is taken, or a jump. Only a block's last instruction has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transfer: Option<Transfer>,
    /// Where that leads, if it is always the same place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Site>,
}

impl TracedInstruction {
    /// With the usual action of its class, and no branch.
    pub fn new(site: Site, operation: Operation, size: Option<u8>) -> Self {
        Self { site, action: usual_action(operation.class), operation, size, transfer: None, target: None }
    }

    /// Whether its action is one that an instruction of its class can have.
    pub(crate) fn is_consistent(&self) -> bool {
        match (self.operation.class, self.action) {
            (Class::Load, Some(Action::Poll)) | (Class::Sync, Some(Action::SyncStore | Action::SyncAdd)) => true,
            (class, action) => action == usual_action(class),
        }
    }
}

/// One run of a block.
#[derive(Clone, Debug)]
pub struct BlockRun {
    /// Its instructions. The chunk's steps tell a poll from a load, and what is done to the synchronisation scratchpad.
    pub block: Arc<[TracedInstruction]>,
    /// Where its last instruction led, if that is a branch that was taken or a jump.
    pub taken_to: Option<Site>,
}

fn usual_action(class: Class) -> Option<Action> {
    Some(match class {
        Class::Load | Class::ExtraLoad => Action::Load,
        Class::Store | Class::ExtraStore => Action::Store,
        Class::RestOfLoad => Action::RestOfLoad,
        Class::RestOfStore => Action::RestOfStore,
        Class::Atomic => Action::Atomic,
        Class::Fence => Action::Fence,
        Class::Sync => Action::SyncLoad,
        Class::Push => Action::Push,
        Class::Pop => Action::Pop,
        Class::Barrier => Action::Barrier,
        Class::Flush => Action::Flush,
        Class::Invalidate => Action::Invalidate,
        Class::CopyIn => Action::CopyIn,
        Class::CopyOut => Action::CopyOut,
        Class::Discard => Action::Discard,
        _ => return None,
    })
}
