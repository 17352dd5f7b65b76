//! Everything that changes the archive's sessions and turns. Its callers hold the history lock.

pub(crate) mod erase;
pub(crate) mod exclusions;
mod forks;
pub(crate) mod masked;
pub(crate) mod rebuild;
pub(crate) mod remask;
mod turns;
pub(crate) mod writer;
