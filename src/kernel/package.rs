//! Makes Verilog of a kernel that is a rust-hdl block in a Cargo package.
//!
//! A small program in the cache depends on the package, and runs the back end on its `kernel()`.
//! Cargo decides what is out of date. All such programs share a target folder, so that rust-hdl is
//! compiled once.

use std::fs;
use std::path::{Path, PathBuf};

use rankwire_hdl::lint;
use rankwire_sim::cache::{self, Cache, Key};
use rankwire_sim::tools::{self, CARGO, Found};
use serde_json::Value;

use super::Fault;
use crate::crates::{self, Files};
use crate::firmware::unpack;

const LIBRARY: &str = "rankwire-hdl";

/// The top module's name, and each module's file, children first.
pub(super) fn emit(folder: &Path, cache: &Cache) -> Result<(String, Files), Fault> {
    let cargo = CARGO.find()?;
    let folder = folder.canonicalize().map_err(Fault::reading(folder))?;
    let (name, own_library) = identify(&cargo, &folder)?;
    let library = match own_library {
        Some(library) => library,
        None => {
            let files = [crates::protocol(), crates::hdl()].concat();
            let files: Vec<_> = files
                .iter()
                .map(|(path, text)| (&**path, &**text))
                .collect();
            unpack(cache, &files)?.join("hdl")
        }
    };

    let key = Key::new("kernel-package").with(folder.as_os_str().as_encoded_bytes());
    let (home, _lock) = cache.workshop(&key)?;
    // Cargo has a lock of its own on this one.
    let (target, _) = cache.workshop(&Key::new("kernel-target"))?;
    let program = format!("emit-{}", home.file_name().unwrap_or_default().display());
    write_program(&home, &program, (&name, &folder), &library)?;

    let output = tempfile::tempdir_in(&home).map_err(cache::Error::at(&home))?;
    let mut run = cargo.command();
    run.current_dir(&home)
        .args(["run", "--quiet", "--target-dir"])
        .arg(&target);
    run.arg("--")
        .arg(output.path())
        .arg(format!("{}_", name.replace('-', "_")));
    tools::run(&mut run).map_err(|failed| Fault::Refused(failed.message))?;
    check(
        &target.join("debug").join(program).with_extension("d"),
        cache,
        &library,
    )?;

    let read = |name: &str| {
        let path = output.path().join(name);
        fs::read_to_string(&path).map_err(cache::Error::at(&path))
    };
    let order = read("order")?;
    let files = order.lines().map(|module| format!("{module}.v"));
    let files = files
        .map(|file| Ok((file.clone(), read(&file)?)))
        .collect::<Result<_, Fault>>()?;
    Ok((order.lines().last().unwrap_or_default().into(), files))
}

/// The package's name, and the folder of the copy of rankwire-hdl that it names itself, if any.
fn identify(cargo: &Found, folder: &Path) -> Result<(String, Option<PathBuf>), Fault> {
    let mut command = cargo.command();
    command
        .current_dir(folder)
        .args(["metadata", "--quiet", "--format-version=1", "--no-deps"]);
    let metadata = tools::run(&mut command).map_err(|failed| Fault::Refused(failed.message))?;
    let metadata: Value = serde_json::from_str(&metadata).unwrap_or_default();
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let path = |value: &Value| value.as_str().map(PathBuf::from);

    let manifest = Some(folder.join("Cargo.toml"));
    let is_library = |target: &Value| {
        items(&target["kind"])
            .iter()
            .any(|kind| kind == "lib" || kind == "rlib")
    };
    let is_ours = |package: &Value| {
        path(&package["manifest_path"]) == manifest
            && items(&package["targets"]).iter().any(is_library)
    };
    let package = items(&metadata["packages"])
        .into_iter()
        .find(is_ours)
        .ok_or_else(|| {
            Fault::Refused(format!(
                "{} is no package with a library: it needs a src/lib.rs with `pub fn kernel()`",
                folder.display()
            ))
        })?;
    let library = items(&package["dependencies"])
        .into_iter()
        .find(|used| used["name"] == LIBRARY);
    let name = package["name"].as_str().unwrap_or_default();
    Ok((
        name.into(),
        library.and_then(|library| path(&library["path"])),
    ))
}

/// Leaves alone what is current, as Cargo goes by dates.
fn write_program(
    home: &Path,
    program: &str,
    (name, folder): (&str, &Path),
    library: &Path,
) -> Result<(), Fault> {
    let [folder, library] = [folder, library].map(|path| path.to_string_lossy().into_owned());
    let patched = library.clone();
    let manifest = toml::toml! {
        [workspace]

        [package]
        name = program
        edition = "2024"

        [[bin]]
        name = program
        path = "emit.rs"

        [dependencies]
        kernel = { package = name, path = folder }
        rankwire-hdl = { path = library }

        [patch.crates-io]
        rankwire-hdl = { path = patched }

        [profile.dev]
        debug = false
    };
    let manifest = manifest.to_string();
    let files = [
        ("Cargo.lock", crates::LOCK),
        ("emit.rs", include_str!("../../templates/emit.rs")),
        ("Cargo.toml", &manifest),
    ];
    // Cargo rewrites the lock file.
    let is_current = |&(file, text): &(&str, &str)| {
        fs::read(home.join(file)).is_ok_and(|old| old == text.as_bytes())
    };
    if !files[1..].iter().all(is_current) {
        for (file, text) in files {
            fs::write(home.join(file), text).map_err(cache::Error::at(home))?;
        }
    }
    Ok(())
}

/// Lints each of the user's files that Cargo lists in `dependencies`, a rule of Make.
fn check(dependencies: &Path, cache: &Cache, library: &Path) -> Result<(), Fault> {
    let rule = fs::read_to_string(dependencies).map_err(cache::Error::at(dependencies))?;
    let rule = rule.replace("\\ ", "\0");
    let files = rule
        .split_whitespace()
        .skip(1)
        .map(|file| PathBuf::from(file.replace('\0', " ")));
    let is_users = |file: &PathBuf| {
        file.extension().is_some_and(|extension| extension == "rs")
            && !file.starts_with(cache.root())
            && !file.starts_with(library)
    };
    let mut findings = Vec::new();
    for file in files.filter(is_users) {
        let source = fs::read_to_string(&file).map_err(Fault::reading(&file))?;
        findings.extend(lint::check(&file, &source).iter().map(ToString::to_string));
    }
    match findings.is_empty() {
        true => Ok(()),
        false => Err(Fault::Refused(findings.join("\n"))),
    }
}
