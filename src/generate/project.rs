//! A new project, which runs as it is.
//!
//! The templates of its manifests have other names, since `cargo package` drops a folder that holds
//! a `Cargo.toml`.

use std::path::Path;

use askama::Template;

use super::transaction::Transaction;
use super::{Difference, Differences, Error};
use crate::crates::{self, Files};
use crate::description::{schema, system_name};

/// The folder of a project's copies of rankwire's crates and schema.
const CRATES: &str = ".rankwire";

/// What a new project's engine is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    /// Verilog.
    Verilog,
    /// rust-hdl.
    Rust,
}

#[derive(Template)]
#[template(path = "new/system.toml", escape = "none")]
struct Description {
    name: String,
    engine: Option<Language>,
}

#[derive(Template)]
#[template(path = "new/workspace.toml", escape = "none")]
struct Workspace {
    has_package: bool,
}

#[derive(Template)]
#[template(path = "new/main.rs.in", escape = "none")]
struct Program {
    has_engine: bool,
}

/// Writes a project into `folder`, whose name it takes. If any of its files exists, it writes none.
pub(crate) fn project(folder: &Path, engine: Option<Language>) -> Result<(), Error> {
    let files = files(folder, engine);
    let exists = |(path, _): &&(String, String)| folder.join(path).symlink_metadata().is_ok();
    let obstacles = files.iter().filter(exists);
    let obstacles: Differences = obstacles
        .map(|(path, _)| (path.clone(), Difference::Existing))
        .collect();
    if !obstacles.is_empty() {
        let folder = folder.to_owned();
        return Err(Error::InTheWay { folder, obstacles });
    }
    let steps: Vec<_> = files
        .iter()
        .map(|(path, text)| (&**path, Some(text.as_bytes())))
        .collect();
    let mut transaction = Transaction::default();
    transaction.create_folder(folder)?;
    transaction.apply(folder, &steps)?;
    transaction.commit();
    Ok(())
}

fn files(folder: &Path, engine: Option<Language>) -> Files {
    let whole = std::path::absolute(folder).unwrap_or_default();
    let stem = whole.file_name().unwrap_or_default().to_string_lossy();
    let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let name = system_name(&format!("{stem}_system")).unwrap_or_else(|_| "my_system".into());
    let (has_engine, has_package) = (engine.is_some(), engine == Some(Language::Rust));

    let mut own = vec![
        ("system.toml", Description { name, engine }.to_string()),
        ("main.rs", Program { has_engine }.to_string()),
        ("Cargo.toml", Workspace { has_package }.to_string()),
    ];
    let mut copies = [crates::protocol(), crates::firmware()].concat();
    copies.push(("system.schema.json".into(), schema()));
    match engine {
        None => {}
        Some(Language::Verilog) => own.push((
            "doubler.v",
            include_str!("../../templates/new/doubler.v").into(),
        )),
        Some(Language::Rust) => {
            own.extend([
                (
                    "kernel/Cargo.toml",
                    include_str!("../../templates/new/kernel.toml").into(),
                ),
                (
                    "kernel/src/lib.rs",
                    include_str!("../../templates/new/doubler.rs").into(),
                ),
                ("Cargo.lock", crates::LOCK.into()),
            ]);
            copies.extend(crates::hdl());
        }
    }
    let own = own.into_iter().map(|(path, text)| (path.to_owned(), text));
    own.chain(
        copies
            .into_iter()
            .map(|(path, text)| (format!("{CRATES}/{path}"), text)),
    )
    .collect()
}
