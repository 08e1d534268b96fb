//! Typed values out of a TOML table, each error blaming the text that caused it.
//!
//! serde would stop at "unknown field". Advice needs to know the key's neighbours and its place.

use std::ops::{Range, RangeInclusive};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Error, Fault, limits};
use crate::prose::{quoted, suggestion};
use crate::{Size, SizeError};

/// A table. In its methods, `owner` is what messages call it.
#[derive(Clone)]
pub(crate) struct Table<'a> {
    entries: &'a DeTable<'a>,
    span: Range<usize>,
}

impl<'a> Table<'a> {
    pub(super) fn new(entries: &'a DeTable<'a>, span: Range<usize>) -> Self {
        Self { entries, span }
    }

    /// Refuses the first key that is not `known`. `home` says where else a key belongs, if it does.
    pub(crate) fn allow(
        &self,
        owner: &str,
        known: &[&str],
        home: impl Fn(&str) -> Option<String>,
    ) -> Result<(), Error> {
        let strangers = self.entries.keys();
        let strangers = strangers.filter(|key| !known.contains(&key.get_ref().as_ref()));
        let Some(key) = strangers.min_by_key(|key| key.span().start) else {
            return Ok(());
        };
        let (span, key) = (key.span(), key.get_ref());
        let error = match home(key) {
            Some(advice) => Fault::UnknownKey.error(format!("{owner} has no `{key}`"), advice),
            None => Fault::UnknownKey.error(
                format!("unknown key {} in {owner}", quoted(key)),
                suggestion(key, known),
            ),
        };
        Err(error.at(span))
    }

    pub(crate) fn get(&self, key: &'static str) -> Option<Value<'a>> {
        let value = self.entries.get(key)?;
        Some(Value { key, value })
    }

    /// `example` is a line that would supply the key.
    pub(super) fn require(
        &self,
        owner: &str,
        key: &'static str,
        example: &str,
    ) -> Result<Value<'a>, Error> {
        self.get(key).ok_or_else(|| {
            let advice = format!("add a line such as: {example}");
            self.blame(Fault::MissingKey.error(format!("{owner} needs `{key}`"), advice))
        })
    }

    pub(crate) fn number_or(
        &self,
        key: &'static str,
        range: RangeInclusive<usize>,
        default: usize,
    ) -> Result<usize, Error> {
        let value = self.get(key);
        value.map_or(Ok(default), |value| value.number(range))
    }

    /// Every key, which the user chooses, with its value. Messages call them all `key`.
    pub(super) fn entries(&self, key: &'static str) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let entries = self.entries.iter();
        entries.map(move |(name, value)| (name.get_ref().as_ref(), Value { key, value }))
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        error.at(self.span.clone())
    }
}

/// A key's value, or one item of it.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    key: &'static str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub(super) fn blame(self, error: Error) -> Error {
        error.at(self.value.span())
    }

    pub(super) fn span(self) -> Range<usize> {
        self.value.span()
    }

    /// For a key that takes several types.
    pub(super) fn raw(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub(super) fn text(self) -> Result<&'a str, Error> {
        let text = self.value.get_ref().as_str();
        text.ok_or_else(|| self.wrong_type("text", "put it in double quotes"))
    }

    pub(super) fn boolean(self) -> Result<bool, Error> {
        let truth = self.value.get_ref().as_bool();
        truth.ok_or_else(|| self.wrong_type("true or false", "write either, without quotes"))
    }

    /// Numbers too long for any limit come out as the largest or the smallest.
    pub(super) fn integer(self) -> Result<i128, Error> {
        let advice = "write digits alone, without quotes, a point or brackets";
        let integer = self.value.get_ref().as_integer();
        let integer = integer.ok_or_else(|| self.wrong_type("a whole number", advice))?;
        let digits = integer.as_str();
        let beyond = if digits.starts_with('-') {
            i128::MIN
        } else {
            i128::MAX
        };
        Ok(i128::from_str_radix(digits, integer.radix()).unwrap_or(beyond))
    }

    pub(super) fn number(self, range: RangeInclusive<usize>) -> Result<usize, Error> {
        limits::number(self.key, self.integer()?, range).map_err(|error| self.blame(error))
    }

    /// A number, with or without a fraction.
    pub(super) fn real(self, range: RangeInclusive<f64>) -> Result<f64, Error> {
        let number = match self.raw() {
            DeValue::Integer(_) => self.integer()? as f64,
            DeValue::Float(number) => number.as_str().parse().unwrap_or(f64::NAN),
            _ => return Err(self.wrong_type("a number", "write it without quotes or a unit")),
        };
        if range.contains(&number) {
            return Ok(number);
        }
        let allowed = format!("a number from {} to {}", range.start(), range.end());
        Err(self.blame(limits::out_of_range(self.key, &number.to_string(), allowed)))
    }

    pub(super) fn size(self, limit: &limits::Sizes) -> Result<Size, Error> {
        let (text, size) = match self.value.get_ref() {
            DeValue::String(text) => (text.to_string(), text.parse()),
            DeValue::Integer(_) => {
                let bytes = self.integer()?;
                let size = u32::try_from(bytes).map(Size::new);
                (bytes.to_string(), size.or(Err(SizeError::TooLarge)))
            }
            _ => return Err(self.wrong_type("a size", &SizeError::Malformed.to_string())),
        };
        let checked = match size {
            Ok(size) => limit.check(self.key, size),
            Err(SizeError::TooLarge) => Err(limit.refuse(self.key, &quoted(&text))),
            Err(malformed) => Err(Fault::WrongType.error(
                format!("`{}` is {}, which is not a size", self.key, quoted(&text)),
                malformed.to_string(),
            )),
        };
        checked.map_err(|error| self.blame(error))
    }

    pub(super) fn choice<T: Copy>(
        self,
        choices: &[T],
        name: fn(T) -> &'static str,
    ) -> Result<T, Error> {
        choose(self.key, self.text()?, choices, name).map_err(|error| self.blame(error))
    }

    /// `advice` says how to write the list.
    pub(super) fn list(self, advice: &str) -> Result<Vec<Self>, Error> {
        let items = self.value.get_ref().as_array();
        let items = items.ok_or_else(|| self.wrong_type("a list", advice))?;
        Ok(items.iter().map(|value| Self { value, ..self }).collect())
    }

    /// `advice` says how to write the table.
    pub(super) fn table(self, advice: &str) -> Result<Table<'a>, Error> {
        let entries = self.value.get_ref().as_table();
        let entries = entries.ok_or_else(|| self.wrong_type("a table", advice))?;
        Ok(Table::new(entries, self.value.span()))
    }

    pub(super) fn wrong_type(self, wanted: &str, advice: &str) -> Error {
        let found = match self.value.get_ref() {
            DeValue::String(_) => "text",
            DeValue::Integer(_) => "a number",
            DeValue::Float(_) => "a number with a fraction",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        let cause = format!("`{}` takes {wanted}, not {found}", self.key);
        self.blame(Fault::WrongType.error(cause, advice))
    }
}

/// The one of `choices` that `text` names, in any letter case and with `-`, `_` or a space between
/// its words.
pub(crate) fn choose<T: Copy>(
    what: &str,
    text: &str,
    choices: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, Error> {
    let plain = |text: &str| text.trim().to_lowercase().replace(['_', ' '], "-");
    let names: Vec<_> = choices.iter().copied().map(name).collect();
    match names.iter().position(|name| plain(name) == plain(text)) {
        Some(index) => Ok(choices[index]),
        None => Err(Fault::UnknownValue.error(
            format!("unknown {what} {}", quoted(text)),
            suggestion(text, &names),
        )),
    }
}
