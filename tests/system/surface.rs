//! All that users may rely on, as it is recorded in `tests/recorded`. A line there may be added, but
//! never changed or removed once it is released. `UPDATE_EXPECT=1` records the present state.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use expect_test::expect_file;
use rankwire::plan::BlockPlan;
use rankwire_protocol::codes::Register;
use rankwire_sim::tools::CARGO;
use regex::Regex;

use crate::support::{Project, Ran, checkout};

pub(crate) fn assert_recorded(name: &str, lines: impl IntoIterator<Item = String>) {
    let text: String = lines.into_iter().map(|line| line + "\n").collect();
    expect_file![checkout("tests/recorded").join(name)].assert_eq(&text);
}

/// The first group of each match.
fn matches(pattern: &str, text: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    (pattern.captures_iter(text).map(|found| found[1].to_owned())).collect()
}

#[test]
fn the_commands_and_their_flags_are_those_recorded_and_each_has_examples_and_completions() {
    let project = Project::new();
    let (help, mut lines) = (project.rankwire(&["--help"]).ok(), Vec::new());
    let completions = project.rankwire(&["completions", "fish"]).ok();
    let commands = matches(r"(?m)^  ([a-z]+)  +[A-Z]", &help);
    for command in commands.iter().filter(|&it| it != "help") {
        let help = project.rankwire(&[command, "-h"]).ok();
        assert!(help.contains("Examples:"), "{command}");
        assert!(
            completions.contains(&format!("-a \"{command}\"")),
            "{command}"
        );
        let flags = matches(r"(?m)^ {2,6}([-<\[]\S*(?: \S+)*)", &help);
        lines.extend(flags.iter().map(|flag| format!("{command} {flag}")));
    }
    assert_recorded("commands.txt", lines);
}

#[test]
fn the_keys_of_a_description_are_those_recorded() {
    fn keys(schema: &serde_json::Value, path: &str, lines: &mut Vec<String>) {
        for (key, schema) in schema["properties"].as_object().into_iter().flatten() {
            let mut limits = schema.as_object().unwrap().clone();
            limits.retain(|it, _| ["type", "enum", "minimum", "maximum"].contains(&&**it));
            lines.push(format!("{path}{key} {}", serde_json::Value::from(limits)));
            keys(
                schema.get("items").unwrap_or(schema),
                &format!("{path}{key}."),
                lines,
            );
        }
    }
    let (schema, mut lines) = (Project::new().rankwire(&["schema"]).ok(), Vec::new());
    keys(&serde_json::from_str(&schema).unwrap(), "", &mut lines);
    assert_recorded("keys.txt", lines);
}

#[test]
fn the_registers_and_the_functions_of_c_are_those_recorded() {
    let register = |it: &Register| format!("{:#010x} {it:?}", it.address());
    assert_recorded("registers.txt", Register::ALL.iter().map(register));
    let headers = ["mpi.h", "mpi_extensions.h", "rankwire/calls.h"];
    let headers =
        headers.map(|it| fs::read_to_string(checkout("firmware/c/include").join(it)).unwrap());
    let names = matches(r"\b(MPIX?_\w+)", &headers.concat());
    assert_recorded("mpi.txt", BTreeSet::from_iter(names));
}

#[test]
fn the_ports_of_each_block_and_of_a_system_are_those_recorded() {
    let (project, mut lines) = (Project::new(), Vec::new());
    let mut add = |top: &str| {
        let verilog = project.read(&format!("{top}/rtl/{top}.v"));
        let ports = matches(r"(?m)^ +((?:input|output|parameter) [^,=/\n]*)", &verilog);
        let line = |port: &String| {
            let words = port
                .split_whitespace()
                .filter(|it| !["wire", "reg"].contains(it));
            format!("{top} {}", Vec::from_iter(words).join(" "))
        };
        lines.extend(ports.iter().map(line));
    };
    for block in BlockPlan::names() {
        let top = format!("rankwire_{block}");
        project
            .rankwire(&["generate", "--block", block, "-o", &top])
            .ok();
        add(&top);
    }
    for (example, top) in [("vector-add", "vector_add"), ("external", "embedded")] {
        let system = checkout(&format!("examples/{example}/system.toml"));
        Ran::of(project.command(&["generate", "-o", top]).arg(system)).ok();
        add(top);
    }
    assert_recorded("ports.txt", lines);
}

/// What rustdoc shows of a crate: each item, with its own fields, variants, methods and traits.
fn documented(folder: &Path, name: &str) -> BTreeSet<String> {
    let read = |page: &str| fs::read_to_string(folder.join(name).join(page)).unwrap();
    let (markup, mut lines) = (Regex::new(r"<[^>]*>").unwrap(), BTreeSet::new());
    let plain = |html: &str| {
        let text = markup.replace_all(html, "").replace("&lt;", "<");
        let text = text
            .replace("&gt;", ">")
            .replace("&amp;", "&")
            .replace("&#39;", "'");
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        text.replace("( ", "(")
            .replace(", )", ")")
            .replace(" ⓘ", "")
    };
    for page in matches(r#"<li><a href="([\w/]+\.\w+\.html)">"#, &read("all.html")) {
        let (item, html) = (page.trim_end_matches(".html"), read(&page));
        let before = |text, id| str::split(text, &format!("id=\"{id}")).next().unwrap();
        let whole = before(&html, "synthetic-implementations");
        let own = before(before(whole, "trait-implementations"), "deref-methods");
        let traits = matches(r#"(?s)<h3 class="code-header">(impl.*?)</h3>"#, whole);
        let traits = traits.into_iter().map(|it| plain(&it));
        let traits = traits.filter(|it| it.contains(" for ") && !it.contains("Structural"));
        let parts = [
            r#"(?s)<pre class="rust item-decl">(<code>pub (?:const |unsafe )*(?:fn|type|const) .*?)</pre>"#,
            r#"(?s)<h[34] class="code-header">(.*?)</h[34]>"#,
            r#"(?s)<span id="structfield[^>]*>.*?<code>(.*?)</code>"#,
        ];
        let parts = parts.iter().flat_map(|pattern| matches(pattern, own));
        let parts = parts
            .map(|it| plain(&it))
            .filter(|it| !it.starts_with("impl"));
        lines.extend(parts.chain(traits).map(|part| format!("{item}: {part}")));
        lines.insert(item.to_owned());
    }
    lines
}

#[test]
#[ignore = "`make lint` runs it, as it needs rustdoc"]
fn the_items_of_each_crate_are_those_recorded() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("..");
    let mut cargo = CARGO.find().unwrap().command();
    cargo.args("doc --workspace --lib --no-deps --locked --target-dir".split(' '));
    Ran::of(cargo.arg(&target).env("RUSTDOCFLAGS", "-Dwarnings")).ok();
    for part in ["", "_buffers", "_firmware", "_hdl"] {
        let name = format!("rankwire{part}");
        assert_recorded(
            &format!("{name}.txt"),
            documented(&target.join("doc"), &name),
        );
    }
}
