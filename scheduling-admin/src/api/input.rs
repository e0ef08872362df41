//! What a request asks for.

use std::collections::HashMap;

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use scheduling_runtime::{JobHandle, JobStatus, Runtime};

use crate::refusal::Refusal;

const DEFAULT_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1000;

/// The query. Handlers take the keys that they know, and [`finish`](Self::finish) refuses the rest:
/// to ignore `?wiat` would pass a run off as a success before it has ended.
pub(super) struct Options {
    given: Vec<(String, String)>,
    known: Vec<&'static str>,
}

impl<S: Sync> FromRequestParts<S> for Options {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let Query(given) = Query::try_from_uri(&request.uri)
            .map_err(|rejection| Refusal::bad_request(rejection.body_text()))?;
        Ok(Self {
            given,
            known: Vec::new(),
        })
    }
}

impl Options {
    fn take(&mut self, key: &'static str) -> Option<String> {
        self.known.push(key);
        let index = self.given.iter().position(|(given, _)| given == key)?;
        Some(self.given.remove(index).1)
    }

    /// An empty value, as a form sends it, is no value.
    pub(super) fn text(&mut self, key: &'static str) -> Option<String> {
        self.take(key).filter(|value| !value.is_empty())
    }

    /// The value of `key` as `parse` reads it. `expected` tells the caller what else to write.
    pub(super) fn parsed<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Refusal> {
        let parse = |value: String| parse(&value).ok_or_else(|| bad_value(key, expected, &value));
        self.text(key).map(parse).transpose()
    }

    pub(super) fn flag(&mut self, key: &'static str) -> Result<bool, Refusal> {
        match self
            .take(key)
            .map(|value| value.to_ascii_lowercase())
            .as_deref()
        {
            Some("" | "true" | "1") => Ok(true),
            None | Some("false" | "0") => Ok(false),
            Some(other) => Err(bad_value(key, "`true` or `false`", other)),
        }
    }

    pub(super) fn page(&mut self) -> Result<Page, Refusal> {
        let offset = self.parsed("offset", "a whole number", |text| text.parse().ok())?;
        let limit = self.parsed(
            "limit",
            &format!("a number from 0 to {MAX_LIMIT}"),
            |text| text.parse().ok().filter(|&limit| limit <= MAX_LIMIT),
        )?;
        Ok(Page {
            offset: offset.unwrap_or(0),
            limit: limit.unwrap_or(DEFAULT_LIMIT),
        })
    }

    pub(super) fn finish(self) -> Result<(), Refusal> {
        let Some((key, _)) = self.given.first() else {
            return Ok(());
        };
        Err(Refusal::bad_request(match &self.known[..] {
            known if known.contains(&key.as_str()) => format!("`{key}` is given twice"),
            [] => format!("unknown key `{key}`; this path takes none"),
            known => format!(
                "unknown key `{key}`; this path takes `{}`",
                known.join("`, `")
            ),
        }))
    }
}

fn bad_value(key: &str, expected: &str, found: &str) -> Refusal {
    Refusal::bad_request(format!("`{key}` must be {expected}, not `{found}`"))
}

#[derive(Clone, Copy)]
pub(super) struct Page {
    pub(super) offset: usize,
    pub(super) limit: usize,
}

impl Page {
    pub(super) fn of<T>(self, all: &[T]) -> impl Iterator<Item = &T> {
        all.iter().skip(self.offset).take(self.limit)
    }
}

/// The job that the path or `?name=` names, and the rest of the query.
pub(super) struct JobRequest(pub(super) JobHandle, pub(super) Options);

impl FromRequestParts<Runtime> for JobRequest {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, app: &Runtime) -> Result<Self, Refusal> {
        let mut options = Options::from_request_parts(request, app).await?;
        // By key, since the application's prefix may have parameters of its own.
        let Path(mut path) = Path::<HashMap<String, String>>::from_request_parts(request, app)
            .await
            .map_err(|rejection| Refusal::bad_request(rejection.body_text()))?;
        let name = path.remove("job_name").or_else(|| options.text("name"));
        let name = name.ok_or_else(|| Refusal::bad_request("name the job, with `?name=`"))?;
        let handle = app.job(&name).ok_or_else(|| no_job(&name))?;
        Ok(Self(handle, options))
    }
}

pub(super) fn status_of(job: &JobHandle) -> Result<JobStatus, Refusal> {
    job.status().ok_or_else(|| no_job(job.name()))
}

fn no_job(name: &str) -> Refusal {
    Refusal::not_found(format!("no job is named `{name}`"))
}
