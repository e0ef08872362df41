//! Our side with what watches it in production: `observed <metrics|tracing|admin> <measure> <size> [kind]`.

mod admin;
#[path = "../ours/measures/mod.rs"]
mod measures;

use metrics_exporter_prometheus::PrometheusBuilder;
use scheduling_benches::{Request, process};

fn main() -> Result<(), scheduling::BoxError> {
    let mut arguments = std::env::args().skip(1);
    let watcher = arguments.next().unwrap_or_default();
    let request = Request::parse(arguments);
    match &*watcher {
        "admin" => admin::get(&request)?,
        "metrics" => {
            let recorder = PrometheusBuilder::new().install_recorder()?;
            measures::take(&request)?;
            assert!(!recorder.render().is_empty(), "metrics are recorded");
        }
        "tracing" => {
            // At its default level, which has a span for each run and task.
            tracing_subscriber::fmt().with_writer(std::io::sink).init();
            measures::take(&request)?;
        }
        _ => return Err("the first argument is metrics, tracing or admin".into()),
    }
    process::exit()
}
