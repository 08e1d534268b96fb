//! Three ranks across a crossbar, each a DMA, an MPE and a RAM. The test plays their processors.

use std::sync::LazyLock;

use fastrand::Rng;
use rankwire_hdl::dma::{Dma, DmaConfig};
use rankwire_hdl::memory::{Storage, TileMemory};
use rankwire_hdl::mpe::ports::MpeClient;
use rankwire_hdl::mpe::{Mpe, MpeConfig};
use rankwire_hdl::network::Crossbar;
use rankwire_hdl::prelude::*;
use rankwire_hdl::stream::LinkOut;
use rankwire_protocol::codes::Register;
use rankwire_protocol::words::status;
use rankwire_sim::verilated::{Library, Model, Port};

use super::processor::{Bus, IDLE, PATIENCE, Processor};
use crate::support::library_with_ram;

pub(super) const RANKS: usize = 3;
pub(super) const RAM_BYTES: u32 = 160 << 10;

type Each<D, T> = [Signal<D, T>; RANKS];

#[derive(LogicBlock, Default)]
struct Bench {
    clock: Signal<In, Domain>,
    ranks: Signal<In, Bits<11>>,
    memory_size: Signal<In, Bits<32>>,
    rank: Each<In, Bits<10>>,
    handle: Each<In, Bits<64>>,
    io_read: Each<In, Bit>,
    io_write: Each<In, Bit>,
    io_address: Each<In, Bits<9>>,
    io_write_data: Each<In, Bits<32>>,
    io_read_data: Each<Out, Bits<32>>,
    /// For each rank, its RAM is not ready.
    stall_reads: Signal<In, Bits<RANKS>>,
    stall_writes: Signal<In, Bits<RANKS>>,
    at_rest: Signal<Out, Bit>,
    /// Some DMA asks something of its RAM.
    active: Signal<Out, Bit>,
    interrupts: Signal<Out, Bits<RANKS>>,
    malformed: Signal<Out, Bit>,

    dmas: Vec<Dma>,
    mpes: Vec<Mpe>,
    rams: Vec<TileMemory>,
    /// One, which has no default.
    network: Vec<Crossbar>,
}

impl Logic for Bench {
    verilog_module!("cluster", "Ranks without their processors.");

    #[hdl_gen]
    fn update(&mut self) {
        self.network[0].clock.next = self.clock.val();
        self.at_rest.next = self.network[0].at_rest.val();
        self.active.next = false;
        self.malformed.next = false;
        self.interrupts.next = 0.into();
        for k in 0..self.dmas.len() {
            self.dmas[k].clock.next = self.clock.val();
            self.dmas[k].ranks.next = self.ranks.val();
            self.dmas[k].memory_size.next = self.memory_size.val();
            self.dmas[k].console_ready.next = false;
            self.dmas[k].io_read.next = self.io_read[k].val();
            self.dmas[k].io_write.next = self.io_write[k].val();
            self.dmas[k].io_address.next = self.io_address[k].val();
            self.dmas[k].io_write_data.next = self.io_write_data[k].val();
            self.io_read_data[k].next = self.dmas[k].io_read_data.val();

            self.mpes[k].clock.next = self.clock.val();
            self.mpes[k].rank.next = self.rank[k].val();
            self.mpes[k].ranks.next = self.ranks.val();
            MpeClient::join(&mut self.dmas[k].mpe, &mut self.mpes[k].client);
            LinkOut::join(&mut self.mpes[k].link_out, &mut self.network[0].inputs[k]);
            LinkOut::join(&mut self.network[0].outputs[k], &mut self.mpes[k].link_in);

            self.rams[k].clock.next = self.clock.val();
            self.rams[k].handle[0].next = self.handle[k].val();
            self.rams[k].processor.fetch_enable.next = false;
            self.rams[k].processor.fetch_address.next = 0.into();
            self.rams[k].processor.data_valid.next = false;
            self.rams[k].processor.data_address.next = 0.into();
            self.rams[k].processor.store_strobe.next = 0.into();
            self.rams[k].processor.store_data.next = 0.into();
            self.rams[k].reader.read_valid.next =
                self.dmas[k].source.read_valid.val() && !self.stall_reads.val().get_bit(k);
            self.dmas[k].source.read_ready.next =
                self.rams[k].reader.read_ready.val() && !self.stall_reads.val().get_bit(k);
            self.rams[k].reader.read_address.next = self.dmas[k].source.read_address.val();
            self.dmas[k].source.read_data.next = self.rams[k].reader.read_data.val();
            self.dmas[k].source.read_data_valid.next = self.rams[k].reader.read_data_valid.val();
            self.rams[k].writer.write_valid.next =
                self.dmas[k].sink.write_valid.val() && !self.stall_writes.val().get_bit(k);
            self.dmas[k].sink.write_ready.next =
                self.rams[k].writer.write_ready.val() && !self.stall_writes.val().get_bit(k);
            self.rams[k].writer.write_address.next = self.dmas[k].sink.write_address.val();
            self.rams[k].writer.write_data.next = self.dmas[k].sink.write_data.val();
            self.rams[k].writer.write_strobe.next = self.dmas[k].sink.write_strobe.val();
            self.rams[k].reader.read_following.next = self.dmas[k].source.read_following.val();
            self.dmas[k].source.read_whole_runs.next = self.rams[k].reader.read_whole_runs.val();
            self.dmas[k].source.read_error.next = self.rams[k].reader.read_error.val();
            self.rams[k].writer.write_last.next = self.dmas[k].sink.write_last.val();
            self.dmas[k].sink.write_landed.next = self.rams[k].writer.write_landed.val();
            self.dmas[k].sink.write_error.next = self.rams[k].writer.write_error.val();

            self.at_rest.next =
                self.at_rest.val() && self.dmas[k].at_rest.val() && self.mpes[k].at_rest.val();
            self.active.next = self.active.val()
                || self.dmas[k].source.read_valid.val()
                || self.dmas[k].sink.write_valid.val();
            self.malformed.next = self.malformed.val() || self.mpes[k].malformed.val();
            self.interrupts.next = self
                .interrupts
                .val()
                .replace_bit(k, self.dmas[k].interrupt.val());
        }
    }
}

pub(super) struct Cluster {
    pub(super) model: Model,
    rng: Rng,
    /// How likely each port of each RAM is to stall in a cycle.
    pub(super) stalls: f32,
    /// What each RAM must come to hold.
    expected: [Vec<u8>; RANKS],
    buses: [Bus; RANKS],
    /// `at_rest`, `active`, `interrupts` and `malformed`.
    watched: [Port; 4],
    /// The interrupts, if all rested in the last cycle.
    rested: Option<u64>,
}

impl Cluster {
    /// `seed` draws the RAMs' contents, and the state in which it powers up.
    pub(super) fn new(seed: u64) -> Self {
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
            library_with_ram(Bench {
                dmas: (0..RANKS)
                    .map(|_| Dma::new(&DmaConfig::default()))
                    .collect(),
                mpes: (0..RANKS)
                    .map(|_| Mpe::new(&MpeConfig::default()))
                    .collect(),
                rams: (0..RANKS)
                    .map(|_| TileMemory::new(&Storage::Host))
                    .collect(),
                network: vec![Crossbar::new(RANKS)],
                ..Bench::default()
            })
        });
        let mut model = LIBRARY.instantiate_random(seed);
        let mut rng = Rng::with_seed(seed);
        model.set("ranks", RANKS as u64);
        model.set("memory_size", RAM_BYTES.into());
        for rank in 0..RANKS {
            let mut bytes = vec![0; RAM_BYTES as usize];
            rng.fill(&mut bytes);
            let handle = model
                .call("ram_create", &[RAM_BYTES.into()], &mut [])
                .unwrap();
            model.call("ram_load", &[handle, 0], &mut bytes).unwrap();
            model.set(&*format!("handle_{rank}"), handle);
            model.set(&*format!("rank_{rank}"), rank as u64);
        }
        let mut cluster = Self {
            buses: std::array::from_fn(|rank| Bus::new(&model, &format!("_{rank}"))),
            watched: ["at_rest", "active", "interrupts", "malformed"].map(|name| model.port(name)),
            model,
            rng,
            stalls: 0.0,
            expected: Default::default(),
            rested: None,
        };
        cluster.reset();
        cluster
    }

    /// Raises each rank's interrupt while an event waits, so that one which ends a rest is seen.
    fn watch_events(&mut self) {
        for rank in 0..RANKS {
            self.rank(rank)
                .write(Register::InterruptEnable, status::EVENT.flag(true));
        }
    }

    pub(super) fn rank(&mut self, rank: usize) -> Seat<'_> {
        Seat(self, rank)
    }

    /// Runs a cycle, and checks that what rested stays so until a processor acts.
    pub(super) fn tick(&mut self) {
        if self.stalls > 0.0 {
            for port in ["stall_reads", "stall_writes"] {
                let stalled = (0..RANKS).filter(|_| self.rng.f32() < self.stalls);
                self.model.set(port, stalled.map(|rank| 1 << rank).sum());
            }
        }
        self.model.eval();
        let [at_rest, active, interrupts, malformed] = self.watched.map(|p| self.model.get(p));
        let cycle = self.model.cycles();
        assert_eq!(malformed, 0, "a malformed packet in cycle {cycle}");
        if let Some(before) = self.rested {
            assert_eq!(
                (at_rest, active, interrupts),
                (1, 0, before),
                "woke in cycle {cycle}"
            );
        }
        self.rested = (at_rest == 1).then_some(interrupts);
        self.model.tick();
    }

    /// Runs until all has rested for a while.
    #[track_caller]
    pub(super) fn settle(&mut self) {
        let rests = (0..PATIENCE).any(|_| {
            self.tick();
            self.rested.is_some()
        });
        assert!(rests, "it never rests");
        (0..12).for_each(|_| self.tick());
    }

    /// Resets the hardware, and expects the RAMs to hold what they then do.
    pub(super) fn reset(&mut self) {
        self.model.reset();
        self.rested = None;
        self.expected = std::array::from_fn(|rank| self.dump(rank));
        self.watch_events();
    }

    /// Notes that these bytes are to be copied, between places given as rank and address.
    pub(super) fn expect_copy(&mut self, from: (usize, u32), to: (usize, u32), bytes: u32) {
        let message = self.expected[from.0][from.1 as usize..][..bytes as usize].to_vec();
        self.expected[to.0][to.1 as usize..][..bytes as usize].copy_from_slice(&message);
    }

    /// The same between lists of ranges, as far as the shorter goes.
    pub(super) fn expect_pieces(
        &mut self,
        from: (usize, &[(u32, u32)]),
        to: (usize, &[(u32, u32)]),
    ) {
        let places = |ranges: &[(u32, u32)]| -> Vec<_> {
            ranges
                .iter()
                .flat_map(|&(at, size)| at as usize..(at + size) as usize)
                .collect()
        };
        for (source, target) in places(from.1).into_iter().zip(places(to.1)) {
            self.expected[to.0][target] = self.expected[from.0][source];
        }
    }

    fn dump(&mut self, rank: usize) -> Vec<u8> {
        let mut bytes = vec![0; RAM_BYTES as usize];
        let handle = self.model.get(&*format!("handle_{rank}"));
        self.model
            .call("ram_dump", &[handle, 0], &mut bytes)
            .unwrap();
        bytes
    }

    /// Checks that all comes to rest with no event, no status of note, and no byte out of place.
    #[track_caller]
    pub(super) fn finish(&mut self) {
        self.settle();
        for rank in 0..RANKS {
            let status = self.rank(rank).read(Register::Status);
            let settled = status::SETTLED.flag(true);
            assert_eq!(status, settled | IDLE, "the status of rank {rank}");
            let (found, expected) = (self.dump(rank), &self.expected[rank]);
            if found != *expected {
                let address = found.iter().zip(expected).position(|(a, b)| a != b);
                panic!("rank {rank} has a wrong byte at {address:?}");
            }
        }
    }
}

/// The processor of one rank.
pub(super) struct Seat<'a>(&'a mut Cluster, usize);

impl Processor for Seat<'_> {
    fn bus(&mut self) -> (&mut Model, Bus) {
        (&mut self.0.model, self.0.buses[self.1])
    }

    fn tick(&mut self) {
        self.0.rested = None;
        self.0.tick();
    }

    fn store(&mut self, address: u32, bytes: &[u8]) {
        let Self(cluster, rank) = self;
        let handle = cluster.model.get(&*format!("handle_{rank}"));
        let expected = &mut cluster.expected[*rank][address as usize..][..bytes.len()];
        expected.copy_from_slice(bytes);
        cluster
            .model
            .call("ram_load", &[handle, address.into()], expected)
            .unwrap();
    }
}
