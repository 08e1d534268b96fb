//! Copies of rankwire's own crates, for users' Cargo packages to depend on without a checkout or a
//! registry that has them.

use toml::{Table, Value};

/// The versions that rankwire was built with, and that Cargo has therefore fetched already.
pub(crate) const LOCK: &str = include_str!("../Cargo.lock");

/// Each file's path and text.
pub(crate) type Files = Vec<(String, String)>;

/// The folder `protocol`, which the other two need beside them.
pub(crate) fn protocol() -> Files {
    package(
        "protocol",
        Table::new(),
        rankwire_protocol::SOURCES.iter().copied(),
    )
}

/// The folder `firmware`.
pub(crate) fn firmware() -> Files {
    let mut manifest = on_protocol(Table::new());
    manifest.extend(toml::toml! {
        [features]
        c = []
        platform = []

        [lints.rust]
        unexpected_cfgs = { level = "warn", check-cfg = ["cfg(rankwire_no_dma)", "cfg(rankwire_planned)"] }
    });
    let mut files = package(
        "firmware",
        manifest,
        rankwire_firmware::SOURCES.iter().copied(),
    );
    let in_c = rankwire_firmware::C_FILES.iter();
    files.extend(in_c.map(|&(name, text)| (format!("firmware/c/{name}"), text.into())));
    files
}

/// The folder `hdl`.
pub(crate) fn hdl() -> Files {
    let mut manifest: Table = rankwire_hdl::MANIFEST.parse().expect("Cargo has read it");
    let dependencies = manifest
        .remove("dependencies")
        .and_then(|table| table.try_into().ok());
    let (mut sources, mut folders) = (Vec::new(), vec![&rankwire_hdl::SOURCES]);
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        sources.extend(
            folder
                .files()
                .filter_map(|file| file.path().to_str().zip(file.contents_utf8())),
        );
    }
    sources.sort();
    package(
        "hdl",
        on_protocol(dependencies.unwrap_or_default()),
        sources,
    )
}

/// A manifest with these dependencies, and the protocol.
fn on_protocol(mut dependencies: Table) -> Table {
    dependencies.insert(
        "rankwire-protocol".into(),
        Value::Table(toml::toml! { path = "../protocol" }),
    );
    toml::toml! { dependencies = dependencies }
}

/// `manifest` has all but the table `package`.
fn package<'a>(
    folder: &str,
    mut manifest: Table,
    sources: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Files {
    let (name, version) = (format!("rankwire-{folder}"), env!("CARGO_PKG_VERSION"));
    manifest.extend(toml::toml! {
        [package]
        name = name
        version = version
        edition = "2024"
    });
    let sources = sources.into_iter();
    let sources = sources.map(|(path, text)| (format!("{folder}/src/{path}"), text.to_owned()));
    sources
        .chain([(format!("{folder}/Cargo.toml"), manifest.to_string())])
        .collect()
}
