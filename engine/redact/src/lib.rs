//! Finds and masks secrets, and notices other text that must not leave a machine.
//!
//! It goes by shape and by neighbouring words, so it is best effort.
//!
//! ```
//! assert_eq!(terret_redact::mask("export DB_PASSWORD=plum-47"), "export DB_PASSWORD=[redacted]");
//! ```

mod judge;
mod link;
mod named;
mod names;
mod private;
mod rules;
mod secrets;
mod shapes;

pub use private::{has_absolute_path, has_code_block, has_email_address};
pub use secrets::{has_secret, mask, mask_answer, mask_start};

/// Raise this with any change to the rules: what is stored is then masked again.
pub const RULES_VERSION: u32 = 4;

/// What stands in a secret's place.
pub const MASK: &str = "[redacted]";
