//! The whole tile as rank 3 of 5, running small programs. Its link is looped back.

use std::sync::LazyLock;

use rankwire_hdl::memory::Storage;
use rankwire_hdl::mpe::MpeConfig;
use rankwire_hdl::rma::RmaConfig;
use rankwire_hdl::tile::{ProcessorConfig, ProcessorTile};
use rankwire_protocol::codes::Register;
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::status;
use rankwire_sim::tools::{self, YOSYS};
use rankwire_sim::verilated::{Library, Model};

use super::processor::{receive, send};
use crate::cpu::asm::*;
use crate::support::{assert_clean, design, library_with_ram};

pub(super) const RANK: usize = 3;
pub(super) const RAM_BYTES: u64 = 9 << 10;
/// Every program's RAM holds this text here.
const TEXT: (u32, &[u8]) = (1001, b"rankwire");

fn tile(storage: Storage, rma: Option<RmaConfig>) -> ProcessorTile {
    let mpe = MpeConfig::default();
    ProcessorTile::new(&ProcessorConfig {
        instruments: Default::default(),
        storage,
        dma: true,
        mpe,
        rma,
    })
}

pub(super) fn start(program: &[u32], seed: u64) -> Model {
    static LIBRARY: LazyLock<Library> =
        LazyLock::new(|| library_with_ram(tile(Storage::Host, None)));
    let mut model = LIBRARY.instantiate_random(seed);
    let mut image: Vec<u8> = program.iter().flat_map(|word| word.to_le_bytes()).collect();
    image.resize(TEXT.0 as usize, 0);
    image.extend(TEXT.1);
    let handle = model.call("ram_create", &[RAM_BYTES], &mut []).unwrap();
    model.call("ram_load", &[handle, 0], &mut image).unwrap();
    model.set("handle_0", handle);
    model.set("memory_size", RAM_BYTES);
    model.set("rank", RANK as u64);
    model.set("ranks", 5);
    model.reset();
    model
}

/// Takes a console byte in every `period`th cycle. Returns the bytes, each with whether it is for
/// standard error, once the tile rests; it must then stay so, and must have exited after the last.
fn run(model: &mut Model, period: u64) -> Vec<(u8, bool)> {
    let (mut printed, mut rested) = (Vec::new(), 0);
    while rested < 600 {
        assert!(model.cycles() < 5000, "it never rests");
        for channel in ["request", "reply"] {
            let ends = |field| ["out", "in"].map(|end| format!("link_{end}_{channel}_{field}"));
            for [from, to] in ["tvalid", "tdata", "tlast"].map(ends) {
                model.set(&*to, model.get(&*from));
            }
            let [to, from] = ends("tready");
            model.set(&*to, model.get(&*from));
        }
        model.set_bit("console_tready", model.cycles().is_multiple_of(period));
        model.eval();
        if model.is_high("console_tvalid") && model.is_high("console_tready") {
            assert!(!model.is_high("exited"));
            printed.push((
                model.get("console_tdata") as u8,
                model.is_high("console_tuser"),
            ));
        }
        assert!(model.is_high("at_rest") || rested == 0, "it woke unasked");
        rested += model.get("at_rest");
        model.tick();
    }
    printed
}

fn get(to: u32, register: Register) -> u32 {
    load(WORD, to, register.address() as i32, 0)
}

fn put(from: u32, register: Register) -> u32 {
    store(WORD, from, register.address() as i32, 0)
}

fn set(register: Register, value: u32) -> Vec<u32> {
    code![li(6, value), put(6, register)]
}

/// Waits for the console, and writes `x5` to it.
fn print(console: Register) -> Vec<u32> {
    let test = op_imm(7, 6, 6, status::CONSOLE_READY.flag(true) as i32);
    code![
        get(6, Register::Status),
        test,
        branch(EQ, 6, 0, -8),
        put(5, console)
    ]
}

pub(super) fn issue(descriptor: Descriptor) -> Vec<u32> {
    code![
        set(Register::Head, descriptor.head),
        set(Register::Address, descriptor.address),
        set(Register::Size, descriptor.size),
        set(Register::Key, descriptor.key),
    ]
}

#[test]
fn a_program_learns_who_it_is_prints_to_both_consoles_and_exits_once() {
    let in_kibibytes = op_imm(5, 5, 5, 10);
    let program = code![
        get(5, Register::Rank),
        print(Register::Console),
        get(5, Register::Ranks),
        print(Register::ConsoleError),
        get(5, Register::Memory),
        in_kibibytes,
        print(Register::Console),
        set(Register::Exit, 0x1a7),
        set(Register::Exit, 2),
        WFI,
    ];
    for period in [1, 100] {
        let mut model = start(&program, period);
        assert!(!model.is_high("exited"));
        assert_eq!(run(&mut model, period), [(3, false), (5, true), (9, false)]);
        assert_eq!((model.get("exited"), model.get("exit_status")), (1, 0xa7));
        assert_eq!(model.get("pc"), 4 * (program.len() as u64 - 1));
    }
}

#[test]
fn a_program_sleeps_until_its_message_to_itself_is_in_ram() {
    let size = TEXT.1.len() as u32;
    let await_event = code![WFI, get(7, Register::Event), NOP, NOP];
    let echo =
        (0..size).flat_map(|k| code![load(BYTE, 5, 2002 + k as i32, 0), print(Register::Console)]);
    let program = code![
        set_csr(MIE, EXTERNAL),
        set(Register::InterruptEnable, status::EVENT.flag(true)),
        issue(receive(RANK, 1, (2002, 100), 7)),
        issue(send(RANK, 2, (TEXT.0, size), 7)),
        await_event,
        await_event,
        echo.collect::<Vec<_>>(),
        WFI,
    ];
    let mut model = start(&program, 1);
    let printed = run(&mut model, 1).into_iter().map(|(byte, _)| byte);
    assert_eq!(printed.collect::<Vec<_>>(), TEXT.1);
    assert!(!model.is_high("exited"));
}

/// Without registered memory, and with it.
const FORMS: [Option<RmaConfig>; 2] = [None, Some(RmaConfig { regions: 1 })];

fn with_block_ram(rma: Option<RmaConfig>) -> ProcessorTile {
    let (bytes, image) = (RAM_BYTES as usize, String::new());
    tile(
        Storage::Block {
            bytes,
            image,
            loadable: true,
        },
        rma,
    )
}

#[test]
fn the_tile_is_clean() {
    for rma in FORMS {
        assert_clean(with_block_ram(rma));
    }
}

#[test]
fn no_output_follows_a_link_or_the_console_within_the_cycle() {
    for rma in FORMS {
        assert_registered(with_block_ram(rma));
    }
}

fn assert_registered(tile: ProcessorTile) {
    let (design, folder) = (design(tile), tempfile::tempdir().unwrap());
    let script = format!(
        "prep -flatten -nomem -nordff -top {}; select -assert-count 9 i:link_* i:console_* %u; \
         select -assert-none i:link_* i:console_* %u %co*:-$dff,$dffe,$memwr_v2 o:* %i",
        design.top().name()
    );
    let mut yosys = YOSYS.find().unwrap().command();
    yosys
        .args(["-q", "-p", &script])
        .args(design.write_to(&folder).unwrap());
    tools::run(&mut yosys).unwrap_or_else(|error| panic!("{error}"));
}
