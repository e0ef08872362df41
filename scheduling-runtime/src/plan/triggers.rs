//! A job's triggers: those of its attributes, as config replaces or adjusts them.

use super::reader::{Reader, attribute};
use super::values::{self, or_off};
use super::zones::Zones;
use crate::config::{Section, Setting};
use crate::registry::DeclaredJob;
use crate::trigger::{Cadence, Trigger};

const CADENCES: [&str; 3] = ["cron", "fixed_rate", "fixed_delay"];
const ADJUSTMENTS: [&str; 2] = ["zone", "initial_delay"];

pub(super) struct Schedule {
    pub(super) triggers: Vec<Trigger>,
    /// Whether any of them is a cron trigger that states no zone.
    pub(super) uses_default_zone: bool,
}

/// `overrides` are the job's sections in config and then in the environment.
pub(super) fn plan(
    job: &DeclaredJob,
    overrides: &[&Section],
    zones: &Zones,
    reader: &mut Reader<'_>,
) -> Schedule {
    let mut sections: Vec<_> = job
        .triggers
        .iter()
        .map(|keys| attribute(keys, job.source))
        .collect();
    check_zone_has_a_use(&sections, overrides, reader);
    let mut zone_is_unclear = false;
    for &layer in overrides {
        if has_cadence(layer) {
            let zone = shared(&sections, "zone", |old| old.contains_key("cron"));
            zone_is_unclear |= zone.is_err();
            let delay = shared(&sections, "initial_delay", has_cadence);
            let kept = [("zone", zone), ("initial_delay", delay)];
            let kept = kept
                .into_iter()
                .filter_map(|(key, setting)| Some((key, setting.ok()??)));
            sections = vec![kept.chain(pick(layer, &CADENCES)).collect()];
        } else if sections.is_empty() {
            sections.push(Section::new());
        }
        for section in &mut sections {
            section.extend(pick(layer, &ADJUSTMENTS));
        }
    }

    let mut schedule = Schedule {
        triggers: Vec::new(),
        uses_default_zone: false,
    };
    for section in &sections {
        for trigger in triggers_of(section, zones, reader) {
            if trigger.zone().is_some() && !section.contains_key("zone") {
                schedule.uses_default_zone = true;
                if zone_is_unclear {
                    let cause =
                        "this `cron` replaces triggers in several zones; set `zone` beside it";
                    reader.refuse(&section["cron"].place, cause);
                }
            }
            // The same trigger twice would double each run.
            if !schedule.triggers.contains(&trigger) {
                schedule.triggers.push(trigger);
            }
        }
    }
    schedule
}

/// A `zone` that was meant for all jobs, but written below a job's table, would go unnoticed.
fn check_zone_has_a_use(attributes: &[Section], overrides: &[&Section], reader: &mut Reader<'_>) {
    let mut all = attributes.iter().chain(overrides.iter().copied());
    if let Some(zone) = overrides.iter().find_map(|layer| layer.get("zone"))
        && !all.any(|section| section.contains_key("cron"))
    {
        let cause = "`zone` has no effect without `cron`; the zone for all jobs belongs at the top \
                     of config, above the first table";
        reader.refuse(&zone.place, cause);
    }
}

fn has_cadence(section: &Section) -> bool {
    CADENCES.iter().any(|key| section.contains_key(key))
}

fn pick(layer: &Section, keys: &[&'static str]) -> impl Iterator<Item = (&'static str, Setting)> {
    keys.iter()
        .filter_map(|&key| Some((key, layer.get(key)?.clone())))
}

struct Disagree;

/// What the triggers that are being replaced all say for `key`, which then carries over.
fn shared(
    sections: &[Section],
    key: &str,
    could_say: impl Fn(&Section) -> bool,
) -> Result<Option<Setting>, Disagree> {
    let mut settings = sections
        .iter()
        .filter(|old| old.contains_key(key) || could_say(old))
        .map(|old| old.get(key));
    let first = settings.next().flatten();
    let agree = settings.all(|other| other.map(|s| &s.texts) == first.map(|s| &s.texts));
    if agree {
        Ok(first.cloned())
    } else {
        Err(Disagree)
    }
}

fn triggers_of(section: &Section, zones: &Zones, reader: &mut Reader<'_>) -> Vec<Trigger> {
    let zone = reader.one(section, "zone", |text| values::zone(text, zones.rules));
    let zone = zone.as_ref().unwrap_or(&zones.default);
    let crons = reader
        .each(section, "cron", or_off(values::cron))
        .unwrap_or_default();
    let mut period = |key| {
        reader
            .one(section, key, or_off(values::positive_duration))
            .flatten()
    };
    let cadences: [Vec<_>; 3] = [
        crons
            .into_iter()
            .flatten()
            .map(|cron| Cadence::Cron(cron, zone.clone()))
            .collect(),
        period("fixed_rate")
            .map(Cadence::FixedRate)
            .into_iter()
            .collect(),
        period("fixed_delay")
            .map(Cadence::FixedDelay)
            .into_iter()
            .collect(),
    ];
    let mut in_use = CADENCES
        .iter()
        .zip(&cadences)
        .filter(|(_, found)| !found.is_empty());
    if let (Some((first, _)), Some((second, _))) = (in_use.next(), in_use.next()) {
        let cause = format!("`{first}` and `{second}` can't be set together; keep one");
        reader.refuse(&section[second].place, cause);
    }

    let delay = reader
        .one(section, "initial_delay", or_off(values::duration))
        .flatten();
    let once = (delay.is_some() && !has_cadence(section)).then_some(Cadence::Once);
    let initial_delay = delay.unwrap_or_default();
    cadences
        .into_iter()
        .flatten()
        .chain(once)
        .map(|cadence| Trigger {
            cadence,
            initial_delay,
        })
        .collect()
}
