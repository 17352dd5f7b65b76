//! What holds for every adapter, whatever it can do.

use super::scratch::{PLATFORMS, Scratch, Tree};
use super::{Verdict, fail};
use crate::{Harness, is_valid_id};

pub(super) fn check(harness: &dyn Harness) -> Verdict {
    if let Some(id) = [harness.id()].iter().chain(harness.aliases()).find(|id| !is_valid_id(id)) {
        return fail(format!("`{id}` is not up to 40 lower-case letters and digits, with `-` between words"));
    } else if harness.name().trim().is_empty() {
        return fail("the name is empty");
    }
    for platform in PLATFORMS {
        let scratch = Scratch::new(platform)?;
        let installation = harness.locate(&scratch.host);
        if !installation.home.is_absolute() {
            return fail(format!("on {platform:?}, the home is no absolute path"));
        } else if installation.home.starts_with(scratch.host.home()) && harness.is_detected(&installation) {
            return fail(format!("on {platform:?}, it is detected in an empty home"));
        } else if let Some(file) = scratch.changed_since(&Tree::new())? {
            return fail(format!("locating it wrote `{file}`"));
        }
    }
    Ok(())
}
