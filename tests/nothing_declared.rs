//! A binary with no job and no task, which is what the linker leaves of an unnamed library crate.

use std::process::Command;

use scheduling::runtime;

const CHILD: &str = "NOTHING_DECLARED_CHILD";

#[test]
fn start_warns_unless_no_job_is_expected() {
    if let Ok(expected) = std::env::var(CHILD) {
        let builder = runtime::builder();
        let builder = if expected == "none" {
            builder.only([])
        } else {
            builder
        };
        builder.start().unwrap();
        return;
    }
    for (expected, warns) in [("some", true), ("none", false)] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child
            .arg("--nocapture")
            .env(CHILD, expected)
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{stderr}");
        assert_eq!(stderr.contains("`use my_jobs as _;`"), warns, "{stderr}");
    }
}
