//! A module that is compiled to object files, for any [`Assembly`](super::Assembly) to link.

use std::path::PathBuf;
use std::{fs, io};

use super::build::HEADER;
use super::compiler::{Tools, read};
use super::{Build, Error, PortInfo, Progress, ports};
use crate::cache::Cache;

pub(super) struct Part {
    /// Its entry in the cache.
    pub(super) folder: PathBuf,
    /// What its classes' names start with.
    prefix: String,
    ports: Vec<PortInfo>,
}

impl Part {
    pub(super) fn compile_all(
        builds: &[Build],
        tools: &Tools,
        cache: &Cache,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Vec<Self>, Error> {
        let compile = |build: &Build| {
            let prefix = format!("V{}", build.top());
            let folder = build.compile_part(&prefix, tools, cache, progress)?;
            let header = read(&folder.join(HEADER))?;
            let ports = ports::declarations(&header).into_iter();
            Ok(Self {
                ports: ports.map(|port| port.info).collect(),
                folder,
                prefix,
            })
        };
        builds.iter().map(compile).collect()
    }

    /// A port's number and shape.
    pub(super) fn port(&self, name: &str) -> (usize, &PortInfo) {
        let found = self
            .ports
            .iter()
            .enumerate()
            .find(|(_, port)| port.name == name);
        found.unwrap_or_else(|| panic!("{} has no port `{name}`", self.prefix))
    }

    pub(super) fn objects(&self) -> io::Result<Vec<PathBuf>> {
        let paths = fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|it| it == "o"));
        // Those that are optimised come first, and the linker prefers their inline functions.
        paths.sort();
        Ok(paths)
    }

    /// The C++ that lists the function which makes each of `parts`.
    pub(super) fn table(parts: &[Self]) -> String {
        const PARAMETERS: &str = "(VerilatedContext*, const char*)";
        let makers: Vec<_> = parts
            .iter()
            .map(|it| format!("make_{}", it.prefix))
            .collect();
        let declared = makers
            .iter()
            .map(|it| format!("Design* {it}{PARAMETERS};\n"));
        format!(
            "namespace rankwire {{\n{}extern Design* (*const PARTS[]){PARAMETERS} = {{{}}};\n}}\n",
            declared.collect::<String>(),
            makers.join(", "),
        )
    }
}
