//! The `rankwire` command.

fn main() -> std::process::ExitCode {
    rankwire::main()
}
