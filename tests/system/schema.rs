//! `rankwire schema` agrees with the parser.

use std::fs;

use rankwire::Plan;
use serde_json::Value;
use walkdir::WalkDir;

use crate::formats::stored;
use crate::support::{Project, checkout};

/// Says why a description does not suit the schema.
fn judge() -> impl Fn(&str) -> Result<(), String> {
    let schema = serde_json::from_str(&Project::new().rankwire(&["schema"]).ok()).unwrap();
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("system.json", schema).unwrap();
    let index = compiler.compile("system.json", &mut schemas).unwrap();
    move |text| {
        let description: Value = toml::from_str(text).unwrap();
        (schemas.validate(&description, index)).map_err(|error| format!("{error:#}"))
    }
}

#[test]
fn every_example_and_stored_description_suits_it() {
    let files = WalkDir::new(checkout("examples")).max_depth(2).into_iter();
    let files = files.map(|file| file.unwrap().into_path());
    let files = files.filter(|file| file.extension().is_some_and(|it| it == "toml"));
    let judge = judge();
    for file in files.chain(["ranks.toml", "devices.toml"].map(stored)) {
        assert_eq!(
            judge(&fs::read_to_string(&file).unwrap()),
            Ok(()),
            "{file:?}"
        );
    }
}

#[test]
fn both_refuse_a_wrong_key_type_or_number() {
    let (judge, good) = (judge(), fs::read_to_string(stored("ranks.toml")).unwrap());
    for (right, wrong) in [
        ("version = 1", "version = 2"),
        ("\"stored\"", "\"1st\""),
        ("\"torus\"", "\"cube\""),
        ("[3, 2]", "[6]"),
        ("regions = 4", "regions = 33"),
        ("lanes = 2", "lanes = 0"),
        ("tee = 16", "tea = 16"),
        ("memory = 65536", "memory = 65537"),
        ("\"128KiB\"", "\"lots\""),
        ("dma = false", "module = \"m\""),
        ("module = \"kernel\"", ""),
        ("{ rank = 1, tag = 7 }", "{ rank = 1, length = 7 }"),
        ("[1, \"dynamic\"", "[1, \"any\""),
    ] {
        let text = good.replace(right, wrong);
        assert!(judge(&text).is_err(), "{wrong}");
        assert!(Plan::parse(&text, stored("a.toml")).is_err(), "{wrong}");
    }
}

#[test]
fn a_new_project_points_editors_to_it() {
    let project = Project::new();
    project.rankwire(&["new", "."]).ok();
    let description = project.read("system.toml");
    let named = description
        .lines()
        .next()
        .unwrap()
        .strip_prefix("#:schema ");
    assert_eq!(
        project.read(named.unwrap()),
        project.rankwire(&["schema"]).ok()
    );
    assert_eq!(judge()(&description), Ok(()));
}
