//! The shape of a tree that needs no pointers. Node 0 is the root, and node n has the children 8n + 1 to 8n + 8.
//!
//! The inner nodes come first, and then the leaves.

/// Children of a node.
pub const FAN: usize = 8;
/// Points under a leaf: a 64-byte line of distances.
pub const LEAF: usize = 16;

/// How many inner nodes a tree with that many leaves has. The root is always one of them.
pub fn inner_nodes(leaves: usize) -> usize {
    leaves.saturating_sub(1).div_ceil(FAN - 1).max(1)
}

/// How many nodes it has in all, with empty leaves that fill up the last inner node.
pub fn all_nodes(leaves: usize) -> usize {
    child(inner_nodes(leaves), 0)
}

/// Child number `k` of `node`.
pub fn child(node: usize, k: usize) -> usize {
    FAN * node + 1 + k
}

/// The parent of `node`, and which of its children `node` is.
pub fn parent(node: usize) -> (usize, usize) {
    ((node - 1) / FAN, (node - 1) % FAN)
}
