//! The compile errors of the attributes: one mistake gives one message, on the right token.
//!
//! They are here, not in the face crate, so that its features and dev-dependencies are not built again.
//! After a deliberate change, run this test with `TRYBUILD=overwrite` to rewrite the expected text.

#[test]
fn each_mistake_gives_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
