fn main() -> std::process::ExitCode {
    shim::main()
}
