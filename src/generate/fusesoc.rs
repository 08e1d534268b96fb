//! The `.core` file by which FuseSoC knows an output folder.

use askama::Template;

use super::{FILE_LIST, Output, is_system_verilog};

/// Where the files that kernels read or include are.
const KERNELS: &str = "kernels/";

#[derive(Template)]
#[template(path = "fusesoc.core", escape = "none")]
struct Core<'a> {
    top: &'a str,
    /// Each quoted path, with its attributes.
    files: Vec<(String, String)>,
}

/// Describes every file that `output` has so far.
pub(super) fn add_core(output: &mut Output) {
    let mut files = Vec::new();
    let mut add = |path: &str, attributes: String| files.push((quoted(path), attributes));
    let language = |path: &str| match is_system_verilog(path) {
        true => "file_type: systemVerilogSource",
        false => "file_type: verilogSource",
    };
    let sources: Vec<_> = output.sources().collect();
    for path in &sources {
        add(path, language(path).into());
    }
    let others = output.files().map(|(path, _)| path);
    for path in others.filter(|path| *path != FILE_LIST && !sources.contains(path)) {
        if !path.starts_with(KERNELS) {
            // The Verilog opens it by this path, from the folder in which the tool runs.
            add(path, format!("file_type: user, copyto: {}", quoted(path)));
            continue;
        }
        // FuseSoC learns of a folder only from a file, and any folder may lead to this one by `..`.
        for folder in output.includes().map(quoted) {
            let language = language(path);
            add(
                path,
                format!("{language}, is_include_file: true, include_path: {folder}"),
            );
        }
    }
    let top = output.top();
    let text = Core { top, files }.to_string();
    output.files.insert(format!("{top}.core"), text);
}

/// A JSON string is also one of YAML's.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
