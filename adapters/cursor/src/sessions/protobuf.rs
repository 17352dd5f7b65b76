//! Enough of the protobuf wire format to pick fields out of a message whose schema is not published.

/// The length-delimited fields with this number, in order. Reading ends where the message is damaged.
pub(super) fn fields(mut message: &[u8], wanted: u64) -> impl Iterator<Item = &[u8]> {
    let mut groups = 0_u32;
    std::iter::from_fn(move || {
        loop {
            let key = varint(&mut message)?;
            let length = match key & 7 {
                0 => varint(&mut message).map(|_| 0)?,
                1 => 8,
                2 => usize::try_from(varint(&mut message)?).ok()?,
                3 | 4 => {
                    groups = groups.checked_add_signed(if key & 7 == 3 { 1 } else { -1 })?;
                    0
                }
                5 => 4,
                _ => return None,
            };
            let value = message.split_off(..length)?;
            if (key >> 3, key & 7, groups) == (wanted, 2, 0) {
                return Some(value);
            }
        }
    })
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_fields_of_every_wire_type_are_passed_over() {
        let message = b"\x0a\x01a\x10\x96\x01\x1912345678\x251234\x2b\x0a\x01x\x2c\x12\x01y\x0a\x02bc";
        assert_eq!(fields(message, 1).collect::<Vec<_>>(), [&b"a"[..], b"bc"]);
    }

    #[test]
    fn damage_ends_the_message() {
        for tail in [&b"\x0a\x7fshort"[..], b"\x0f", &[0xff; 12], b"\x2c\x0a\x01b"] {
            assert_eq!(fields(&[b"\x0a\x01a", tail].concat(), 1).collect::<Vec<_>>(), [b"a"]);
        }
    }
}
