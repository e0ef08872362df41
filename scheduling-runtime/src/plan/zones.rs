//! The zone of the cron triggers that state none.

use scheduling_time::{Zone, ZoneRules};

use super::reader::Reader;
use super::{Inputs, values};
use crate::config::Section;

pub(super) struct Zones {
    pub(super) default: Zone,
    pub(super) origin: ZoneOrigin,
    /// The rules that every zone follows.
    pub(super) rules: ZoneRules,
}

#[derive(PartialEq, Eq)]
pub(super) enum ZoneOrigin {
    Stated,
    Host,
    /// With the cause. UTC stands in, and no job may rely on it.
    UnreadableHost(String),
}

impl Zones {
    pub(super) fn read(inputs: &Inputs, top: &Section, reader: &mut Reader<'_>) -> Self {
        let stated_rules = reader.one(top, "zone_rules", values::zone_rules);
        let rules = stated_rules.unwrap_or_default();
        let (default, origin) = match &inputs.zone {
            _ if top.contains_key("zone") => (
                reader.one(top, "zone", |name| values::zone(name, rules)),
                ZoneOrigin::Stated,
            ),
            Some(zone) if stated_rules.is_some() => {
                let reloaded = values::zone(&zone.to_string(), rules);
                let reloaded = reloaded.map_err(|cause| reader.refuse("builder.zone", cause));
                (reloaded.ok(), ZoneOrigin::Stated)
            }
            Some(zone) => (Some(zone.clone()), ZoneOrigin::Stated),
            None if !inputs.reads_outside => (None, ZoneOrigin::Host),
            None => match Zone::host(rules) {
                Ok(zone) => (Some(zone), ZoneOrigin::Host),
                Err(cause) => (None, ZoneOrigin::UnreadableHost(cause.to_string())),
            },
        };
        Self {
            default: default.unwrap_or_else(Zone::utc),
            origin,
            rules,
        }
    }
}
