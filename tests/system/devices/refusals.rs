//! Devices and links that cannot be.

use super::placed;
use crate::support::Project;

#[track_caller]
fn refuses(description: String, options: &[&str], phrases: &[&str]) {
    let project = Project::new();
    project.write("main.rs", "").write("s.toml", description);
    let pins = "base = 'ulx3s-85f'\n[[connectors]]\ntx = ['A1', 'A2', 'A3', 'B2']\n";
    project.write("twice.toml", format!("{pins}rx = ['A5', 'A6', 'A7', 'A8']"));
    project
        .rankwire(&[&["check", "s.toml"], options].concat())
        .ends(2, phrases);
}

#[test]
fn a_faulty_link_is_refused_with_its_cause() {
    for (top, phrase) in [
        (
            "links = [{ between = ['a', 'b'] }]",
            "from the device `a` to `c`",
        ),
        (
            "links = [{ between = ['a', 'd'] }]",
            "no rank is on a device `d`",
        ),
        ("links = [{ between = ['a', 'A'] }]", "to itself"),
        ("links = [{ between = ['a'] }]", "two devices"),
        (
            "links = [{ between = ['a', 'b'] }, { between = ['b', 'a'] }]",
            "twice",
        ),
        (
            "links = [{ between = ['a', 'b'], latency = 0 }]",
            "1 to 1000",
        ),
        ("network.width = 3", "8, 16 or 32"),
        (
            "network = { carrier = 'stream', width = 4 }",
            "32 for `stream`",
        ),
        (
            "network.topology = 'ring'\nlinks = []",
            "follow from the ranks' places",
        ),
    ] {
        refuses(placed(top, &["a", "b", "c"]), &[], &[phrase]);
    }
    refuses(placed("links = []", &["a", "a"]), &[], &["only one device"]);
}

#[test]
fn a_faulty_device_is_refused_with_its_cause() {
    let unplaced = "[[ranks]]\nkind = 'processor'\nprogram = 'main.rs'";
    refuses(placed("", &["a"]) + unplaced, &[], &["needs `device`"]);
    refuses(placed("", &["a", "../b"]), &[], &["cannot name a device"]);
    let keyword = placed("", &["a", "match"]).replace("'test'", "'first'");
    refuses(keyword, &[], &["`first_match` is a Verilog keyword"]);
    refuses(
        placed("", &["a", "b"]) + "count = 32",
        &[],
        &["32 ranks and 1 link"],
    );
    refuses(placed("", &["a"]) + "count = 33", &[], &["33 ranks"]);
    let names: Vec<_> = (0..65).map(|device| device.to_string()).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    refuses(placed("", &names), &[], &["more than 64 devices"]);
    refuses(placed("", &["a", "b"]), &["--device", "c"], &["only a, b"]);
}

#[test]
fn a_board_must_have_connectors_that_suit_the_links() {
    for (top, board, phrase) in [
        ("", "ulx3s-85f", "write width = 4"),
        ("network.carrier = 'stream'", "ulx3s-85f", "no transceiver"),
        ("", "arty-a7-100t", "the board 0 connectors"),
        ("network.width = 1", "twice.toml", "pin B2 is used twice"),
    ] {
        refuses(placed(top, &["a", "b"]), &["--board", board], &[phrase]);
    }
}
