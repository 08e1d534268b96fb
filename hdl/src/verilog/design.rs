//! A set of distinct, named modules.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rust_hdl::core::block::Block;

use super::Error;
use super::hierarchy::Library;

/// What [`emit`] puts before every module's name.
pub const DEFAULT_PREFIX: &str = "rankwire_";

/// Writes `block`, and all that is in it, as Verilog.
pub fn emit(block: &dyn Block) -> Result<Design, Error> {
    emit_all(DEFAULT_PREFIX, [block])
}

/// Writes several blocks as one design, in which equal modules are shared.
///
/// Different modules of one name get the suffixes `_2`, `_3`..., the tops being named first.
pub fn emit_all<'a>(
    prefix: &str,
    tops: impl IntoIterator<Item = &'a dyn Block>,
) -> Result<Design, Error> {
    let mut library = Library::new(prefix);
    let tops = tops.into_iter().map(|top| library.add(top));
    let tops = tops.collect::<Result<Vec<_>, _>>()?;
    let drafts = library.into_drafts();

    let wanted: Vec<_> = drafts.iter().map(|draft| draft.name.as_str()).collect();
    let names = distinct_names(&wanted, &tops);
    let modules = drafts.iter().zip(&names).map(|(draft, name)| Module {
        name: name.clone(),
        text: draft.text(name, &names),
        ports: draft.ports.clone(),
    });
    Ok(Design {
        modules: modules.collect(),
        tops,
    })
}

/// Names that differ in more than letter case, which some file systems ignore.
fn distinct_names(wanted: &[&str], first: &[usize]) -> Vec<String> {
    let plain: BTreeSet<_> = wanted.iter().map(|name| name.to_lowercase()).collect();
    let mut taken = BTreeSet::new();
    let mut names = vec![String::new(); wanted.len()];
    for module in first.iter().copied().chain(0..wanted.len()) {
        if !names[module].is_empty() {
            continue;
        }
        let mut name = wanted[module].to_owned();
        let mut suffix = 1;
        while (suffix > 1 && plain.contains(&name.to_lowercase()))
            || !taken.insert(name.to_lowercase())
        {
            suffix += 1;
            name = format!("{}_{suffix}", wanted[module]);
        }
        names[module] = name;
    }
    names
}

/// The Verilog of one or more blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Design {
    modules: Vec<Module>,
    tops: Vec<usize>,
}

impl Design {
    /// Each distinct module once, children first.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// The module of the first block given. Panics if [`emit_all`] was given none.
    pub fn top(&self) -> &Module {
        &self.modules[self.tops[0]]
    }

    /// The module of each block given, in their order. Equal blocks have the same one.
    pub fn tops(&self) -> impl ExactSizeIterator<Item = &Module> {
        self.tops.iter().map(|&top| &self.modules[top])
    }

    /// Writes each module to `NAME.v` in `folder`, which it creates, and lists them children first.
    pub fn write_to(&self, folder: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        fs::create_dir_all(&folder)?;
        let write = |module: &Module| {
            let path = folder.as_ref().join(module.file_name());
            fs::write(&path, &module.text).map(|()| path)
        };
        self.modules.iter().map(write).collect()
    }
}

/// One Verilog module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    name: String,
    text: String,
    ports: Vec<Port>,
}

impl Module {
    /// Its name, prefix included.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `NAME.v`.
    pub fn file_name(&self) -> String {
        format!("{}.v", self.name)
    }

    /// The whole of its file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its ports, in the order of the block's fields.
    pub fn ports(&self) -> &[Port] {
        &self.ports
    }
}

/// A port of a module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Port {
    /// Its name in Verilog: `lanes_0_tdata`, `rst`.
    pub name: String,
    /// Its path in Rust: `lanes[0].tdata`, `clock.rst`.
    pub signal: String,
    /// Which side drives it.
    pub direction: PortDirection,
    /// Its bits; at least one.
    pub width: usize,
}

/// Which way a port carries its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PortDirection {
    /// Into the module.
    Input,
    /// Out of it.
    Output,
}
