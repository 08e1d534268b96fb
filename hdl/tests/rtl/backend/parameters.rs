//! How the back end hands a RAM's image down through the modules above it.

use rankwire_hdl::memory::{Storage, TileMemory};
use rankwire_hdl::prelude::*;

use crate::support::{assert_clean, design};

#[derive(LogicBlock, Default)]
struct Preloaded {
    first: Signal<Out, Bits<8>>,
    _default: u8,
}

impl Logic for Preloaded {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        let default = self._default;
        Verilog::Custom(format!(
            "parameter FIRST = 8'd{default};\nassign first = FIRST;"
        ))
    }
}

#[derive(LogicBlock, Default)]
struct Pair {
    sum: Signal<Out, Bits<8>>,
    halves: [Preloaded; 2],
}

impl Logic for Pair {
    #[hdl_gen]
    fn update(&mut self) {
        self.sum.next = self.halves[0].first.val() + self.halves[1].first.val();
    }
}

#[test]
fn a_parameter_rises_only_while_its_defaults_agree() {
    let text = |defaults: [u8; 2]| {
        let mut pair = Pair::default();
        [pair.halves[0]._default, pair.halves[1]._default] = defaults;
        design(pair).top().text().to_owned()
    };
    assert!(text([7, 7]).contains("parameter FIRST = 8'd7\n"));
    assert_eq!(text([7, 7]).matches("#(.FIRST(FIRST))").count(), 2);
    assert!(!text([7, 8]).contains("FIRST"));
}

#[test]
fn a_tiles_memory_takes_its_image_as_a_parameter() {
    let image = String::new();
    let storage = Storage::Block {
        bytes: 1024,
        image,
        loadable: false,
    };
    let design = design(TileMemory::new(&storage));
    assert!(design.top().text().contains("parameter IMAGE = \"\""));
    assert_clean(TileMemory::new(&storage));
}
