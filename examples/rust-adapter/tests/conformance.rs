//! The same suite as `terret harness check`.

use terret_core::conformance::{Outcome, Suite};

#[test]
fn it_conforms() {
    let report = Suite::default().check(&terret_quill::Quill);
    assert!(report.cases.iter().all(|case| case.outcome == Outcome::Passed), "{report}");
}
