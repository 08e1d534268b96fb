//! Damaged copies of the stored samples are read or refused, and what is read can be used. The
//! parsers that are private have such a test beside them.

use std::fs;

use rankwire::board::Board;
use rankwire::buffers::{self, Analysis, Room};
use rankwire::{Plan, Size, description};
use rankwire_mutator::{fuzz, fuzz_text};
use rankwire_protocol::packet::Header;
use rankwire_sim::monitor::Packet;

use crate::formats::{packets, stored};

fn sample(name: &str) -> Vec<u8> {
    fs::read(stored(name)).unwrap()
}

/// Whether it is accepted. An error must have a place, and be fit to show.
fn judge<T>(parsed: Result<T, description::Error>, use_it: impl Fn(T)) -> bool {
    let show = |error: description::Error| {
        let drawer = miette::GraphicalReportHandler::new();
        drawer.render_report(&mut String::new(), &error).unwrap();
        assert!(!error.advice().is_empty(), "{error}");
    };
    parsed.map(use_it).map_err(show).is_ok()
}

#[test]
fn fuzzed_descriptions() {
    fuzz_text(&["ranks.toml", "devices.toml"].map(sample), |text| {
        judge(Plan::parse(text, stored("system.toml")), |plan| {
            assert!(plan.to_string().contains(plan.name()));
            assert!(rankwire::picture(&plan, None).contains("</svg>"));
            let ranks = plan.devices().into_iter().map(|it| it.ranks().len());
            assert_eq!(ranks.sum::<usize>(), plan.ranks().len());
        })
    });
}

#[test]
fn fuzzed_boards() {
    let built_in = include_bytes!("../../constraints/arty-a7-100t.toml").to_vec();
    fuzz_text(&[sample("board.toml"), built_in], |text| {
        judge(Board::parse(text, "mine.toml"), |it| {
            assert!(it.hertz() > 0)
        })
    });
}

#[test]
fn fuzzed_sizes() {
    fuzz_text(&["64KiB", "0x1_0000", "3 mb"], |text| {
        let size = text.parse::<Size>();
        (size.iter()).for_each(|size| assert_eq!(size.to_string().parse(), Ok(*size)));
        size.is_ok()
    });
}

#[test]
fn fuzzed_traces() {
    fuzz(&[sample("trace.jsonl")], |trace| {
        Analysis::read(trace).is_ok_and(|analysis| {
            let (plan, buffers, eager) = (analysis.plan(), 1, 256);
            let verdict = analysis.verify(&vec![Room { buffers, eager }; plan.buffers.len()]);
            assert!(!format!("{analysis}{verdict}").is_empty());
            let written = serde_json::to_string(plan).unwrap();
            assert_eq!(buffers::Plan::parse(&written).unwrap(), *plan);
            analysis.draw().is_ok()
        })
    });
}

#[test]
fn fuzzed_plans_of_buffers() {
    let system = Plan::load(stored("ranks.toml")).unwrap();
    fuzz_text(&[sample("plan.json")], |text| {
        buffers::Plan::parse(text).is_ok_and(|plan| {
            (0..system.ranks().len()).for_each(|rank| drop(plan.script(rank)));
            system.clone().with_buffers(plan).is_ok()
        })
    });
}

#[test]
fn fuzzed_packets() {
    let bytes = |words: Vec<u32>| words.into_iter().flat_map(u32::to_le_bytes).collect();
    let samples: Vec<Vec<u8>> = packets().into_iter().map(bytes).collect();
    fuzz(&samples, |bytes| {
        let words = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let words: Vec<_> = words.collect();
        if let Ok((header, _)) = Header::parse(&words) {
            let again: Vec<_> = header.emit().collect();
            assert_eq!(Header::parse(&again), Ok((header, &[][..])));
        }
        Packet::parse(&words).is_ok()
    });
}
