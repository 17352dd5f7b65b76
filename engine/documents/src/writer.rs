//! Lays out a word processor's paragraphs and tables as lines.

/// A paragraph becomes a line, and so does a table's row, with `|` between its cells.
#[derive(Default)]
pub(crate) struct Writer(String);

impl Writer {
    pub(crate) fn push(&mut self, text: &str) {
        self.0.push_str(text);
    }

    pub(crate) fn end_line(&mut self, is_in_table: bool) {
        self.0.push(if is_in_table { ' ' } else { '\n' });
    }

    pub(crate) fn end_cell(&mut self) {
        self.0.truncate(self.0.trim_end_matches(' ').len());
        self.0.push_str(" | ");
    }

    pub(crate) fn end_row(&mut self, is_nested: bool) {
        let row = self.0.trim_end_matches(' ');
        self.0.truncate(row.strip_suffix(" |").unwrap_or(row).len());
        self.0.push_str(if is_nested { "; " } else { "\n" });
    }

    pub(crate) fn finish(self) -> String {
        self.0
    }
}
