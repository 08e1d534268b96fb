//! Building models: caching, errors and waves.

use std::fs;

use rankwire_sim::cache::Cache;
use rankwire_sim::verilated::{Build, Error, Mode, Progress, WaveFormat};
use tempfile::TempDir;

const COUNTER: &str = "
module counter #(parameter STEP = 1) (input clk, output reg [7:0] count);
    always @(posedge clk) count <= count + STEP;
endmodule
";

fn counter() -> Build {
    Build::new("counter").source("counter.v", COUNTER)
}

fn failure(build: Build) -> String {
    match build.compile(&Cache::open().unwrap()) {
        Err(Error::Failed(failed)) => failed.message,
        other => panic!("expected a tool to fail, not {other:?}"),
    }
}

#[test]
fn an_empty_cache_with_an_awkward_path_builds_each_model_once() {
    let folder = TempDir::with_prefix("it's $a café").unwrap();
    let cache = Cache::at(folder.path()).unwrap();
    let run = |build: Build| {
        let mut steps = Vec::new();
        let library = build.compile_with_progress(&cache, |step| steps.push(step));
        let mut model = library.unwrap().instantiate();
        model.run(5).unwrap();
        (model.get("count"), steps)
    };
    let (count, steps) = run(counter());
    assert_eq!(count, 5);
    assert_eq!(steps.first(), Some(&Progress::Verilating));
    assert_eq!(steps.last(), Some(&Progress::Linking));
    assert_eq!(run(counter()), (5, Vec::new()));
    assert_eq!(run(counter().argument("-GSTEP=2")).0, 10);
    let edited = COUNTER.replace("= 1", "= 3");
    assert_eq!(run(Build::new("counter").source("counter.v", edited)).0, 15);
}

#[test]
fn a_fast_model_takes_includes_folders_and_windows_text() {
    let top = "\u{feff}`include \"rtl/counter.vh\"\r\n";
    let build = Build::new("counter").sources([("rtl/TOP.V", top), ("rtl/counter.vh", COUNTER)]);
    let library = build.mode(Mode::Fast).compile(&Cache::open().unwrap());
    let mut model = library.unwrap().instantiate();
    model.run(1_000_003).unwrap();
    assert_eq!(model.get("count"), 1_000_003 % 256);
}

#[test]
fn errors_carry_the_tools_own_message() {
    let message = failure(Build::new("bad").source("bad.v", "module bad;\nassign = ;\nendmodule"));
    assert!(
        message.contains("bad.v:2") && message.contains("syntax error"),
        "{message}"
    );
    let message = failure(counter().source("extra.cpp", "int x = undeclared;"));
    assert!(message.contains("extra.cpp:1"), "{message}");
}

#[test]
fn a_dpi_function_that_nobody_defines_fails_the_build() {
    let verilog = r#"module m(output int y); import "DPI-C" function int nowhere();
                     assign y = nowhere(); endmodule"#;
    let message = failure(Build::new("m").source("m.sv", verilog));
    assert!(message.contains("nowhere"), "{message}");
}

#[test]
fn a_source_name_must_be_plain_relative_and_unique() {
    for name in [
        "",
        "../up.v",
        "/root.v",
        "-flag.v",
        "a\"b.cpp",
        "$HOME.v",
        "counter.v",
    ] {
        let result = counter().source(name, "").compile(&Cache::open().unwrap());
        assert!(matches!(result, Err(Error::SourceName(refused)) if refused == name));
    }
}

/// Records three cycles and returns the file.
fn waves(name: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let build = counter().waves(WaveFormat::of(name).unwrap());
    let mut model = build
        .compile(&Cache::open().unwrap())
        .unwrap()
        .instantiate();
    let nowhere = model.record_waves(folder.path().join("absent").join(name));
    assert!(matches!(nowhere, Err(Error::Waves { .. })));
    model.record_waves(folder.path().join(name)).unwrap();
    model.run(3).unwrap();
    drop(model);
    fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn vcd_waves_show_each_value_at_its_rising_edge() {
    let text = String::from_utf8(waves("my waves.VCD")).unwrap();
    for (time, count) in [(5, 1), (15, 2), (25, 3)] {
        let changes = text.split_once(&format!("\n#{time}\n")).unwrap().1;
        let changes = changes.split("\n#").next().unwrap();
        assert!(changes.contains(&format!("b{count:08b} ")), "{text}");
    }
}

#[test]
fn fst_waves_are_complete_once_the_model_is_dropped() {
    // The header block, of type 0, has its length and then the first and last times.
    let bytes = waves("my waves.fst");
    let field = |at: usize| u64::from_be_bytes(bytes[at..at + 8].try_into().unwrap());
    assert_eq!((bytes[0], field(1), field(9), field(17)), (0, 329, 0, 30));
}

#[test]
fn waves_need_a_known_extension_and_a_model_built_for_it() {
    let folder = TempDir::new().unwrap();
    let build = counter().waves(WaveFormat::Vcd);
    let mut model = build
        .compile(&Cache::open().unwrap())
        .unwrap()
        .instantiate();
    let mut record = |name| model.record_waves(folder.path().join(name));
    assert!(matches!(record("waves.txt"), Err(Error::WaveExtension(_))));
    assert!(matches!(record("waves.fst"), Err(Error::Waves { .. })));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
