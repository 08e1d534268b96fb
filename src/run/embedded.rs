//! Systems that are part of the library, and so need no checkout.

use super::{Cache, Error};
use crate::{Plan, firmware};

/// A description, and the program that it calls `main.rs`.
pub(crate) struct Embedded<'a> {
    pub(crate) description: &'a str,
    pub(crate) program: &'a str,
}

impl Embedded<'_> {
    /// Its files are put in the cache.
    pub(crate) fn plan(&self, cache: &Cache) -> Result<Plan, Error> {
        let folder = firmware::unpack(cache, &[("main.rs", self.program)])?;
        Ok(Plan::parse(self.description, folder.join("system.toml"))?)
    }
}

/// The vector-add example: three processors and an adder.
pub fn demo(cache: &Cache) -> Result<Plan, Error> {
    let example = Embedded {
        description: include_str!("../../examples/vector-add/system.toml"),
        program: include_str!("../../examples/vector-add/main.rs"),
    };
    example.plan(cache)
}
