/work/wt/d/examples/samplers/medoid/target/riscv64gc-unknown-none-elf/release/deps/medoid-191f03272f808239.d: src/main.rs

/work/wt/d/examples/samplers/medoid/target/riscv64gc-unknown-none-elf/release/deps/medoid-191f03272f808239: src/main.rs

src/main.rs:
