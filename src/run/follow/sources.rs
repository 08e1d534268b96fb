//! Each program's symbols, which are read when they are first needed.

use std::collections::HashMap;

use rankwire_protocol::Rank;

use crate::firmware::{Program, Symbols};
use crate::run::System;

pub(super) struct Sources<'a> {
    system: &'a System,
    read: HashMap<*const Program, Symbols<'a>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(system: &'a System) -> Self {
        let read = HashMap::new();
        Self { system, read }
    }

    /// Panics if `rank` is no processor.
    pub(super) fn of(&mut self, rank: Rank) -> &mut Symbols<'a> {
        let program = self.system.program(rank).expect("it is a processor");
        (self.read.entry(program)).or_insert_with(|| program.symbols())
    }
}
