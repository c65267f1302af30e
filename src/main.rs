//! The `gamelang` command.

#[global_allocator]
static ALLOCATOR: gamelang::Allocator = gamelang::Allocator;

fn main() -> std::process::ExitCode {
    gamelang::main()
}
