//! JavaScript writes half a surrogate pair as an escape, which no Rust string can hold.

/// Replaces each lone surrogate with U+FFFD. A pair that is split over two deltas is joined through `carry`.
pub(crate) fn mend(line: &str, carry: &mut Option<u16>) -> String {
    let is_delta = line.contains("\"content_block_delta\"");
    let mut carried = if is_delta { carry.take() } else { None };
    let (mut mended, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(backslash) = rest.find('\\') {
        let (plain, escape) = rest.split_at(backslash);
        mended.push_str(plain);
        let (length, replacement) = match unit(escape) {
            Some(0xD800..=0xDBFF) if matches!(unit(&escape[6..]), Some(0xDC00..=0xDFFF)) => (12, None),
            Some(high @ 0xD800..=0xDBFF) if is_delta && escape[6..].starts_with('"') => {
                *carry = Some(high);
                (6, Some(String::new()))
            }
            Some(low @ 0xDC00..=0xDFFF) if plain.ends_with('"') && carried.is_some() => {
                (6, carried.take().map(|high| String::from_utf16_lossy(&[high, low])))
            }
            Some(0xD800..=0xDFFF) => (6, Some('\u{fffd}'.into())),
            _ => (if escape[1..].starts_with('\\') { 2 } else { 1 }, None),
        };
        mended.push_str(replacement.as_deref().unwrap_or(&escape[..length]));
        rest = &escape[length..];
    }
    mended + rest
}

fn unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}
