//! A set of distinct, named modules.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rust_hdl::core::block::Block;

use super::hierarchy::Library;
use super::{Error, module_names};

/// What [`emit`] puts before every module's name.
pub const DEFAULT_PREFIX: &str = "rankwire_";

/// Writes `block`, and all that is in it, as Verilog.
pub fn emit(block: &dyn Block) -> Result<Design, Error> {
    emit_all(DEFAULT_PREFIX, [block])
}

/// Writes several blocks as one design, in which equal modules are shared.
///
/// Different modules of one name add the name of the field that holds them, or failing that `_2`,
/// `_3` and so on. The first top of a name keeps it.
pub fn emit_all<'a>(
    prefix: &str,
    tops: impl IntoIterator<Item = &'a dyn Block>,
) -> Result<Design, Error> {
    let mut library = Library::new(prefix);
    let tops = tops.into_iter().map(|top| library.add(top));
    let tops = tops.collect::<Result<Vec<_>, _>>()?;
    let (drafts, wishes) = library.into_drafts();
    let names = module_names::settle(&wishes, &tops);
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
