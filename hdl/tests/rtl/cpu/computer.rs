//! A processor with its RAM in Verilator. The test plays the DMA and the tile's registers.

use std::fs::{self, File};
use std::sync::LazyLock;

use rankwire_hdl::cpu::Core;
use rankwire_hdl::memory::{
    ProcessorClient, ReadServer, Storage, TileMemory, WriteServer, bank_images,
};
use rankwire_hdl::prelude::*;
use rankwire_sim::verilated::{Library, Model};

use super::asm::WFI;
use crate::support::library_with_ram;

/// No power of two, so that a mask cannot pass for a comparison.
pub(super) const RAM_BYTES: u32 = 11 << 10;

#[derive(LogicBlock)]
pub(super) struct Bench {
    clock: Signal<In, Domain>,
    handle: Vec<Signal<In, Bits<64>>>,
    memory_size: Signal<In, Bits<32>>,
    cycles: Signal<In, Bits<64>>,
    irq: Signal<In, Bit>,
    asleep: Signal<Out, Bit>,
    reader: ReadServer,
    writer: WriteServer,
    io_read: Signal<Out, Bit>,
    io_write: Signal<Out, Bit>,
    io_address: Signal<Out, Bits<9>>,
    io_write_data: Signal<Out, Bits<32>>,
    io_read_data: Signal<In, Bits<32>>,
    retired: Signal<Out, Bit>,
    retired_pc: Signal<Out, Bits<32>>,
    retired_register: Signal<Out, Bits<5>>,
    retired_value: Signal<Out, Bits<32>>,
    core: Core,
    memory: TileMemory,
}

impl Bench {
    pub(super) fn new(storage: &Storage) -> Self {
        let memory = TileMemory::new(storage);
        Self {
            clock: Signal::default(),
            handle: memory.handle.iter().map(|_| Signal::default()).collect(),
            memory_size: Signal::default(),
            cycles: Signal::default(),
            irq: Signal::default(),
            asleep: Signal::default(),
            reader: ReadServer::default(),
            writer: WriteServer::default(),
            io_read: Signal::default(),
            io_write: Signal::default(),
            io_address: Signal::default(),
            io_write_data: Signal::default(),
            io_read_data: Signal::default(),
            retired: Signal::default(),
            retired_pc: Signal::default(),
            retired_register: Signal::default(),
            retired_value: Signal::default(),
            core: Core::default(),
            memory,
        }
    }
}

impl Logic for Bench {
    verilog_module!("computer", "A processor with its RAM.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, core, memory);
        for k in 0..self.handle.len() {
            self.memory.handle[k].next = self.handle[k].val();
        }
        ProcessorClient::join(&mut self.core.ram, &mut self.memory.processor);
        ReadServer::link(&mut self.reader, &mut self.memory.reader);
        WriteServer::link(&mut self.writer, &mut self.memory.writer);
        self.core.memory_size.next = self.memory_size.val();
        self.core.cycles.next = self.cycles.val();
        self.core.interrupt.next = self.irq.val();
        self.core.io_read_data.next = self.io_read_data.val();
        self.asleep.next = self.core.asleep.val();
        self.io_read.next = self.core.io_read.val();
        self.io_write.next = self.core.io_write.val();
        self.io_address.next = self.core.io_address.val();
        self.io_write_data.next = self.core.io_write_data.val();
        self.retired.next = self.core.retired.val();
        self.retired_pc.next = self.core.retired_pc.val();
        self.retired_register.next = self.core.retired_register.val();
        self.retired_value.next = self.core.retired_value.val();
    }
}

fn compile(storage: &Storage) -> Library {
    library_with_ram(Bench::new(storage))
}

/// An instruction that completed. The value of one that writes no register is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Retired {
    pub(super) pc: u32,
    pub(super) register: u32,
    pub(super) value: u32,
}

/// An access to the tile's registers: which, and the word read or written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Io {
    Read(u32, u32),
    Write(u32, u32),
}

/// What the DMA writes. Its address counts words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Write {
    pub(super) word: u32,
    pub(super) data: u32,
    pub(super) strobe: u32,
}

/// All that can be seen of one cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cycle {
    pub(super) time: u64,
    pub(super) interrupt: bool,
    pub(super) asleep: bool,
    pub(super) retired: Option<Retired>,
    pub(super) io: Option<Io>,
    /// The DMA's requests that the RAM took, and its answer to an earlier read.
    pub(super) read: Option<u32>,
    pub(super) written: Option<Write>,
    pub(super) answer: Option<u32>,
}

pub(super) struct Computer {
    pub(super) model: Model,
    pub(super) time: u64,
    pub(super) interrupt: bool,
    /// The DMA's requests, each of which stands until the RAM takes it.
    pub(super) read: Option<u32>,
    pub(super) write: Option<Write>,
}

pub(super) fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// What any of the tile's registers shows: a different word in every cycle.
fn io_data(time: u64) -> u32 {
    (time as u32).wrapping_mul(0x9E37_79B9)
}

impl Computer {
    /// With [`RAM_BYTES`] of host memory, to run `program` and then sleep.
    pub(super) fn new(program: &[u32]) -> Self {
        Self::on_host(&[program, &[WFI]].concat(), RAM_BYTES, 1)
    }

    /// `seed` draws the state in which it powers up.
    pub(super) fn on_host(contents: &[u32], size: u32, seed: u64) -> Self {
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| compile(&Storage::Host));
        let mut model = LIBRARY.instantiate_random(seed);
        let handle = model.call("ram_create", &[size.into()], &mut []).unwrap();
        let loaded = model.call("ram_load", &[handle, 0], &mut bytes(contents));
        loaded.unwrap();
        model.set("handle_0", handle);
        Self::start(model, size)
    }

    /// With [`RAM_BYTES`] of block RAM, which reads `contents` from files.
    pub(super) fn on_blocks(contents: &[u32], seed: u64) -> Self {
        const IMAGE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/an \"odd\" `name\\%d");
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
            compile(&Storage::Block {
                bytes: RAM_BYTES as usize,
                image: IMAGE.into(),
                loadable: false,
            })
        });
        // Other tests, in any process, leave the files alone until the model has read them.
        let lock = File::create(format!("{IMAGE}.lock")).unwrap();
        lock.lock().unwrap();
        for (name, text) in bank_images(IMAGE, &bytes(contents), RAM_BYTES as usize).unwrap() {
            fs::write(name, text).unwrap();
        }
        Self::start(LIBRARY.instantiate_random(seed), RAM_BYTES)
    }

    fn start(mut model: Model, size: u32) -> Self {
        model.set("memory_size", size.into());
        model.reset();
        Self {
            model,
            time: 0,
            interrupt: false,
            read: None,
            write: None,
        }
    }

    pub(super) fn step(&mut self) -> Cycle {
        let model = &mut self.model;
        model.set("cycles", self.time);
        model.set("io_read_data", io_data(self.time).into());
        model.set_bit("irq", self.interrupt);
        model.set_bit("reader_read_valid", self.read.is_some());
        model.set_bit("writer_write_valid", self.write.is_some());
        if let Some(word) = self.read {
            model.set("reader_read_address", word.into());
        }
        if let Some(write) = self.write {
            model.set("writer_write_address", write.word.into());
            model.set("writer_write_data", write.data.into());
            model.set("writer_write_strobe", write.strobe.into());
        }
        model.eval();

        let get = |port| model.get(port) as u32;
        let retired = model.is_high("retired").then(|| {
            let register = get("retired_register");
            Retired {
                pc: get("retired_pc"),
                register,
                value: if register == 0 {
                    0
                } else {
                    get("retired_value")
                },
            }
        });
        let io = match (get("io_read"), get("io_write")) {
            (0, 0) => None,
            (1, 0) => Some(Io::Read(get("io_address"), io_data(self.time + 1))),
            (0, 1) => Some(Io::Write(get("io_address"), get("io_write_data"))),
            _ => panic!("a register is read and written at once"),
        };
        let cycle = Cycle {
            time: self.time,
            interrupt: self.interrupt,
            asleep: model.is_high("asleep"),
            retired,
            io,
            read: self.read.take_if(|_| get("reader_read_ready") == 1),
            written: self.write.take_if(|_| get("writer_write_ready") == 1),
            answer: (get("reader_read_data_valid") == 1).then(|| get("reader_read_data")),
        };
        model.tick();
        self.time += 1;
        cycle
    }

    /// Steps until the processor sleeps, calling `drive` before each cycle.
    pub(super) fn run_with(&mut self, mut drive: impl FnMut(&mut Self)) -> Run {
        let mut cycles: Vec<Cycle> = Vec::new();
        while !cycles.last().is_some_and(|cycle| cycle.asleep) {
            assert!(cycles.len() < 200_000, "the program does not end");
            drive(self);
            cycles.push(self.step());
        }
        Run(cycles)
    }

    pub(super) fn run(&mut self) -> Run {
        self.run_with(|_| {})
    }

    /// Calls one of the host RAM's functions on this computer's RAM.
    pub(super) fn call(&mut self, function: &str, address: u32, bytes: &mut [u8]) -> u64 {
        let arguments = [self.model.get("handle_0"), address.into()];
        self.model.call(function, &arguments, bytes).unwrap()
    }

    pub(super) fn word_at(&mut self, address: u32) -> u32 {
        let mut word = [0; 4];
        self.call("ram_dump", address, &mut word);
        u32::from_le_bytes(word)
    }
}

/// The cycles up to a sleep.
pub(super) struct Run(pub(super) Vec<Cycle>);

impl Run {
    /// Each value written to `register`.
    pub(super) fn values(&self, register: u32) -> Vec<u32> {
        let retired = self.0.iter().filter_map(|cycle| cycle.retired);
        let writes = retired.filter(|retired| retired.register == register);
        writes.map(|retired| retired.value).collect()
    }

    pub(super) fn io(&self) -> Vec<Io> {
        self.0.iter().filter_map(|cycle| cycle.io).collect()
    }
}
