/work/wt/d/examples/samplers/medoid/target/riscv64gc-unknown-none-elf/release/deps/tilesim_kernels-b0142b04531db682.d: /work/wt/d/kernels/src/lib.rs /work/wt/d/kernels/src/bounds.rs /work/wt/d/kernels/src/geometry.rs /work/wt/d/kernels/src/groupers/mod.rs /work/wt/d/kernels/src/groupers/ball.rs /work/wt/d/kernels/src/groupers/fpc.rs /work/wt/d/kernels/src/groupers/keys.rs /work/wt/d/kernels/src/groupers/kmeans.rs /work/wt/d/kernels/src/groupers/knn.rs /work/wt/d/kernels/src/groupers/patches.rs /work/wt/d/kernels/src/heap.rs /work/wt/d/kernels/src/random.rs /work/wt/d/kernels/src/runtime/mod.rs /work/wt/d/kernels/src/runtime/arguments.rs /work/wt/d/kernels/src/runtime/coordinator.rs /work/wt/d/kernels/src/runtime/riscv.rs /work/wt/d/kernels/src/runtime/own_sampler.rs /work/wt/d/kernels/src/runtime/parts.rs /work/wt/d/kernels/src/runtime/scratchpad.rs /work/wt/d/kernels/src/runtime/team.rs /work/wt/d/kernels/src/samplers/mod.rs /work/wt/d/kernels/src/samplers/baselines.rs /work/wt/d/kernels/src/samplers/fps.rs /work/wt/d/kernels/src/samplers/npdu.rs /work/wt/d/kernels/src/samplers/pruned_fps/mod.rs /work/wt/d/kernels/src/samplers/pruned_fps/box_tree.rs /work/wt/d/kernels/src/samplers/pruned_fps/leaf.rs /work/wt/d/kernels/src/samplers/pruned_fps/partition.rs /work/wt/d/kernels/src/samplers/tournament.rs /work/wt/d/kernels/src/samplers/voxel.rs /work/wt/d/kernels/src/sort.rs /work/wt/d/kernels/src/tree.rs

/work/wt/d/examples/samplers/medoid/target/riscv64gc-unknown-none-elf/release/deps/libtilesim_kernels-b0142b04531db682.rlib: /work/wt/d/kernels/src/lib.rs /work/wt/d/kernels/src/bounds.rs /work/wt/d/kernels/src/geometry.rs /work/wt/d/kernels/src/groupers/mod.rs /work/wt/d/kernels/src/groupers/ball.rs /work/wt/d/kernels/src/groupers/fpc.rs /work/wt/d/kernels/src/groupers/keys.rs /work/wt/d/kernels/src/groupers/kmeans.rs /work/wt/d/kernels/src/groupers/knn.rs /work/wt/d/kernels/src/groupers/patches.rs /work/wt/d/kernels/src/heap.rs /work/wt/d/kernels/src/random.rs /work/wt/d/kernels/src/runtime/mod.rs /work/wt/d/kernels/src/runtime/arguments.rs /work/wt/d/kernels/src/runtime/coordinator.rs /work/wt/d/kernels/src/runtime/riscv.rs /work/wt/d/kernels/src/runtime/own_sampler.rs /work/wt/d/kernels/src/runtime/parts.rs /work/wt/d/kernels/src/runtime/scratchpad.rs /work/wt/d/kernels/src/runtime/team.rs /work/wt/d/kernels/src/samplers/mod.rs /work/wt/d/kernels/src/samplers/baselines.rs /work/wt/d/kernels/src/samplers/fps.rs /work/wt/d/kernels/src/samplers/npdu.rs /work/wt/d/kernels/src/samplers/pruned_fps/mod.rs /work/wt/d/kernels/src/samplers/pruned_fps/box_tree.rs /work/wt/d/kernels/src/samplers/pruned_fps/leaf.rs /work/wt/d/kernels/src/samplers/pruned_fps/partition.rs /work/wt/d/kernels/src/samplers/tournament.rs /work/wt/d/kernels/src/samplers/voxel.rs /work/wt/d/kernels/src/sort.rs /work/wt/d/kernels/src/tree.rs

/work/wt/d/examples/samplers/medoid/target/riscv64gc-unknown-none-elf/release/deps/libtilesim_kernels-b0142b04531db682.rmeta: /work/wt/d/kernels/src/lib.rs /work/wt/d/kernels/src/bounds.rs /work/wt/d/kernels/src/geometry.rs /work/wt/d/kernels/src/groupers/mod.rs /work/wt/d/kernels/src/groupers/ball.rs /work/wt/d/kernels/src/groupers/fpc.rs /work/wt/d/kernels/src/groupers/keys.rs /work/wt/d/kernels/src/groupers/kmeans.rs /work/wt/d/kernels/src/groupers/knn.rs /work/wt/d/kernels/src/groupers/patches.rs /work/wt/d/kernels/src/heap.rs /work/wt/d/kernels/src/random.rs /work/wt/d/kernels/src/runtime/mod.rs /work/wt/d/kernels/src/runtime/arguments.rs /work/wt/d/kernels/src/runtime/coordinator.rs /work/wt/d/kernels/src/runtime/riscv.rs /work/wt/d/kernels/src/runtime/own_sampler.rs /work/wt/d/kernels/src/runtime/parts.rs /work/wt/d/kernels/src/runtime/scratchpad.rs /work/wt/d/kernels/src/runtime/team.rs /work/wt/d/kernels/src/samplers/mod.rs /work/wt/d/kernels/src/samplers/baselines.rs /work/wt/d/kernels/src/samplers/fps.rs /work/wt/d/kernels/src/samplers/npdu.rs /work/wt/d/kernels/src/samplers/pruned_fps/mod.rs /work/wt/d/kernels/src/samplers/pruned_fps/box_tree.rs /work/wt/d/kernels/src/samplers/pruned_fps/leaf.rs /work/wt/d/kernels/src/samplers/pruned_fps/partition.rs /work/wt/d/kernels/src/samplers/tournament.rs /work/wt/d/kernels/src/samplers/voxel.rs /work/wt/d/kernels/src/sort.rs /work/wt/d/kernels/src/tree.rs

/work/wt/d/kernels/src/lib.rs:
/work/wt/d/kernels/src/bounds.rs:
/work/wt/d/kernels/src/geometry.rs:
/work/wt/d/kernels/src/groupers/mod.rs:
/work/wt/d/kernels/src/groupers/ball.rs:
/work/wt/d/kernels/src/groupers/fpc.rs:
/work/wt/d/kernels/src/groupers/keys.rs:
/work/wt/d/kernels/src/groupers/kmeans.rs:
/work/wt/d/kernels/src/groupers/knn.rs:
/work/wt/d/kernels/src/groupers/patches.rs:
/work/wt/d/kernels/src/heap.rs:
/work/wt/d/kernels/src/random.rs:
/work/wt/d/kernels/src/runtime/mod.rs:
/work/wt/d/kernels/src/runtime/arguments.rs:
/work/wt/d/kernels/src/runtime/coordinator.rs:
/work/wt/d/kernels/src/runtime/riscv.rs:
/work/wt/d/kernels/src/runtime/own_sampler.rs:
/work/wt/d/kernels/src/runtime/parts.rs:
/work/wt/d/kernels/src/runtime/scratchpad.rs:
/work/wt/d/kernels/src/runtime/team.rs:
/work/wt/d/kernels/src/samplers/mod.rs:
/work/wt/d/kernels/src/samplers/baselines.rs:
/work/wt/d/kernels/src/samplers/fps.rs:
/work/wt/d/kernels/src/samplers/npdu.rs:
/work/wt/d/kernels/src/samplers/pruned_fps/mod.rs:
/work/wt/d/kernels/src/samplers/pruned_fps/box_tree.rs:
/work/wt/d/kernels/src/samplers/pruned_fps/leaf.rs:
/work/wt/d/kernels/src/samplers/pruned_fps/partition.rs:
/work/wt/d/kernels/src/samplers/tournament.rs:
/work/wt/d/kernels/src/samplers/voxel.rs:
/work/wt/d/kernels/src/sort.rs:
/work/wt/d/kernels/src/tree.rs:

# env-dep:SOURCE_HASH=11f07148da946895
