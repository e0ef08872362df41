//! Config as it was written: keys in their own spelling, values as text, and where each stands.

use std::fmt;

use serde_core::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::de::{DeTable, DeValue};

use super::mistakes::quoted;
use crate::error::{Error, ErrorKind};
use crate::sorted::sort_by;

/// The most bytes of TOML.
pub(super) const MAX_CONFIG_BYTES: usize = 1 << 20;
/// What a web page or a word processor puts in place of a space or a quote.
const PASTED: [char; 6] = ['\u{a0}', '\u{202f}', '“', '”', '‘', '’'];

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) key: String,
    pub(super) value: Value,
    pub(super) place: String,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    /// JSON's and YAML's `null`, which sets nothing.
    Null,
    /// Numbers and booleans too, so that `16` and `"16"` are the same.
    Text(String),
    List(Vec<Value>),
    Table(Vec<Entry>),
}

/// Parses TOML. `source` names it in messages.
pub(super) fn from_toml(bytes: &[u8], source: &str) -> Result<Vec<Entry>, Error> {
    let invalid = |message| Error::new(ErrorKind::Invalid, message);
    if bytes.len() > MAX_CONFIG_BYTES {
        return Err(invalid(format!(
            "{source}: config is larger than the limit of 1 MiB"
        )));
    }
    let ends = bytes.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
    let lines = Lines {
        source,
        ends: ends.map(|(offset, _)| offset).collect(),
    };
    let text = str::from_utf8(bytes).map_err(|error| {
        let place = lines.place(error.valid_up_to());
        invalid(format!(
            "{place}: this is not UTF-8, as TOML must be; save the file as UTF-8"
        ))
    })?;
    match DeTable::parse(text) {
        Ok(table) => Ok(lines.entries(table.into_inner())),
        Err(error) => {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text
                .split('\n')
                .nth(lines.index(offset))
                .unwrap_or_default();
            let mut cause = error.message().to_owned();
            if line.contains(PASTED) {
                cause += "; retype the line's no-break space or curly quote as a plain one";
            }
            let place = lines.place(offset);
            Err(invalid(format!(
                "{place}: bad TOML in {}: {cause}",
                quoted(line.trim())
            )))
        }
    }
}

/// Tells the line of an offset in a TOML text.
struct Lines<'a> {
    source: &'a str,
    ends: Vec<usize>,
}

impl Lines<'_> {
    fn index(&self, offset: usize) -> usize {
        self.ends.partition_point(|&end| end < offset)
    }

    fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.source, self.index(offset) + 1)
    }

    fn entries(&self, table: DeTable<'_>) -> Vec<Entry> {
        let pairs = sort_by(table.into_iter().collect(), |(a, _), (b, _)| {
            a.span().start.cmp(&b.span().start)
        });
        let entries = pairs.into_iter().map(|(key, value)| Entry {
            place: self.place(key.span().start),
            key: key.into_inner().into_owned(),
            value: self.value(value.into_inner()),
        });
        entries.collect()
    }

    fn value(&self, value: DeValue<'_>) -> Value {
        match value {
            DeValue::String(text) => Value::Text(text.into_owned()),
            DeValue::Integer(written) => {
                let number = i128::from_str_radix(written.as_str(), written.radix());
                Value::Text(number.map_or_else(|_| written.to_string(), |n| n.to_string()))
            }
            DeValue::Float(number) => Value::Text(number.to_string()),
            DeValue::Boolean(switch) => Value::Text(switch.to_string()),
            DeValue::Datetime(time) => Value::Text(time.to_string()),
            DeValue::Array(items) => Value::List(
                items
                    .into_iter()
                    .map(|item| self.value(item.into_inner()))
                    .collect(),
            ),
            DeValue::Table(table) => Value::Table(self.entries(table)),
        }
    }
}

pub(super) fn from_serde<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Entry>, D::Error> {
    match Value::deserialize(from)? {
        Value::Table(entries) => Ok(entries),
        Value::Null => Ok(Vec::new()),
        _ => Err(de::Error::custom("expected a table of scheduling's config")),
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! visit_as_text {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(Value::Text(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a number, a boolean, a list or a table")
    }

    visit_as_text!(visit_str: &str, visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        Value::deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = table.next_entry()? {
            entries.push(Entry {
                key,
                value,
                place: "config".to_owned(),
            });
        }
        Ok(Value::Table(entries))
    }
}
