//! The firmware library as another processor would use it, with the feature `platform`.

use rankwire::Plan;
use rankwire::firmware::Program;
use rankwire::run::{Cache, Options};

use crate::simulate::{Run, processors};
use crate::support::{Project, checkout};

#[test]
fn messages_pass_a_write_back_cache_through_hooks_that_are_inlined() {
    let [main, library] = ["tests/programs/platform/main.rs", "firmware"].map(checkout);
    let manifest = format!(
        "package = {{ name = 'foreign', edition = '2024' }}\n\
         bin = [{{ name = 'foreign', path = {main:?} }}]\n\
         dependencies.rankwire-firmware = {{ path = {library:?}, features = ['platform', 'c'] }}\n\
         profile.release = {{ lto = true, codegen-units = 1 }}\n"
    );
    let project = Project::new();
    project.write("Cargo.toml", manifest);
    let program = Program::build(&project.path(""), &Cache::open().unwrap(), |_| {});
    let program = program.unwrap_or_else(|error| panic!("{error}"));

    // The linker drops the table of hooks only if nothing is called through it.
    let names = |symbol| String::from_utf8_lossy(program.elf()).contains(symbol);
    assert!(names("rankwire_main") && !names("RANKWIRE_PLATFORM") && !names("rankwire_reset"));

    project.write("foreign.elf", program.elf());
    let description = processors(4, "memory = '512KiB'").replace("main.rs", "foreign.elf");
    let plan = Plan::parse(&description, project.path("system.toml")).unwrap();
    let printed = Run::of_plan(plan, Options::default()).ok();
    assert_eq!(printed, "passed\n".repeat(3));
}
