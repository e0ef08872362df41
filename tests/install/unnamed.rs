//! A binary that depends on the library of jobs, and never names it.

fn main() -> Result<(), scheduling::Error> {
    let app = scheduling::runtime::start()?;
    if app.job("purge").is_some() {
        println!("the job was kept");
    }
    Ok(())
}
