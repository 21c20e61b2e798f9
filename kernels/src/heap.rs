//! A binary heap with its largest entry first.

/// Drops the first entry, and lets `entry` sink from there to its place.
pub fn replace_top<T: Copy + Ord>(heap: &mut [T], entry: T) {
    let mut hole = 0;
    while let Some(&left) = heap.get(2 * hole + 1) {
        let (child, larger) = match heap.get(2 * hole + 2) {
            Some(&right) if right > left => (2 * hole + 2, right),
            _ => (2 * hole + 1, left),
        };
        if larger <= entry {
            break;
        }
        heap[hole] = larger;
        hole = child;
    }
    heap[hole] = entry;
}
