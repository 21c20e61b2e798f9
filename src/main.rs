fn main() -> std::process::ExitCode {
    tilesim::cli::main(tilesim::kernels::Registry::default())
}
