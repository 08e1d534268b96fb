//! Storage in block RAM: four banks, interleaved by word.
//!
//! One port of every bank belongs to the fetch. The other serves whichever of the three remaining
//! clients addresses that bank; no two may do so at once. Reads take one cycle.
//!
//! Reset blocks their writes, so that the state in which flip-flops power up cannot damage the
//! program. Only a loader writes then.

use super::bank::Bank;
use super::storage_port::StorageServer;
use super::{BANKS, LoadIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Banks {
    pub(super) clock: Signal<In, Domain>,
    pub(super) port: StorageServer,
    /// One or none.
    pub(super) load: Vec<LoadIn>,

    banks: Vec<Bank>,
    numbers: Vec<Constant<Bits<2>>>,
    /// The bank that holds each client's answer.
    fetched_from: Reg<Bits<2>>,
    loaded_from: Reg<Bits<2>>,
    read_from: Reg<Bits<2>>,
    data_bank: Signal<Local, Bits<2>>,
    read_bank: Signal<Local, Bits<2>>,
    write_bank: Signal<Local, Bits<2>>,
    /// The DMA's write, or the loader's.
    write_address: Signal<Local, Bits<30>>,
    write_data: Signal<Local, Bits<32>>,
    write_strobe: Signal<Local, Bits<4>>,
    writing: Signal<Local, Bit>,
}

impl Banks {
    pub(super) fn new(bytes: usize, image: &str, loadable: bool) -> Self {
        Self {
            load: Vec::from_iter(loadable.then(LoadIn::default)),
            banks: (0..BANKS)
                .map(|k| Bank::new(k, bytes / 4 / BANKS, image))
                .collect(),
            numbers: (0..BANKS).map(|k| Constant::new(k.to_bits())).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Banks {
    verilog_module!("banks", "Four banks of block RAM, interleaved by word.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, fetched_from, loaded_from, read_from);
        self.writing.next = self.port.write_enable.val() && !self.clock.val().rst;
        self.write_address.next = self.port.write_address.val();
        self.write_data.next = self.port.write_data.val();
        self.write_strobe.next = self.port.write_strobe.val();
        for k in 0..self.load.len() {
            if self.load[k].write.val() {
                self.writing.next = true;
                self.write_address.next = self.load[k].address.val();
                self.write_data.next = self.load[k].data.val();
                self.write_strobe.next = 15.into();
            }
        }

        self.data_bank.next = self.port.data_address.val().get_bits::<2>(0);
        self.read_bank.next = self.port.read_address.val().get_bits::<2>(0);
        self.write_bank.next = self.write_address.val().get_bits::<2>(0);
        if self.port.fetch_enable.val() {
            self.fetched_from.d.next = self.port.fetch_address.val().get_bits::<2>(0);
        }
        if self.port.data_enable.val() {
            self.loaded_from.d.next = self.data_bank.val();
        }
        if self.port.read_enable.val() {
            self.read_from.d.next = self.read_bank.val();
        }

        self.port.fetch_data.next = self.banks[0].fetch_data.val();
        self.port.load_data.next = self.banks[0].read_data.val();
        self.port.read_data.next = self.banks[0].read_data.val();
        for k in 1..self.banks.len() {
            if self.fetched_from.q.val() == self.numbers[k].val() {
                self.port.fetch_data.next = self.banks[k].fetch_data.val();
            }
            if self.loaded_from.q.val() == self.numbers[k].val() {
                self.port.load_data.next = self.banks[k].read_data.val();
            }
            if self.read_from.q.val() == self.numbers[k].val() {
                self.port.read_data.next = self.banks[k].read_data.val();
            }
        }

        for k in 0..self.banks.len() {
            self.banks[k].clock.next = self.clock.val();
            // Every bank fetches, as the address comes too late to choose one.
            self.banks[k].fetch_enable.next = self.port.fetch_enable.val();
            self.banks[k].fetch_row.next = self.port.fetch_address.val().get_bits::<28>(2);

            self.banks[k].read_enable.next =
                self.port.data_enable.val() || self.port.read_enable.val();
            self.banks[k].row.next = self.port.data_address.val().get_bits::<28>(2);
            self.banks[k].write_data.next = self.port.store_data.val();
            self.banks[k].strobe.next = 0.into();
            if self.writing.val() && self.write_bank.val() == self.numbers[k].val() {
                self.banks[k].row.next = self.write_address.val().get_bits::<28>(2);
                self.banks[k].write_data.next = self.write_data.val();
                self.banks[k].strobe.next = self.write_strobe.val();
            } else if self.port.read_enable.val() && self.read_bank.val() == self.numbers[k].val() {
                self.banks[k].row.next = self.port.read_address.val().get_bits::<28>(2);
            } else if self.port.data_enable.val()
                && !self.clock.val().rst
                && self.data_bank.val() == self.numbers[k].val()
            {
                self.banks[k].strobe.next = self.port.store_strobe.val();
            }
        }
    }
}
