//! The two ends of a link as `generate` writes them, each with a clock of its own.

use fastrand::Rng;
use rankwire::run::Cache;
use rankwire_sim::verilated::{Build, Model};

use super::placed;
use crate::simulate::program;
use crate::support::Project;

const PACKET: u64 = 65;
const BEAT: [&str; 3] = ["tvalid", "tlast", "tdata"];

/// Sends a count without end, and expects one.
struct End {
    model: Model,
    sent: u64,
    received: u64,
}

impl End {
    /// Both of a link with these keys.
    fn pair(keys: &str, module: &str) -> [Self; 2] {
        let project = Project::new();
        project.write("s.toml", placed(keys, &["a", "b"]));
        project.write("main.rs", program(""));
        project.rankwire(&["generate", "s.toml", "-o", "out"]).ok();
        let build = Build::new(module).sources(project.tree("out/a/rtl"));
        let library = build.compile(&Cache::open().unwrap()).unwrap();
        [1, 2].map(|seed| {
            let mut model = library.instantiate_random(seed);
            model.reset();
            model.set("link_out_request_tready", 1);
            model.set("link_in_request_tvalid", 1);
            let (sent, received) = (0, 0);
            Self {
                model,
                sent,
                received,
            }
        })
    }

    fn tick(&mut self) {
        let model = &mut self.model;
        model.set("link_in_request_tdata", self.sent);
        model.set_bit("link_in_request_tlast", self.sent % PACKET == PACKET - 1);
        self.sent += model.get("link_in_request_tready");
        if model.is_high("link_out_request_tvalid") {
            assert_eq!(model.get("link_out_request_tdata"), self.received);
            self.received += 1;
        }
        model.tick();
    }

    fn beat(&self) -> [u64; 3] {
        BEAT.map(|member| self.model.get(&format!("tx_{member}")))
    }

    fn receive(&mut self, beat: [u64; 3], clock: &str) {
        for (member, value) in BEAT.into_iter().zip(beat) {
            self.model.set(&format!("rx_{member}"), value);
        }
        for level in [0, 1] {
            self.model.set(clock, level);
            self.model.eval();
        }
    }
}

/// Which of some clocks has each edge, in order.
fn edges<const N: usize>(periods: [u64; N]) -> impl Iterator<Item = usize> {
    let mut times = periods;
    std::iter::repeat_with(move || {
        let next = (0..N).min_by_key(|&clock| times[clock]).unwrap();
        times[next] += periods[next];
        next
    })
}

#[test]
fn on_32_pins_no_frame_is_lost_to_clocks_that_differ_by_three_in_a_thousand() {
    let mut ends = End::pair("", "rankwire_link_end_32_pins_6");
    for side in edges([1000, 1003]).take(80_000) {
        ends[side].tick();
        let beat = ends[side].beat();
        ends[1 - side].receive(beat, "rx_clk");
    }
    // Two words for each frame, a pause in 256, and the start.
    ends.iter()
        .for_each(|end| assert!(end.received > 38_300, "{}", end.received));
}

#[test]
fn a_stream_survives_a_transceiver_that_stalls_and_loses_words_by_a_third_clock() {
    let mut ends = End::pair("network.carrier = 'stream'", "rankwire_link_end_stream_6");
    let mut rng = Rng::with_seed(1);
    for clock in edges([100, 107, 81]).take(120_000) {
        if let Some(end) = ends.get_mut(clock) {
            end.tick();
            continue;
        }
        let beats = ends.each_mut().map(|end| {
            let is_ready = rng.u8(..10) < 7;
            end.model.set_bit("tx_tready", is_ready);
            let passes = is_ready && rng.u16(..3000) > 0;
            if passes { end.beat() } else { [0; 3] }
        });
        (0..2).for_each(|side| ends[1 - side].receive(beats[side], "stream_clk"));
    }
    assert!(ends.iter().all(|end| end.received > 15_000));
}
