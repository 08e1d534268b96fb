//! Yosys's step.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rankwire_sim::cache::{Cache, Key};
use rankwire_sim::tools::YOSYS;
use serde::Deserialize;

use super::netlist::Netlist;
use super::process::{self, LOG, Stages};
use super::{Error, Step};

/// What the scripts call their result.
pub(super) const NETLIST: &str = "netlist.json";
const SCRIPT: &str = ".rankwire.ys";

const SYNTHESIS: Stages = Stages {
    tool: "Yosys",
    first: "reading the Verilog",
    later: &[
        ("Executing FLATTEN pass", "optimising"),
        ("Executing MEMORY_LIBMAP pass", "mapping the memories"),
        ("Executing DFFLEGALIZE pass", "mapping the logic"),
    ],
};

const CONVERSION: Stages = Stages {
    tool: "Yosys",
    first: "writing the netlist as Verilog",
    later: &[],
};

/// A flat netlist of one family's cells, in the cache.
#[derive(Clone, Debug)]
pub struct Synthesised {
    folder: PathBuf,
    top: String,
}

impl Synthesised {
    /// Runs `script` among `files`, which are paths and texts.
    pub(super) fn new(
        files: &[(&str, &str)],
        script: &str,
        top: &str,
        cache: &Cache,
        progress: &mut dyn FnMut(Step),
    ) -> Result<Self, Error> {
        let files = files.iter().map(|&(path, text)| (path, text.as_bytes()));
        let folder = run(
            files.collect(),
            script,
            NETLIST,
            &SYNTHESIS,
            cache,
            progress,
        )?;
        let top = top.into();
        Ok(Self { folder, top })
    }

    /// The name of its one module.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// The file that holds it in Yosys's JSON.
    pub fn json(&self) -> PathBuf {
        self.folder.join(NETLIST)
    }

    /// A file that holds it in Verilog. The models of its cells are among Yosys's own files.
    pub fn verilog(&self, cache: &Cache, mut progress: impl FnMut(Step)) -> Result<PathBuf, Error> {
        let (json, name) = (process::read(&self.json())?, "netlist.v");
        // To a simulator, a vector whose bits feed each other is a loop.
        let script = format!(
            "read_json {NETLIST}\nsplitnets\nopt_clean -purge\nwrite_verilog -noattr {name}\n"
        );
        let files = vec![(NETLIST, &*json)];
        Ok(run(files, &script, name, &CONVERSION, cache, &mut progress)?.join(name))
    }

    pub(super) fn log(&self) -> Result<Vec<u8>, Error> {
        process::read(&self.folder.join(LOG))
    }

    pub(super) fn read(&self) -> Result<Netlist, Error> {
        #[derive(Deserialize)]
        struct File {
            modules: BTreeMap<String, Netlist>,
        }
        let File { mut modules } = process::read_json(&self.json())?;
        modules.remove(&self.top).ok_or_else(|| Error::Unreadable {
            path: self.json(),
            cause: format!("it has no module {}", self.top),
        })
    }
}

/// Returns the cache's folder that holds `product`.
fn run<'a>(
    mut files: Vec<(&'a str, &'a [u8])>,
    script: &'a str,
    product: &str,
    stages: &Stages,
    cache: &Cache,
    progress: &mut dyn FnMut(Step),
) -> Result<PathBuf, Error> {
    let yosys = YOSYS.find()?;
    files.push((SCRIPT, script.as_bytes()));
    let inputs = files
        .iter()
        .flat_map(|&(path, text)| [path.as_bytes(), text]);
    let key = Key::new("yosys").with(&yosys.banner).with_all(inputs);
    cache.entry(&key, |entry| {
        process::in_scratch(entry, files, &[product], |scratch| {
            let mut command = yosys.command();
            command.args(["-s", SCRIPT]);
            Ok(process::run(command, scratch, stages, progress)?)
        })
    })
}
