//! The `gamelang` command.

fn main() -> std::process::ExitCode {
    gamelang::main()
}
