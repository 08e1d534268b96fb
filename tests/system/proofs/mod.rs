//! The proofs of `docs/proofs.md`. `make prove` runs those that are ignored too.

mod sby;

use rankwire_hdl::cells::{Arbiter, Fifo};
use rankwire_hdl::dma::{Dma, DmaConfig};
use rankwire_hdl::mpe::{Mpe, MpeConfig};
use rankwire_hdl::network::Router;

use sby::Proof;

/// Three tests of each proof. Its bug is a change to the emitted Verilog.
macro_rules! proofs {
    ($($(#[$when:meta])? $name:ident: $proof:expr, $right:literal => $wrong:literal;)*) => {$(
        mod $name {
            use super::*;

            fn proof() -> Proof {
                $proof
            }

            #[test]
            $(#[$when])?
            fn holds() {
                proof().assert_holds();
            }

            #[test]
            $(#[$when])?
            fn reaches_every_cover() {
                proof().assert_covered();
            }

            #[test]
            $(#[$when])?
            fn catches_a_seeded_bug() {
                proof().change($right, $wrong).assert_fails();
            }
        }
    )*};
}

const DMA: DmaConfig = DmaConfig {
    lanes: 2,
    memory: 1024,
};

const MPE: MpeConfig = MpeConfig {
    lanes: 2,
    envelopes: 2,
    buffers: 0,
    eager: 0,
};

fn router() -> Proof {
    let mut proof = Proof::of("router", &Router::new(3), None);
    let inputs = "room at_head newer_word newer_last older_word older_last newest_mark oldest_mark";
    for (channel, switch) in [("request", "requests"), ("reply", "replies")] {
        let places = (inputs.split(' ').map(|name| ("ingress_#_inst", name)))
            .chain(["previous", "allowed"].map(|name| ("egress_#_inst.arbiter_inst", name)));
        for (place, name) in places {
            let path = format!("{switch}_inst.{place}.{name}");
            proof = proof.peek_each(&format!("{channel}.dut_{name}"), &path, 3);
        }
    }
    proof
}

proofs! {
    arbiter: Proof::of("arbiter", &Arbiter::new(5), None).define("REQUESTERS", 5),
        "previous <= grant;" => "";

    #[ignore = "`make prove` runs it"]
    fifo: Proof::of("fifo", &Fifo::<8>::new(16), None)
            .define("DEPTH", 16)
            .peek("head tail")
            .peek_each("dut_rows", "words_inst.words[#]", 16),
        ".read_address(head)" => ".read_address(tail)";

    #[ignore = "`make prove` runs it"]
    open_fifo: Proof::of("open_fifo", &Dma::new(&DMA), Some("open_fifo_8_order"))
            .define("DEPTH", 8)
            .peek_each("dut_rows", "rows_inst.words[#]", 8),
        "grew <= push;" => "grew <= pop;";

    #[ignore = "`make prove` runs it"]
    crossing: Proof::of_template("crossing")
            .peek("tail tail_gray tail_caught tail_seen head head_gray head_caught head_seen")
            .peek_each("dut_rows", "words[#]", 16),
        "next_tail ^ (next_tail >> 1)" => "next_tail";

    #[ignore = "`make prove` runs it"]
    router: router(),
        "allowed <= grant;" => "";

    #[ignore = "`make prove` runs it"]
    dma_writer: Proof::of("dma_writer", &Dma::new(&DMA), Some("dma_writer"))
            .peek("opened begun lane is_open base limit more whole_words tail partial has_word")
            .peek("flushing split advanced last earlier_keep strobe write_lane ended")
            .peek_each("dut_rows", "counts_inst.words[#]", 2),
        "(keep & allowed & " => "(keep & ";

    #[ignore = "`make prove` runs it"]
    dma: Proof::of("dma", &Dma::new(&DMA), None).define("BITS", 4).bounded(14),
        "(keep & allowed & " => "(keep & ";

    #[ignore = "`make prove` runs it"]
    sender_credit: Proof::of("sender_credit", &Mpe::new(&MPE), Some("mpe_send_lane")),
        "streaming && (|credit) && " => "streaming && ";

    #[ignore = "`make prove` runs it"]
    receiver_credit: Proof::of("receiver_credit", &Mpe::new(&MPE), Some("mpe_receive_lane")),
        "streaming && owed_some;" => "streaming;";

    #[ignore = "`make prove` runs it"]
    matcher: Proof::of("matcher", &Mpe::new(&MPE), None)
            // Three ranks need few rows of the table of sources.
            .change("words [0:1023]", "words [0:3]")
            .bounded(27),
        "beaten = beaten | (LOWER_1 & ~elders_1);" => "beaten = among[0] ? 1 : 0;";
}
