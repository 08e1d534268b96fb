//! `core` and `alloc` for the soft processor: rustup's where they are installed, and otherwise
//! built from Rust's source.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rankwire_sim::cache::{self, Cache, Key};
use rankwire_sim::tools::{self, Found};

/// What to give `rustc` as `--target`.
pub const TARGET: &str = tools::RISCV;

/// Optimised as rustup's are, and with the bitcode that link-time optimisation needs.
const FLAGS: &[&str] = &[
    "--edition=2024",
    "--crate-type=rlib",
    "--cap-lints=allow",
    "-Copt-level=3",
    "-Cdebug-assertions=off",
    "-Cdebuginfo=limited",
    "-Cembed-bitcode=yes",
    "-Cmetadata=rankwire-sysroot",
    "-Zforce-unstable-if-unmarked",
];

/// Each crate's folder and its own flags, in the order of their dependencies.
const CRATES: [(&str, &[&str]); 3] = [
    ("core", &["--crate-name=core", "-Ccodegen-units=1"]),
    (
        "compiler-builtins/compiler-builtins",
        &[
            "--crate-name=compiler_builtins",
            // An object file for each function, so that a C library's version can replace it.
            "-Ccodegen-units=10000",
            // What its build script would choose.
            "--cfg=feature=\"compiler-builtins\"",
            "--cfg=feature=\"mem\"",
            "--cfg=feature=\"unstable-intrinsics\"",
            "--cfg=intrinsics_enabled",
            "--cfg=arch_enabled",
            "--cfg=optimizations_enabled",
        ],
    ),
    ("alloc", &["--crate-name=alloc", "-Ccodegen-units=1"]),
];

/// Why there is no library for the soft processor.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Neither the target nor Rust's source is installed.
    #[error(transparent)]
    Missing(#[from] tools::Missing),
    /// The source did not compile.
    #[error(transparent)]
    Failed(#[from] tools::Failed),
    /// The cache cannot be written.
    #[error(transparent)]
    Cache(#[from] cache::Error),
}

/// The arguments that `rustc` needs beside `--target`: none if it has the target, and otherwise a
/// `--sysroot`. `building` is called if that has to be compiled, which is slow.
pub fn arguments(
    rustc: &Found,
    cache: &Cache,
    building: impl FnOnce(),
) -> Result<Vec<OsString>, Error> {
    if tools::compiled_target(rustc).is_some() {
        return Ok(Vec::new());
    }
    let sysroot = from_source(rustc, cache, building)?;
    Ok(vec!["--sysroot".into(), sysroot.into()])
}

fn from_source(rustc: &Found, cache: &Cache, building: impl FnOnce()) -> Result<PathBuf, Error> {
    // The source belongs to one version of rustc, so the banner stands for both.
    let key = Key::new("sysroot")
        .with_all([&rustc.banner, TARGET])
        .with_all(FLAGS);
    let key = (CRATES.iter()).fold(key, |key, (folder, flags)| {
        key.with(folder).with_all(*flags)
    });
    cache.entry(&key, |sysroot| {
        let source = tools::rust_source(rustc).ok_or(tools::RUST_TARGET.absent())?;
        building();
        build(rustc, &source, sysroot)
    })
}

fn build(rustc: &Found, source: &Path, sysroot: &Path) -> Result<(), Error> {
    let libraries = sysroot.join("lib/rustlib").join(TARGET).join("lib");
    fs::create_dir_all(&libraries).map_err(cache::Error::at(&libraries))?;

    // Panic messages hold source paths, which must not make firmware differ between machines.
    let mut remap = source.as_os_str().to_owned();
    remap.push("=/rustc/library");

    for (folder, flags) in CRATES {
        let mut command = rustc.command();
        command.env("RUSTC_BOOTSTRAP", "1");
        command.args(["--target", TARGET]).args(FLAGS).args(flags);
        command.arg("--remap-path-prefix").arg(&remap);
        command.arg("--sysroot").arg(sysroot);
        command.arg("--out-dir").arg(&libraries);
        tools::run(command.arg(source.join(folder).join("src/lib.rs")))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use object::{Architecture, Object, ObjectSymbol};

    use super::*;

    /// Needs formatting from `core`, a vector from `alloc`, and soft float from the builtins.
    const PROGRAM: &str = r#"
        #![no_std]
        #![no_main]
        extern crate alloc;
        use core::alloc::{GlobalAlloc, Layout};
        use core::hint::black_box;

        struct Heap;
        unsafe impl GlobalAlloc for Heap {
            unsafe fn alloc(&self, _: Layout) -> *mut u8 { black_box(4096 as *mut u8) }
            unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
        }
        #[global_allocator]
        static HEAP: Heap = Heap;

        #[unsafe(no_mangle)]
        extern "C" fn _start() {
            black_box(alloc::format!("{}", (black_box(1.5f64) / black_box(0.5)) as u32));
        }

        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
    "#;

    fn assert_links(rustc: &Found, arguments: &[OsString]) {
        let folder = tempfile::tempdir().unwrap();
        let (source, elf) = (
            folder.path().join("main.rs"),
            folder.path().join("main.elf"),
        );
        fs::write(&source, PROGRAM).unwrap();
        let mut command = rustc.command();
        command.args(["--edition=2024", "-O", "-Clto", "--target", TARGET]);
        tools::run(command.args(arguments).arg(source).arg("-o").arg(&elf)).unwrap();

        let bytes = fs::read(elf).unwrap();
        let elf = object::File::parse(&*bytes).unwrap();
        assert_eq!(elf.architecture(), Architecture::Riscv32);
        assert_eq!(elf.entry(), elf.symbol_by_name("_start").unwrap().address());
        assert!(!elf.symbol_by_name("__divdf3").unwrap().is_undefined());
    }

    #[test]
    fn the_arguments_let_a_program_link() {
        let rustc = tools::RUSTC.find().unwrap();
        let arguments = arguments(&rustc, &Cache::open().unwrap(), || {}).unwrap();
        assert_links(&rustc, &arguments);
    }

    #[test]
    fn a_sysroot_from_source_links_with_lto_and_is_built_once() {
        let (rustc, cache) = (tools::RUSTC.find().unwrap(), Cache::open().unwrap());
        let sysroot = from_source(&rustc, &cache, || {}).unwrap();
        let again = from_source(&rustc, &cache, || panic!("built twice")).unwrap();
        assert_eq!(sysroot, again);
        assert_links(&rustc, &["--sysroot".into(), sysroot.into()]);
    }
}
