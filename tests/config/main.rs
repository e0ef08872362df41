//! Config and the checks at start, through the public API.

mod cluster;
mod jobs;
mod limits;
mod mistakes;
mod outside;
mod pools;
mod profiles;
mod reload;
mod spelling;
mod support;
mod triggers;
