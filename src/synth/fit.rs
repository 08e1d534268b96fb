//! Says what a system has too much of, and which keys would shrink it.

use std::collections::BTreeMap;

use super::Report;
use crate::board::{Board, Resource};
use crate::plan::Tile;
use crate::prose::listed;
use crate::{Plan, Size};

/// The bytes in a block RAM, without its parity bits.
const BLOCK_RAM: usize = 2048;
/// The most block RAMs that a tile has besides its RAM or its stores, at the default keys.
const BLOCKS_BESIDES: usize = 6;
/// So many of the largest users of a resource are named.
const NAMED: usize = 3;

/// A system needs more than its FPGA has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, miette::Diagnostic)]
#[error("{cause}")]
pub struct Overflow {
    cause: String,
    #[help]
    advice: String,
}

/// Refuses, without any tool, a system whose RAMs and stores alone exceed the board's block RAM.
/// Otherwise returns how many block RAMs they take at least.
pub(crate) fn check_ram(plan: &Plan, board: &Board) -> Result<usize, Overflow> {
    let blocks = |size: Size| size.bytes() as usize / BLOCK_RAM;
    let stored = |tile: &Tile| {
        let (size, ports) = stores(tile)?;
        Some(ports * blocks(Size::new(size.bytes().next_power_of_two())))
    };
    let memory: usize = plan.processor_ranks().map(|(_, p)| blocks(p.memory)).sum();
    let stores: usize = plan.ranks().filter_map(|(_, tile)| stored(tile)).sum();
    let (needed, available) = (memory + stores, board.part.capacity.block_rams);
    if needed <= available {
        return Ok(needed);
    }

    let mut advice = Vec::new();
    if memory > 0 {
        let spare = available.saturating_sub(stores + BLOCKS_BESIDES * plan.ranks().len());
        // A RAM grows in steps of one block RAM for each byte of each bank.
        let each = (spare / plan.processor_ranks().count()).checked_ilog2();
        let remedy = match each.map(|power| Size::new((BLOCK_RAM as u32) << power)) {
            Some(size) if size >= Size::kib(16) => format!("lower it, as to \"{size}\" each"),
            _ => "lower it, or their `count`".into(),
        };
        advice.push((
            memory,
            format!("the processors' `memory` takes {memory}: {remedy}"),
        ));
    }
    if stores > 0 {
        let remedy = "lower it, or remove it to stream";
        advice.push((
            stores,
            format!("the engines' `store` takes {stores}: {remedy}"),
        ));
    }
    Err(Overflow {
        cause: format!(
            "{} does not fit {}: its RAM alone needs {needed} block RAMs of 2 KiB, and the {} has {available}",
            plan.name(),
            board.name,
            board.part.name,
        ),
        advice: largest_first(advice),
    })
}

/// The size of an engine's stores and their number, if it has any.
fn stores(tile: &Tile) -> Option<(Size, usize)> {
    match tile {
        Tile::Processor(_) => None,
        Tile::VectorAdder(adder) => Some((adder.store?, adder.inputs.len() + adder.outputs.len())),
        Tile::Engine(engine) => Some((engine.store?, engine.inputs.len() + engine.outputs.len())),
    }
}

/// Compares a synthesised system with its FPGA.
pub(super) fn check(report: &Report, plan: &Plan) -> Option<Overflow> {
    let (mut excesses, mut advice) = (Vec::new(), Vec::new());
    for resource in Resource::ALL {
        let (needed, available) = (report.total.of(resource), report.available.of(resource));
        if needed > available {
            excesses.push(format!("{needed} {} of {available}", resource.name()));
            advice.push(users(report, plan, resource));
        }
    }
    let Report { system, board, .. } = report;
    (!excesses.is_empty()).then(|| Overflow {
        cause: format!(
            "{system} does not fit {board}: it needs {}",
            listed(excesses, "and")
        ),
        advice: advice.join("\n"),
    })
}

/// The blocks that take most of a resource, each with its remedy.
fn users(report: &Report, plan: &Plan, resource: Resource) -> String {
    let mut users: BTreeMap<_, (usize, Vec<_>)> = BTreeMap::new();
    for ((rank, tile), area) in plan.ranks().zip(&report.tiles) {
        for block in area
            .blocks
            .iter()
            .filter(|block| block.area.of(resource) > 0)
        {
            let user = (&block.name, remedy(&block.name, tile, resource));
            let (amount, ranks) = users.entry(user).or_default();
            *amount += block.area.of(resource);
            ranks.push(rank);
        }
    }
    let lines = users.into_iter().map(|((block, remedy), (amount, ranks))| {
        let noun = if ranks.len() == 1 { "rank" } else { "ranks" };
        let (ranks, resource) = (listed(ranks, "and"), resource.name());
        (
            amount,
            format!("{amount} {resource} are in the {block} of {noun} {ranks}: {remedy}"),
        )
    });
    largest_first(lines.collect())
}

fn remedy(block: &str, tile: &Tile, resource: Resource) -> &'static str {
    match (block, resource) {
        ("memory", Resource::BlockRams) => "lower `memory`",
        ("mpe", Resource::BlockRams) => "lower `buffers` or `eager`",
        ("mpe", _) => "lower `lanes` or `envelopes`",
        ("dma", _) => "lower `lanes`, or set `dma = false`",
        ("rma", _) => "lower `regions`, or set `rma = false`",
        ("shell", _) if stores(tile).is_some() => "lower `store`",
        ("shell" | "crossings", _) => "give it fewer `inputs` or `outputs`",
        ("kernel", _) => "shrink it, as by its `parameters`",
        _ => "lower `count`",
    }
}

fn largest_first(mut lines: Vec<(usize, String)>) -> String {
    lines.sort_by_key(|&(amount, _)| std::cmp::Reverse(amount));
    let lines = lines.into_iter().take(NAMED).map(|(_, line)| line);
    lines.collect::<Vec<_>>().join("\n")
}
