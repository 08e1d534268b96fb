//! From a block's name and `KEY=VALUE` settings to a checked [`BlockPlan`].

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::limits::Sizes;
use super::table::{Table, choose};
use super::{Error, Fault, names};
use crate::plan::{Block, BlockPlan};
use crate::prose::quoted;

impl BlockPlan {
    /// Checks a block. Of two `KEY=VALUE` settings with one key, the later counts.
    ///
    /// `prefix` replaces `rankwire_` before every module's name, and gets an `_` if it has none.
    pub fn new(
        name: &str,
        settings: &[impl AsRef<str>],
        prefix: Option<&str>,
    ) -> Result<Self, Error> {
        let mut block = choose("block", name, &Block::defaults(), Block::name)?;
        let owner = format!("the block {}", block.name());
        let entries = entries(settings)?;
        let table = Table::new(&entries, 0..0);
        let parameters = block.parameters();
        let keys: Vec<_> = parameters.iter().map(|parameter| parameter.key).collect();
        table.allow(&owner, &keys, |_| None)?;
        for parameter in parameters {
            *parameter.value = match table.get(parameter.key) {
                None => continue,
                Some(given) if parameter.is_size => {
                    given.size(&Sizes::any(parameter.range))?.bytes() as usize
                }
                Some(given) => given.number(parameter.range)?,
            };
        }
        let prefix = names::prefix(prefix)?;
        Ok(Self { block, prefix })
    }
}

/// The settings as a TOML table, in which text needs no quotes.
fn entries(settings: &[impl AsRef<str>]) -> Result<DeTable<'_>, Error> {
    let mut entries = DeTable::new();
    for setting in settings.iter().map(AsRef::as_ref) {
        let (key, value) = setting.split_once('=').ok_or_else(|| {
            let cause = format!("the setting {} has no value", quoted(setting));
            Fault::Syntax.error(cause, "write KEY=VALUE, such as lanes=2")
        })?;
        let (key, value) = (key.trim(), value.trim());
        let text = Spanned::new(0..0, DeValue::String(value.into()));
        let value = DeValue::parse(value).unwrap_or(text);
        entries.insert(Spanned::new(0..0, key.into()), value);
    }
    Ok(entries)
}
