//! What `generate` does to its folder, and what it never does.

use std::fs;

use crate::support::{Project, Ran};

const TOP: &str = "out/rtl/rankwire_router.v";

/// Generates a small router in `out`.
fn generate(project: &Project, more: &[&str]) -> Ran {
    let start = [
        "generate", "--block", "router", "-o", "out", "--set", "ports=2",
    ];
    project.rankwire(&[&start, more].concat())
}

fn generated() -> Project {
    let project = Project::new();
    generate(&project, &[]).ok();
    project
}

/// The command fails as given, and leaves everything as it was.
#[track_caller]
fn assert_refused(project: &Project, more: &[&str], status: i32, phrase: &str) {
    let before = project.tree(".");
    generate(project, more).ends(status, &[phrase]);
    assert_eq!(project.tree("."), before);
}

#[test]
fn files_that_are_current_are_not_written_again() {
    let project = generated();
    let modified = || fs::metadata(project.path(TOP)).unwrap().modified().unwrap();
    let before = modified();
    generate(&project, &[]).ends(0, &["files: 0 written"]);
    assert_eq!(modified(), before);
}

#[test]
fn check_says_what_differs_and_writes_nothing() {
    let project = Project::new();
    let report = |more: &[&str], status| {
        let before = project.tree(".");
        let ran = generate(&project, &[&["--check"], more].concat());
        assert_eq!(project.tree("."), before);
        ran.ends(status, &[]).stdout
    };
    assert!(report(&[], 1).contains("files.f is missing"));
    assert!(!project.path("out").exists());
    generate(&project, &[]).ok();
    project.write("out/notes.txt", "mine");
    assert_eq!(report(&[], 0), "out is current\n");
    assert!(report(&["--set", "ports=3"], 1).contains("router.v is out of date"));
    assert!(report(&["--prefix", "x"], 1).contains("router.v is no longer needed"));
    project.write(TOP, "mine");
    assert!(report(&[], 1).contains("router.v has been edited"));
}

#[test]
fn stale_files_go_and_the_users_stay() {
    let project = generated();
    project.write("out/rtl/mine.v", "mine").write(TOP, "edited");
    generate(&project, &["--prefix", "new"]).ok();

    let fresh = Project::new();
    generate(&fresh, &["--prefix", "new"]).ok();
    fresh.write("out/rtl/mine.v", "mine").write(TOP, "edited");
    assert_eq!(project.tree("out"), fresh.tree("out"));
}

#[test]
fn a_file_that_it_did_not_write_stops_it() {
    for path in ["files.f", "rtl/rankwire_router.v"] {
        let project = Project::new();
        project.write(&format!("out/{path}"), "mine");
        assert_refused(&project, &[], 2, &format!("{path} was not written by"));
    }
}

#[test]
fn a_file_that_was_edited_stops_it_until_it_is_deleted() {
    let project = generated();
    project.write(TOP, project.read(TOP) + "// mine\n");
    assert_refused(&project, &["--set", "ports=3"], 2, "has been edited");
    fs::remove_file(project.path(TOP)).unwrap();
    generate(&project, &[]).ok();
    assert_eq!(project.tree("out"), generated().tree("out"));
}

#[test]
fn other_line_ends_are_no_edit() {
    let project = generated();
    for (path, text) in project.tree("out") {
        project.write(&format!("out/{path}"), text.replace('\n', "\r\n"));
    }
    generate(&project, &["--check"]).ok();
    generate(&project, &["--set", "ports=3"]).ok();
}

#[test]
fn a_link_is_neither_followed_nor_replaced() {
    let project = generated();
    fs::rename(project.path(TOP), project.path("moved.v")).unwrap();
    std::os::unix::fs::symlink("../../moved.v", project.path(TOP)).unwrap();
    assert_refused(&project, &["--set", "ports=3"], 2, "has been edited");
}

#[test]
fn a_file_where_a_folder_belongs_is_named() {
    for path in ["out", "out/rtl"] {
        let project = Project::new();
        project.write(path, "mine");
        assert_refused(&project, &[], 2, &format!("{path} is a file"));
    }
}

#[test]
fn a_damaged_manifest_is_not_obeyed() {
    let project = generated();
    let manifest = project.read("out/.rankwire-manifest");
    for damaged in ["<<<<<<< HEAD".into(), manifest.replace("  rtl/", "  ../")] {
        project.write("out/.rankwire-manifest", damaged);
        assert_refused(&project, &[], 2, "is damaged");
    }
}

#[test]
fn a_failure_part_way_is_undone() {
    let project = generated();
    // The new sheet and manifest are in place by the time that this link is found to lead nowhere.
    fs::remove_dir_all(project.path("out/rtl")).unwrap();
    let before = project.tree("out");
    std::os::unix::fs::symlink("nowhere", project.path("out/rtl")).unwrap();
    generate(&project, &["--set", "ports=3"]).ends(1, &["out/rtl"]);
    fs::remove_file(project.path("out/rtl")).unwrap();
    assert_eq!(project.tree("out"), before);
}

#[test]
fn commands_that_share_a_folder_take_turns() {
    let project = Project::new();
    let prefixes = ["a", "b", "c", "d"];
    std::thread::scope(|scope| {
        for prefix in prefixes {
            let project = &project;
            scope.spawn(move || generate(project, &["--prefix", prefix]).ok());
        }
    });
    let is_current =
        |prefix: &&str| generate(&project, &["--check", "--prefix", prefix]).status == 0;
    assert_eq!(prefixes.into_iter().filter(is_current).count(), 1);
}
