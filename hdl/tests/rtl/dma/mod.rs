//! The DMA, and the processor tile around it.

use rankwire_hdl::dma::{Dma, DmaConfig};

use crate::support::assert_clean;

#[test]
fn the_dma_is_clean_at_every_extreme() {
    for (lanes, memory) in [(1, 1024), (8, 96 << 10)] {
        assert_clean(Dma::new(&DmaConfig { lanes, memory }));
    }
    assert_clean(Dma::new(&DmaConfig::default()));
}
