//! Markdown tables.

use std::fmt;

pub(crate) struct Table(Vec<Vec<String>>);

impl Table {
    pub(crate) fn new<T: ToString>(headings: impl IntoIterator<Item = T>) -> Self {
        let mut table = Self(Vec::new());
        table.row(headings);
        table.row(vec!["---"; table.0[0].len()]);
        table
    }

    pub(crate) fn row<T: ToString>(&mut self, cells: impl IntoIterator<Item = T>) {
        self.0.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))
    }
}

/// The cell that says whether a target is met.
pub(crate) fn verdict(is_met: bool) -> &'static str {
    if is_met { "yes" } else { "**no**" }
}
