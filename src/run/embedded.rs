//! Systems that are part of a program, and so need no files beside it.

use super::{Cache, Error};
use crate::{Plan, firmware};

/// A description, and the files that it names.
#[derive(Clone, Copy, Debug)]
pub struct Embedded<'a> {
    /// The text of a `system.toml`.
    pub description: &'a str,
    /// Each one's path from the description's folder, and its text.
    pub files: &'a [(&'a str, &'a str)],
}

impl Embedded<'_> {
    /// Checks it. Its files are put in the cache.
    pub fn plan(&self, cache: &Cache) -> Result<Plan, Error> {
        let folder = firmware::unpack(cache, self.files)?;
        Ok(Plan::parse(self.description, folder.join("system.toml"))?)
    }
}

/// The vector-add example: three processors and an adder.
pub(crate) fn demo(cache: &Cache) -> Result<Plan, Error> {
    let example = Embedded {
        description: include_str!("../../examples/vector-add/system.toml"),
        files: &[("main.rs", include_str!("../../examples/vector-add/main.rs"))],
    };
    example.plan(cache)
}
