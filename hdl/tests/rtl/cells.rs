//! The register, the memories and the queue.

use std::collections::VecDeque;

use fastrand::Rng;
use rankwire_hdl::cells::Fifo;
use rankwire_hdl::prelude::*;

use crate::support::{assert_clean, assert_same, assert_same_under, library, model};

#[derive(LogicBlock)]
struct Registers {
    clock: Signal<In, Domain>,
    load: Signal<In, Bit>,
    value: Signal<In, Bits<16>>,
    outputs: [Signal<Out, Bits<16>>; 3],
    kinds: [Reg<Bits<16>>; 3],
}

impl Default for Registers {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            load: Signal::default(),
            value: Signal::default(),
            outputs: Default::default(),
            kinds: [Reg::default(), Reg::new(bits(0xbeef)), Reg::data()],
        }
    }
}

impl Logic for Registers {
    verilog_module!("registers", "One register of each kind.");

    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..3 {
            self.kinds[k].clock.next = self.clock.val();
            self.kinds[k].d.next = self.kinds[k].q.val();
            if self.load.val() {
                self.kinds[k].d.next = self.value.val();
            }
            self.outputs[k].next = self.kinds[k].q.val();
        }
    }
}

#[test]
fn a_register_loads_holds_and_resets_unless_it_is_for_data() {
    let mut model = model(Registers::default());
    let mut cycle = |rst, load, value| {
        model.set("rst", rst);
        model.set("load", load);
        model.set("value", value);
        model.tick();
        ["outputs_0", "outputs_1", "outputs_2"].map(|port| model.get(port))
    };
    assert_eq!(cycle(1, 1, 5), [0, 0xbeef, 5]);
    assert_eq!(cycle(0, 1, 7), [7, 7, 7]);
    assert_eq!(cycle(0, 0, 9), [7, 7, 7]);
    assert_eq!(cycle(1, 0, 9), [0, 0xbeef, 7]);
}

#[test]
fn a_ram_reads_a_cycle_late_holds_its_word_and_survives_reset() {
    let mut model = model(Ram::<32, 6>::new(12));
    let mut rng = Rng::with_seed(1);
    let (mut words, mut shown) = ([None; 16], None);
    for _ in 0..2000 {
        let (write, read, data) = (rng.usize(..64), rng.usize(..64), rng.u32(..).into());
        let (writes, reads) = (rng.bool(), rng.bool());
        model.set_bit("rst", rng.bool());
        model.set_bit("write_enable", writes);
        model.set("write_address", write as u64);
        model.set("write_data", data);
        model.set_bit("read_enable", reads);
        model.set("read_address", read as u64);
        model.eval();
        assert!(shown.is_none_or(|word| word == model.get("read_data")));
        model.tick();
        if reads {
            shown = words[read % 16].filter(|_| !writes || write % 16 != read % 16);
        }
        if writes {
            words[write % 16] = Some(data);
        }
    }
    assert!(words.iter().all(Option::is_some));
}

#[test]
fn a_lut_ram_reads_within_the_cycle() {
    let mut model = model(LutRam::<9, 3>::new(8));
    let word = |address| 500 - 7 * address;
    model.set("write_enable", 1);
    for address in 0..8 {
        model.set("write_address", address);
        model.set("write_data", word(address));
        model.tick();
    }
    model.set("write_enable", 0);
    model.set("write_data", 0);
    model.reset();
    for address in 0..8 {
        model.set("read_address", address);
        model.eval();
        assert_eq!(model.get("read_data"), word(address));
    }
}

#[test]
fn a_fifo_keeps_order_and_ignores_writes_when_full_and_reads_when_empty() {
    for depth in [2, 128] {
        let mut model = library(Fifo::<32>::new(depth)).instantiate_random(depth as u64);
        let mut rng = Rng::with_seed(2);
        let (mut queue, mut was_full) = (VecDeque::new(), false);
        model.reset();
        for write_odds in [0.9, 0.1, 0.5, 1.0, 0.0] {
            for _ in 0..400 {
                let (write, read) = (rng.f32() < write_odds, rng.f32() < 1.1 - write_odds);
                let (word, full) = (rng.u32(..).into(), queue.len() == depth);
                model.set_bit("write", write);
                model.set("write_data", word);
                model.set_bit("read", read);
                model.eval();
                assert_eq!(model.get("level"), queue.len() as u64);
                assert_eq!(model.is_high("full"), full);
                assert_eq!(model.is_high("empty"), queue.is_empty());
                if read && let Some(oldest) = queue.pop_front() {
                    assert_eq!(model.get("read_data"), oldest);
                }
                if write && !full {
                    queue.push_back(word);
                }
                was_full |= full;
                model.tick();
            }
        }
        assert!(was_full && model.is_high("empty"));
    }
}

#[test]
fn the_cells_are_clean() {
    assert_clean(Registers::default());
    assert_clean(Ram::<32, 6>::new(12));
    assert_clean(Ram::<1, 1>::new(1));
    assert_clean(LutRam::<9, 3>::new(8));
    assert_clean(Fifo::<32>::new(2));
}

#[test]
fn the_cells_do_in_verilog_what_they_do_in_rust() {
    assert_same(Registers::default(), 1, 1000);
    assert_same_under(Ram::<32, 6>::new(12), 2, 1000, |ram, _| {
        ram.read_enable.next &= ((ram.read_address.next ^ ram.write_address.next) & 15).any();
    });
    assert_same(LutRam::<9, 3>::new(8), 3, 1000);
    assert_same(Fifo::<32>::new(2), 4, 1000);
}
