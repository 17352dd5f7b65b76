//! The files that a user hands to a command, in UTF-8 or in the UTF-16 that Windows PowerShell writes.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use terret_core::Host;

/// A file, or stdin for `-`, without its byte order mark. UTF-16 arrives as UTF-8, and other bytes as they are.
pub(crate) fn open(host: &Host, file: &Path) -> io::Result<impl Read + use<>> {
    let source: Box<dyn Read> =
        if file == "-" { Box::new(io::stdin()) } else { Box::new(fs_err::File::open(host.absolute(file))?) };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source))
}

/// The same, up to one byte past a limit, so that the caller can tell that there is more.
pub(crate) fn read(host: &Host, file: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(host, file)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
