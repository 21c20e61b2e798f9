#[global_allocator]
static ALLOCATOR: tilesim::Allocator = tilesim::Allocator;

fn main() -> std::process::ExitCode {
    tilesim::cli::main(tilesim::kernels::Registry::default())
}
