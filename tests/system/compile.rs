//! Building firmware from a file, a package or an executable. Nothing here simulates.

use std::fs;
use std::path::Path;

use object::{Object, ObjectSymbol};
use rankwire::firmware::{Boot, ElfFault, Error, ImageError, Program, Site, Step};
use rankwire_protocol::Rank;
use rankwire_sim::cache::Cache;
use tempfile::TempDir;

const HEADER: &str = "#![no_std]\n#![no_main]\nuse rankwire_firmware::prelude::*;\nentry!(main);\n";
const HELLO: &str = r#"fn main() { println!("hello from {}", file!()); }"#;

const ROOMY: Boot<'_> = Boot {
    site: Site::Simulation,
    memory: 64 << 10,
    engines: &[],
    rma: &[],
    arguments: &[],
    script: &[],
};

/// A new folder, with a space in its path.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::with_prefix("my program ").unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn build(source: &Path) -> Result<Program, Error> {
    Program::build(source, &Cache::open().unwrap(), |_| {})
}

fn from_source(body: &str) -> Result<Program, Error> {
    let text = format!("{HEADER}{body}");
    Program::from_source("main.rs", &text, &Cache::open().unwrap(), |_| {})
}

fn holds(program: &Program, text: &str) -> bool {
    let image = program.image(&ROOMY).unwrap();
    (image.windows(text.len())).any(|window| window == text.as_bytes())
}

#[test]
fn the_executable_depends_on_neither_its_folder_nor_the_cache() {
    let text = format!("{HEADER}{HELLO}");
    let [one, other] = [(); 2].map(|()| folder(&[("my main.rs", &text)]));
    let first = build(&one.path().join("my main.rs")).unwrap();

    // Where the standard library has to be compiled, a second copy would only cost time.
    let (shared, fresh) = (Cache::open().unwrap(), other.path().join("a cache"));
    fs::create_dir(&fresh).unwrap();
    if shared.root().join("sysroot").exists() {
        std::os::unix::fs::symlink(shared.root().join("sysroot"), fresh.join("sysroot")).unwrap();
    }
    let (source, cache) = (other.path().join("my main.rs"), Cache::at(fresh).unwrap());
    let mut steps = Vec::new();
    let second = Program::build(&source, &cache, |step| steps.push(step)).unwrap();
    assert_eq!(steps, [Step::Library, Step::Program]);
    assert!(first.image(&ROOMY) == second.image(&ROOMY));
    assert!(holds(&first, "my main.rs") && !holds(&first, "my program"));

    Program::build(&source, &cache, |step| panic!("{step} again")).unwrap();
}

#[test]
fn a_change_to_a_module_or_an_included_file_is_noticed() {
    let main =
        r#"mod part; fn main() { println!("{}", part::NAME); print!(include_str!("a b.txt")); }"#;
    let folder = folder(&[
        ("main.rs", &format!("{HEADER}{main}")),
        ("part.rs", r#"pub const NAME: &str = "first module";"#),
        ("a b.txt", "first text"),
    ]);
    let rebuilt = || build(&folder.path().join("main.rs")).unwrap();
    assert!(holds(&rebuilt(), "first module"));
    let part = r#"pub const NAME: &str = "other module";"#;
    fs::write(folder.path().join("part.rs"), part).unwrap();
    assert!(holds(&rebuilt(), "other module"));
    fs::write(folder.path().join("a b.txt"), "other text").unwrap();
    assert!(holds(&rebuilt(), "other text"));
}

#[test]
fn a_file_saved_on_windows_builds_the_same_image() {
    let text = format!("{HEADER}fn main() {{ println!(\"two\nlines\"); }}");
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let folder = folder(&[("-clean.rs", &text), ("SAVED.RS", &saved)]);
    let image = |name| build(&folder.path().join(name)).unwrap().image(&ROOMY);
    assert!(image("-clean.rs") == image("SAVED.RS"));
}

#[test]
fn a_compile_error_shows_the_compilers_message_and_place() {
    for (body, words) in [
        ("fn main() { let _: u8 = \"\"; }", "mismatched types"),
        ("fn main() {", "unclosed delimiter"),
        ("mod absent; fn main() {}", "file not found for module"),
    ] {
        let Err(Error::Compile { message, .. }) = from_source(body) else {
            panic!("{body} gave no compile error");
        };
        assert!(
            message.contains(words) && message.contains("main.rs:5:"),
            "{message}"
        );
    }
}

#[test]
fn a_program_has_code_and_variables_only_for_the_forms_that_it_uses() {
    const PARTS: [&str; 5] = ["detached", "quiet", "completions", "chain", "handlers"];
    let parts = |statement: &str| {
        let main = format!(
            "fn main() {{ let me = world().this_process(); scope(|scope| {{
                me.immediate_send(scope, &1); me.receive::<i32>(); {statement}
            }}); }}"
        );
        let program = from_source(&main).unwrap();
        let elf = object::File::parse(program.elf()).unwrap();
        // A symbol spells each module of its path with the name's length first.
        let has = |part: &&str| {
            let path = format!("progress{}{part}", part.len());
            (elf.symbols()).any(|symbol| symbol.name().unwrap().contains(&path))
        };
        Vec::from_iter(PARTS.into_iter().filter(has))
    };
    assert_eq!(parts(""), [""; 0]);
    assert_eq!(parts("me.send_copy(&1);"), PARTS[..3]);
    let both = "me.immediate_send(scope, &1).on_complete(|_, _| ());
        me.send(&Gather::new([&1, &2]));";
    assert_eq!(parts(both), PARTS[3..]);
}

#[test]
fn a_program_without_its_entry_is_told_what_to_write() {
    let text = HEADER.replace("entry!(main);", HELLO);
    let refusal = Program::from_source("main.rs", &text, &Cache::open().unwrap(), |_| {});
    let message = refusal.unwrap_err().to_string();
    assert!(message.contains("`entry!(main);`"), "{message}");
}

#[test]
fn what_is_no_program_is_refused_by_name() {
    let folder = folder(&[("notes.txt", "")]);
    assert!(matches!(build(folder.path()), Err(Error::UnknownKind(_))));
    let refused = |name| build(&folder.path().join(name)).unwrap_err();
    assert!(matches!(refused("notes.txt"), Error::UnknownKind(_)));
    assert!(matches!(refused("absent.rs"), Error::Unreadable { .. }));
}

const MANIFEST: &str = "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";

#[test]
fn a_package_builds_with_its_dependencies_and_the_supplied_library() {
    let folder = folder(&[
        (
            "Cargo.toml",
            &format!("{MANIFEST}[dependencies]\nwords = {{ path = \"words\" }}"),
        ),
        (
            "src/main.rs",
            &format!("{HEADER}fn main() {{ println!(\"{{}}\", words::WORD); }}"),
        ),
        ("words/Cargo.toml", &MANIFEST.replace("app", "words")),
        (
            "words/src/lib.rs",
            "#![no_std]\npub const WORD: &str = \"from a dependency\";",
        ),
    ]);
    assert!(holds(&build(folder.path()).unwrap(), "from a dependency"));

    fs::write(
        folder.path().join("src/main.rs"),
        format!("{HEADER}fn main() {{ absent() }}"),
    )
    .unwrap();
    let message = build(folder.path()).unwrap_err().to_string();
    assert!(
        message.contains("cannot find function `absent`"),
        "{message}"
    );
    assert!(!message.contains("\"reason\""), "{message}");

    fs::create_dir(folder.path().join("src/bin")).unwrap();
    fs::write(folder.path().join("src/bin/second.rs"), "").unwrap();
    assert!(matches!(
        build(folder.path()),
        Err(Error::NoSingleBinary(_))
    ));
}

#[test]
fn a_package_may_bring_its_own_copy_of_the_library() {
    let library = toml::Value::from(concat!(env!("CARGO_MANIFEST_DIR"), "/firmware"));
    let dependency = format!("[dependencies]\nrankwire-firmware = {{ path = {library} }}");
    let folder = folder(&[
        ("Cargo.toml", &format!("{MANIFEST}{dependency}")),
        ("src/main.rs", &format!("{HEADER}{HELLO}")),
    ]);
    assert!(holds(&build(folder.path()).unwrap(), "hello from"));
}

fn load(elf: &[u8]) -> Result<Program, ElfFault> {
    let file = tempfile::NamedTempFile::with_suffix(".elf").unwrap();
    fs::write(&file, elf).unwrap();
    build(file.path()).map_err(|error| match error {
        Error::Elf { fault, .. } => fault,
        other => panic!("{other}"),
    })
}

#[test]
fn an_executable_loads_as_the_program_that_it_came_from() {
    let program = from_source(HELLO).unwrap();
    assert!(load(program.elf()).unwrap().image(&ROOMY) == program.image(&ROOMY));
}

#[test]
fn an_unsuitable_executable_is_refused_with_its_fault() {
    let elf = from_source(HELLO).unwrap().elf().to_vec();
    let block = elf.windows(4).position(|word| word == b"rkwr").unwrap();
    // The offsets are those of ELF32's file header, and of its first program header.
    for (offset, byte, fault) in [
        (0, b'#', ElfFault::NotElf),
        (4, 2, ElfFault::NotRv32),
        (5, 2, ElfFault::NotRv32),
        (16, 1, ElfFault::NotExecutable),
        (18, 40, ElfFault::NotRv32),
        (27, 0x80, ElfFault::Entry(0x8000_0000)),
        (36, 1, ElfFault::Compressed),
        (36, 4, ElfFault::HardFloat),
        (52 + 7, 0x7F, ElfFault::Damaged),
        (block + 4, 9, ElfFault::BootVersion(9)),
        (block + 11, 0x7F, ElfFault::Damaged),
    ] {
        let mut changed = elf.clone();
        changed[offset] = byte;
        assert_eq!(load(&changed).err(), Some(fault), "byte {offset}");
    }
    let mut far = elf.clone();
    far[52 + 15] = 0xFF;
    assert!(matches!(load(&far), Err(ElfFault::BeyondRam(_))));
    for length in [4, 20, 60, 5000, elf.len() - 1] {
        assert_eq!(
            load(&elf[..length]).err(),
            Some(ElfFault::Damaged),
            "{length} bytes"
        );
    }
}

#[test]
fn a_program_too_large_for_its_ram_says_by_how_much() {
    let body = "static mut BIG: [u8; 70_000] = [0; _];
        fn main() { core::hint::black_box(&raw mut BIG); }";
    let program = from_source(body).unwrap();
    let needed = program.size() + 2048;
    assert!((72_048..90_000).contains(&needed));
    let message = program.image(&ROOMY).unwrap_err().to_string();
    assert!(
        message.contains(&format!("{} bytes too large", needed - 65_536)),
        "{message}"
    );
    assert!(
        message.contains(&format!("at least {}KiB", needed.div_ceil(1024))),
        "{message}"
    );

    let exact = Boot {
        memory: needed,
        ..ROOMY
    };
    assert!(program.image(&exact).unwrap().len() < 20_000);
    let arguments = &["x".to_owned()];
    let (needed, memory) = (u64::from(needed) + 2, needed);
    let refusal = program.image(&Boot { arguments, ..exact }).err();
    assert_eq!(refusal, Some(ImageError::TooLarge { needed, memory }));
}

#[test]
fn the_image_carries_the_engines_and_the_arguments() {
    let program = from_source(HELLO).unwrap();
    let engines = &[3, 1023].map(Rank::from_bits);
    let arguments = &["é".to_owned(), String::new()];
    let image = program
        .image(&Boot {
            engines,
            arguments,
            ..ROOMY
        })
        .unwrap();
    assert_eq!(image[64..72], *b"rkwr\x01\0\0\0");
    assert_eq!(image[80..88], [0, 0, 0, 0, 4, 0, 0, 0]);
    assert_eq!([image[104], image[104 + 127]], [0b1000, 0x80]);
    assert_eq!(image[program.size() as usize..], *"é\0\0".as_bytes());

    let arguments = &["a\0b".to_owned()];
    let refusal = program.image(&Boot { arguments, ..ROOMY });
    assert!(matches!(refusal, Err(ImageError::ZeroInArgument(_))));
}

#[test]
fn a_program_pays_only_for_the_calls_that_it_makes() {
    let size = |body| {
        from_source(&format!("fn main() {{ {body}; }}"))
            .unwrap()
            .size()
    };
    let one_call = size("world().this_process().send(&1)");
    assert!(one_call < 23 << 10, "{one_call} bytes");
    assert!(one_call + 1000 < size("world().this_process().send(&1); world().barrier()"));
}
