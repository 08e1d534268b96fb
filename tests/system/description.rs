//! What descriptions mean, and what the faulty ones are told.

use rankwire::description::Fault;
use rankwire::plan::{MpeConfig, Tile};
use rankwire::{Plan, Size, SizeError};

use crate::support::Project;

const SYSTEM: &str = r#"name = "sums"

[network]
topology = "crossbar"

[[ranks]]
kind = "processor"
count = 3
program = "main.rs"
memory = "64KiB"
buffers = 2

[[ranks]]
kind = "vector-adder"
inputs = [1, 2]
outputs = [0]
"#;

fn project(description: &str) -> Project {
    let project = Project::new();
    project
        .write("main.rs", "")
        .write("system.toml", description);
    project
}

/// `SYSTEM` with `from` changed to `to`.
#[track_caller]
fn edited(from: &str, to: &str) -> String {
    assert!(SYSTEM.contains(from), "{from}");
    SYSTEM.replacen(from, to, 1)
}

fn adder(inputs: &str, outputs: &str) -> String {
    format!("[[ranks]]\nkind = \"vector-adder\"\ninputs = {inputs}\noutputs = {outputs}\n")
}

#[track_caller]
fn assert_refused(description: &str, line: usize, cause: &str, advice: &str) {
    let place = format!("system.toml:{line}: ");
    let ran = project(description).rankwire(&["check", "system.toml"]);
    let ran = ran.ends(2, &[&place, cause, "help: ", advice]);
    assert_eq!(ran.stdout, "");
}

/// Each case gives an edit of `SYSTEM`, then the line, the cause and the advice.
#[track_caller]
fn assert_all_refused(cases: &[(&str, &str, usize, &str, &str)]) {
    for &(from, to, line, cause, advice) in cases {
        assert_refused(&edited(from, to), line, cause, advice);
    }
}

#[test]
fn check_summarises_a_system_without_building_it() {
    let project = project(&format!("{SYSTEM}store = \"16K\"\nlanes = 2\n"));
    project.write("main.rs", "not Rust");
    let summary = "\
sums: 4 ranks on a crossbar
  ranks 0-2    processor     runs main.rs in 64 KiB of RAM
                             lanes 4, envelopes 4, buffers 2, eager 256
  rank 3       vector-adder  adds 1 and 2 for 0, storing up to 16 KiB
                             lanes 2, envelopes 4, buffers 4, eager 256
";
    assert_eq!(project.rankwire(&["check", "system.toml"]).ok(), summary);
}

#[test]
fn absent_keys_take_their_defaults() {
    let project = project("name = 'one'\n[[ranks]]\nkind = 'processor'\nprogram = 'main.rs'");
    let plan = Plan::load(project.path("system.toml")).unwrap();
    let processors: Vec<_> = plan.processor_ranks().map(|(_, p)| p).collect();
    assert_eq!((plan.ranks().len(), processors.len()), (1, 1));
    assert_eq!(processors[0].program, project.path("main.rs"));
    assert_eq!(processors[0].memory, Size::new(65_536));
    assert_eq!(processors[0].mpe, MpeConfig::default());
}

#[test]
fn an_adder_gets_a_lane_for_each_output() {
    let text = edited("outputs = [0]", "outputs = [0, 1, 2, 3, 4]");
    let text = text.replace("count = 3", "count = 5");
    let plan = Plan::parse(&text, project("").path("system.toml")).unwrap();
    let (_, tile) = plan.ranks().last().unwrap();
    assert!(matches!(tile, Tile::VectorAdder(adder) if adder.mpe.lanes == 5));
}

#[test]
fn a_description_means_the_same_however_it_was_saved_or_typed() {
    let project = project(SYSTEM);
    let file = project.path("system.toml");
    let clean = Plan::load(&file).unwrap();
    let sizes = [
        "'64 KiB'",
        "'64kib'",
        "'64K'",
        "'64KB'",
        "' 65536 bytes '",
        "65536",
        "0x10000",
    ];
    let mut variants: Vec<_> = sizes.map(|size| edited("\"64KiB\"", size)).into();
    variants.extend([
        SYSTEM.replace('\n', "\r\n"),
        format!("\u{feff}{SYSTEM}"),
        format!("version = 1\n{}", SYSTEM.trim_end()),
        edited("processor", "Processor").replace("crossbar", "CROSSBAR"),
        edited("vector-adder", "Vector_Adder"),
    ]);
    for variant in variants {
        project.write("system.toml", &variant);
        assert_eq!(Plan::load(&file).unwrap(), clean, "{variant}");
    }
}

#[test]
fn programs_are_found_beside_the_description() {
    let project = Project::new();
    project.write("a b/c d/Cargo.toml", "").write("e f.ELF", "");
    for program in ["c d", "../e f.ELF"] {
        project.write("a b/system.toml", edited("main.rs", program));
        let summary = project.rankwire(&["check", "a b/system.toml"]).ok();
        assert!(summary.contains(&format!("runs a b/{program} in")));
    }
}

#[test]
fn sizes_are_whole_numbers_that_fit() {
    for text in [
        "",
        "KiB",
        "1.5MiB",
        "1,024",
        "-1",
        "64 kilobits",
        "6 4",
        "６４",
    ] {
        assert_eq!(text.parse::<Size>(), Err(SizeError::Malformed), "{text}");
    }
    for text in ["4GiB", "4294967296", "99999999999999999999999999K"] {
        assert_eq!(text.parse::<Size>(), Err(SizeError::TooLarge), "{text}");
    }
    for size in [0, 1, 2, 1023, 1024, 1536, 3 << 20, u32::MAX].map(Size::new) {
        assert_eq!(size.to_string().parse(), Ok(size));
    }
}

#[test]
#[rustfmt::skip]
fn unknown_words_get_the_nearest_spelling() {
    assert_all_refused(&[
        ("memory", "memroy", 10, "unknown key `memroy`", "did you mean `memory`?"),
        ("kind", "Kind", 7, "unknown key `Kind`", "did you mean `kind`?"),
        ("name", "nmae", 1, "unknown key `nmae`", "did you mean `name`?"),
        ("buffers", "colour", 11, "unknown key `colour`", "`program`, `memory`"),
        ("topology", "topolgy", 4, "unknown key `topolgy`", "did you mean `topology`?"),
        ("[[ranks]]", "[[rank]]", 6, "unknown key `rank`", "did you mean `ranks`?"),
        ("processor", "procesor", 7, "unknown kind `procesor`", "did you mean `processor`?"),
        ("vector-adder", "adder", 14, "unknown kind `adder`", "did you mean `vector-adder`?"),
        ("processor", "cpu", 7, "unknown kind `cpu`", "use `processor`, `vector-adder`, `verilog`"),
        ("\"crossbar\"", "\"toros\"\nsize = [2, 2]", 4, "unknown topology `toros`", "did you mean `torus`?"),
        ("main.rs", "mian.rs", 9, "`mian.rs` does not exist", "did you mean `main.rs`?"),
    ]);
}

#[test]
#[rustfmt::skip]
fn misplaced_and_missing_keys_are_named() {
    assert_all_refused(&[
        ("buffers = 2", "store = 4", 11, "a processor has no `store`", "for kind \"vector-adder\""),
        ("outputs", "program", 16, "a vector-adder has no `program`", "for kind \"processor\""),
        ("buffers = 2", "name = 'x'", 11, "a processor has no `name`", "top of the file"),
        ("[network]", "", 4, "has no `topology`", "under [network]"),
        ("[[ranks]]", "", 7, "[network] has no `kind`", "under a [[ranks]]"),
        ("name = \"sums\"", "", 1, "needs `name`", "name = "),
        ("kind = \"processor\"", "", 6, "needs `kind`", "kind = "),
        ("program = \"main.rs\"", "", 6, "needs `program`", "program = "),
        ("outputs = [0]", "", 13, "needs `outputs`", "outputs = "),
    ]);
    assert_refused("name = 'x'", 1, "no ranks", "[[ranks]]");
    assert_refused("name = 'x'\nranks = []", 2, "0 ranks", "from 1 to 32");
    assert_refused("", 1, "needs `name`", "name = ");
}

#[test]
#[rustfmt::skip]
fn wrong_types_and_syntax_are_named() {
    assert_all_refused(&[
        ("count = 3", "count = \"3\"", 8, "takes a whole number, not text", "without quotes"),
        ("count = 3", "count = 2.5", 8, "takes a whole number", "digits"),
        ("\"sums\"", "7", 1, "takes text, not a number", "quotes"),
        ("[1, 2]", "1", 15, "takes a list", "[0, 1]"),
        ("[1, 2]", "[1,\n'two']", 16, "takes a whole number", "digits"),
        ("\"64KiB\"", "true", 10, "takes a size", "64KiB"),
        ("64KiB", "lots", 10, "`lots`, which is not a size", "64KiB"),
        ("\"64KiB\"", "64KiB", 10, "", "quotes"),
        ("\"sums\"", "“sums”", 1, "", "straight quotes"),
        ("name = ", "name =\u{a0}", 1, "", "U+00A0, which only looks like a space"),
        ("main.rs", "src\\main.rs", 9, "", "write paths with `/`"),
        ("buffers", "count", 11, "duplicate key", "TOML"),
    ]);
    assert_refused("name = 'x'\n[ranks]\nkind = 'processor'", 2, "a list", "double brackets");
    assert_refused(&format!("name = {}", "[".repeat(100_000)), 1, "", "TOML");
}

#[test]
#[rustfmt::skip]
fn numbers_past_their_limits_are_refused() {
    assert_all_refused(&[
        ("count = 3", "count = 0", 8, "`count` is 0", "from 1 to"),
        ("count = 3", "count = -1", 8, "`count` is -1", "from 1 to"),
        ("count = 3", "count = 9223372036854775807", 8, "out of range", "from 1 to"),
        ("count = 3", "count = 33", 8, "33 ranks", "from 1 to 32"),
        ("count = 3", "count = 32", 13, "33 ranks", "from 1 to 32"),
        ("64KiB", "257MiB", 10, "`memory` is 257 MiB", "from 1 KiB to 256 MiB"),
        ("64KiB", "999GiB", 10, "`memory` is `999GiB`", "from 1 KiB to 256 MiB"),
        ("\"64KiB\"", "-4096", 10, "out of range", "from 1 KiB to 256 MiB"),
        ("\"64KiB\"", "64000", 10, "no multiple of 1 KiB", "\"63 KiB\""),
        ("buffers = 2", "buffers = 65", 11, "`buffers` is 65", "from 0 to 64"),
        ("buffers = 2", "lanes = 9", 11, "`lanes` is 9", "from 1 to 8"),
        ("buffers = 2", "envelopes = 0", 11, "`envelopes` is 0", "from 1 to 32"),
        ("buffers = 2", "eager = '1K'", 11, "`eager` is 1 KiB", "to 256 bytes"),
        ("[0]", "[0]\nstore = 0", 17, "`store` is 0 bytes", "from 1 byte to 1 MiB"),
        ("[0]", "[0]\nlanes = 1", 17, "each input and each output needs one", "at least 2"),
        ("[0]", "[]", 16, "0 outputs", "from 1 to 8"),
        ("name", "version = 2\nnovelty = 1\nname", 1, "format version 2", "newer rankwire"),
        ("name", "version = 0\nname", 1, "`version` is 0", "from 1 to 1"),
    ]);
}

#[test]
#[rustfmt::skip]
fn adders_that_could_never_finish_are_refused() {
    assert_all_refused(&[
        ("[1, 2]", "[1, 4]", 15, "rank 4 does not exist", "from 0 to 3"),
        ("[0]", "[-1]", 16, "rank -1 does not exist", "from 0 to 3"),
        ("[1, 2]", "[1]", 15, "two inputs, not 1", "name the two"),
        ("[1, 2]", "[0, 1, 2]", 15, "two inputs, not 3", "chain adders"),
        ("[1, 2]", "[1, 3]", 15, "rank 3 feeds itself", "out of its `inputs`"),
        ("[0]", "[0, 3]", 16, "rank 3 feeds itself", "out of its `outputs`"),
    ]);
    let unheard = edited("[0]", "[4]") + &adder("[0, 1]", "[0]");
    assert_refused(&unheard, 16, "ranks 3 and 4 disagree", "add 3 to the `inputs` of rank 4");
    let circle = edited("[0]", "[4]").replace("[1, 2]", "[1, 4]") + &adder("[0, 3]", "[3]");
    assert_refused(&circle, 15, "rank 3 feeds itself through rank 4", "processor");

    let chain = edited("[0]", "[4]") + &adder("[0, 3]", "[0]");
    project(&chain).rankwire(&["check", "system.toml"]).ok();
}

#[test]
#[rustfmt::skip]
fn a_name_must_suit_verilog() {
    assert_all_refused(&[
        ("sums", "module", 1, "is a Verilog keyword", "`my_module`"),
        ("sums", "vector-add", 1, "is no identifier", "`vector_add`"),
        ("sums", "2fast", 1, "is no identifier", "`my_2fast`"),
        ("sums", "", 1, "is no identifier", "`my_design`"),
        ("sums", "größe", 1, "is no identifier", "`my_design`"),
        ("sums", "../x", 1, "is no identifier", "`x`"),
        ("sums", "a\\nb", 1, "`a\\nb` is no identifier", "`a_b`"),
        ("sums", "Rankwire_MPE", 1, "collide with a generated module", "`my_Rankwire_MPE`"),
        ("sums", "clk", 1, "a signal or an instance", "`my_clk`"),
        ("sums", "rank0_pc", 1, "a signal or an instance", "`my_rank0_pc`"),
        ("sums", &"n".repeat(100_000), 1, "longer than 100", "`my_design`"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_program_must_be_of_a_known_sort() {
    assert_all_refused(&[
        ("main.rs", "nowhere/else.rs", 9, "does not exist", "create "),
        ("main.rs", "system.toml", 9, "not of a sort", ".rs file"),
        ("main.rs", ".", 9, "without a Cargo.toml", ".rs file"),
        ("main.rs", "", 9, "has no name", ".rs file"),
    ]);
}

#[test]
fn what_is_not_a_description_is_refused() {
    let project = project(SYSTEM);
    project.write("binary", b"\x89PNG\x01\xff\xfe");
    project.write("long", "# é\n".repeat(100_000));
    project.write("folder/notes.txt", "");
    for (file, cause) in [
        ("binary", "binary: this is not UTF-8 text"),
        ("long", "long: a system description is at most 256 KiB"),
        (".", "did you mean ./system.toml?"),
        ("folder", "folder: this is a folder"),
        ("main.rs", "main.rs: this is a program"),
        ("absent.toml", "absent.toml: no such file"),
    ] {
        project.rankwire(&["check", file]).ends(2, &[cause, "help"]);
    }
}

#[test]
fn a_system_of_processors_has_the_limits_of_a_description() {
    let project = project("");
    let plan =
        |count, memory, buffers| Plan::processors(count, project.path("main.rs"), memory, buffers);
    let three = plan(3, Some(Size::kib(8)), Some(0)).unwrap();
    let shapes = three
        .processor_ranks()
        .map(|(_, p)| (p.memory, p.mpe.buffers));
    assert_eq!(shapes.collect::<Vec<_>>(), [(Size::kib(8), 0); 3]);
    for (refused, cause) in [
        (plan(0, None, None), "0 ranks"),
        (plan(usize::MAX, None, None), "ranks"),
        (plan(1, Some(Size::new(100)), None), "`memory`"),
        (plan(1, None, Some(65)), "`buffers`"),
    ] {
        let error = refused.unwrap_err();
        assert_eq!(error.fault(), Fault::OutOfRange);
        assert!(error.to_string().contains(cause));
    }
}
