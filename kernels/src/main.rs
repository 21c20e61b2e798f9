//! The RISC-V program that tilesim embeds: an entry point for each kernel.

#![no_std]
#![no_main]

use tilesim_kernels::{SOURCE_HASH, entry_points, groupers::*, runtime::coordinate_teams, samplers::*};

entry_points! {
    fps(job, nearest) with coordinate_teams;
    npdu(job, window, primes, nearest) with coordinate_teams;
    npdu_with_tree(job, window, primes, nearest, winners) with coordinate_teams;
    pruned_fps(job, sorts_points, keys, leaves, nodes, queue, owners) with coordinate_teams;
    random(job);
    stride(job);
    bound_shares(points, boxes);
    join_boxes(boxes, whole);
    list_voxels(job, grid, whole, keys, lists);
    merge_voxels(job, lists, heap, is_picked);

    ball(points, picks, radius, size, patches);
    knn(points, picks, size, heap, patches);
    gather_keys(points, picks, keys);
    invalidate_keys(keys);
    assign_owners(points, keys, owners);
    move_keys(points, owners, sums, keys);
    collect_patches(picks, owners, size, counts, patches);
}

#[used]
#[unsafe(link_section = ".tilesim.source_hash")]
static BUILT_FROM: [u8; 16] = *SOURCE_HASH.as_bytes().first_chunk().unwrap();

// The host calls the entry points by name, and nothing starts here.
core::arch::global_asm!(".globl _start", "_start: ebreak");
