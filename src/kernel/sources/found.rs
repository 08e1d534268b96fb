//! Finds the files that one kernel reads. Verilator's preprocessor says which are included.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rankwire_protocol::Rank;
use rankwire_sim::tools::{self, VERILATOR};

use super::{Purpose, absolute, extend, read, strings};
use crate::kernel::{Code, Fault};
use crate::plan::Module;

/// One kernel's files, by absolute paths without `..`.
pub(super) struct Found<'a> {
    pub(super) rank: Rank,
    pub(super) module: &'a Module,
    pub(super) emitted: &'a [(String, String)],
    pub(super) list: Vec<PathBuf>,
    pub(super) includes: Vec<PathBuf>,
    pub(super) texts: BTreeMap<PathBuf, String>,
    /// The strings in its text, once macros are expanded.
    pub(super) strings: BTreeSet<String>,
}

impl<'a> Found<'a> {
    pub(super) fn of(code: &'a Code, purpose: Purpose) -> Result<Self, Fault> {
        let Code {
            rank,
            module,
            emitted,
        } = code;
        let (extra, modes): (_, &[&[&str]]) = match purpose {
            Purpose::Simulation => (&module.simulation, &[&[]]),
            // The output is for other simulators too.
            Purpose::Synthesis => (&module.synthesis, &[&[], &["-UVERILATOR", "-DSYNTHESIS"]]),
        };
        let list = module
            .sources
            .iter()
            .chain(extra)
            .map(|path| absolute(path));
        let list = list.collect::<Result<Vec<_>, _>>()?;
        let includes = module.includes.iter().map(|path| absolute(path));
        let mut includes = includes.collect::<Result<Vec<_>, _>>()?;
        extend(
            &mut includes,
            list.iter()
                .flat_map(|file| file.parent())
                .map(Path::to_owned),
        );

        let mut found = Self {
            rank: *rank,
            module,
            emitted,
            texts: BTreeMap::new(),
            strings: BTreeSet::new(),
            list,
            includes,
        };
        found
            .list
            .clone()
            .into_iter()
            .try_for_each(|path| found.keep(path))?;
        for mode in modes
            .iter()
            .filter(|_| !module.sources.is_empty() || !extra.is_empty())
        {
            found.preprocess(mode)?;
        }
        Ok(found)
    }

    fn preprocess(&mut self, mode: &[&str]) -> Result<(), Fault> {
        let mut verilator = VERILATOR.find()?.command();
        // It would seek included files in the working folder too.
        verilator.current_dir(&self.includes[0]);
        // It would expand `$HOME` in a path, but leaves a variable that is not set.
        for path in self.list.iter().chain(&self.includes) {
            for rest in path.to_string_lossy().split('$').skip(1) {
                let mut words = rest
                    .trim_start_matches(['(', '{'])
                    .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                verilator.env_remove(words.next().unwrap_or_default());
            }
        }
        verilator.args(["-E", "-Wno-fatal"]).args(mode);
        verilator.args(
            self.module
                .defines
                .iter()
                .map(|(name, text)| format!("-D{name}={text}")),
        );
        verilator.args(
            self.includes
                .iter()
                .map(|folder| format!("-I{}", folder.display())),
        );
        let text = tools::run(verilator.args(&self.list)).map_err(|failed| {
            // The complaints follow the text.
            let lines = failed
                .message
                .lines()
                .skip_while(|line| !line.starts_with('%'));
            Fault::Refused(lines.collect::<Vec<_>>().join("\n"))
        })?;
        for line in text.lines() {
            // `line 1 "FILE" 1` marks the entry to a file.
            if let Some(rest) = line.strip_prefix("`line ") {
                let entered = rest
                    .strip_suffix("\" 1")
                    .and_then(|rest| rest.split_once('"'));
                let path = entered.map(|(_, path)| self.includes[0].join(path));
                if let Some(path) = path.filter(|path| path.is_file()) {
                    self.keep(absolute(&path)?)?;
                }
            } else {
                self.strings.extend(strings(line).map(str::to_owned));
            }
        }
        Ok(())
    }

    fn keep(&mut self, path: PathBuf) -> Result<(), Fault> {
        if let Entry::Vacant(entry) = self.texts.entry(path) {
            let text = String::from_utf8_lossy(&read(entry.key())?).into_owned();
            entry.insert(text.trim_start_matches('\u{feff}').into());
        }
        Ok(())
    }
}
