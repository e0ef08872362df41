//! Our side, as shipped: `ours <measure> <size> [kind]`.

mod measures;

use scheduling_benches::{Request, process};

fn main() -> Result<(), scheduling::BoxError> {
    measures::take(&Request::parse(std::env::args().skip(1)))?;
    process::exit()
}
