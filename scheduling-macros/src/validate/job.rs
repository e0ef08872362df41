//! Merges all the attributes of one function into one job, and checks the keys against each other.

use proc_macro2::Span;
use syn::{Ident, Lit, LitStr};

use super::settings::{Setting, Settings};
use crate::marks::Mark;
use crate::mistakes::Mistakes;

/// The keys that say when a job repeats. An attribute holds at most one.
const REPEATS: [&str; 3] = ["cron", "fixed_rate", "fixed_delay"];

pub(crate) struct Job {
    /// The first `#[scheduled]`.
    pub(crate) span: Span,
    pub(crate) triggers: Vec<Settings>,
    pub(crate) keys: Settings,
}

impl Job {
    /// `None` if the function has no `#[scheduled]`.
    pub(crate) fn read(
        marks: &[&Mark],
        task: Option<&Settings>,
        mistakes: &mut Mistakes,
    ) -> Option<Self> {
        let span = marks.first()?.attribute.span();
        let mut job = Self {
            span,
            triggers: Vec::new(),
            keys: task.cloned().unwrap_or_default(),
        };
        let before = mistakes.count();
        for mark in marks {
            let (trigger, others): (Vec<_>, _) = Settings::read(mark, mistakes)
                .0
                .into_iter()
                .partition(is_of_trigger);
            if !trigger.is_empty() {
                job.triggers.push(Settings(trigger));
            }
            others
                .into_iter()
                .for_each(|setting| job.merge(setting, mistakes));
        }
        if task.is_some() && job.keys.get("pool").is_none() {
            job.keys.0.push(default_task_pool());
        }
        // A key that was left out as wrong would be missed here, and reported twice.
        if mistakes.count() == before {
            job.check_triggers(mistakes);
            job.check_scope(mistakes);
        }
        Some(job)
    }

    fn merge(&mut self, setting: Setting, mistakes: &mut Mistakes) {
        match self.keys.get(&setting.key.to_string()) {
            None => self.keys.0.push(setting),
            Some(other) if other.written == setting.written => {}
            Some(Setting { key, written, .. }) => mistakes.at(
                setting.tokens(),
                format!("another attribute says `{key} = {written:?}`, and a job has one `{key}`; remove one"),
            ),
        }
    }

    fn check_triggers(&self, mistakes: &mut Mistakes) {
        for (index, trigger) in self.triggers.iter().enumerate() {
            let mut repeats = trigger
                .0
                .iter()
                .filter(|setting| REPEATS.iter().any(|key| setting.key == key));
            // Alone on a job, a zone waits for a `cron` from config.
            let is_alone = self.triggers.len() == 1 && trigger.0.len() == 1;
            if let (Some(Setting { key: first, .. }), Some(Setting { key: second, .. })) =
                (repeats.next(), repeats.next())
            {
                let message = format!(
                    "`{first}` and `{second}` are two triggers; give each its own #[scheduled]"
                );
                mistakes.at(second, message);
            } else if let (Some(zone), None, false) =
                (trigger.get("zone"), trigger.get("cron"), is_alone)
            {
                let message = "`zone` applies only to a `cron` in the same attribute; move it there, or remove it";
                mistakes.at(&zone.key, message);
            } else if self.triggers[..index]
                .iter()
                .any(|earlier| is_same(earlier, trigger))
            {
                mistakes.at(
                    trigger.0[0].tokens(),
                    "the job already has this trigger; remove one",
                );
            }
        }
    }

    fn check_scope(&self, mistakes: &mut Mistakes) {
        let Some(scope) = self.keys.get("scope").filter(|scope| scope.is("cluster")) else {
            return;
        };
        if self.keys.get("name").is_none() {
            let message = "a cluster job must state its name, or renaming the function would run it twice \
                           during a deploy; add `name = \"…\"`";
            mistakes.at(scope.tokens(), message);
        }
        if let Some(overlap) = self
            .keys
            .get("overlap")
            .filter(|overlap| overlap.is("allow"))
        {
            let message = "a cluster job can't overlap itself; use \"skip\" or \"wait\", or `scope = \"node\"`";
            mistakes.at(&overlap.literal, message);
        }
    }
}

fn is_of_trigger(setting: &Setting) -> bool {
    REPEATS
        .iter()
        .chain(&["zone", "initial_delay"])
        .any(|key| setting.key == key)
}

fn is_same(one: &Settings, other: &Settings) -> bool {
    let is_in_other = |setting: &Setting| {
        other
            .get(&setting.key.to_string())
            .is_some_and(|twin| twin.written == setting.written && !twin.is_off())
    };
    one.0.len() == other.0.len() && one.0.iter().all(is_in_other)
}

fn default_task_pool() -> Setting {
    let (span, pool) = (Span::call_site(), "default");
    Setting {
        key: Ident::new("pool", span),
        literal: Lit::Str(LitStr::new(pool, span)),
        written: pool.to_owned(),
        default: Some(pool.to_owned()),
    }
}
