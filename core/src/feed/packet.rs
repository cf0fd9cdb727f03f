//! Items on their way to another language: JSON, and beside it their long texts, which are not escaped and parsed again.

/// From this length on, it is cheaper to send a text beside the JSON than inside it.
pub(crate) const LONG_TEXT: usize = 512;

#[derive(Default)]
pub(crate) struct Packet {
    /// Each finished item is followed by a comma.
    pub json: String,
    count: usize,
    /// For each of `texts`: its item, and the block of that item's `content` unless it is the item's own.
    pub places: Vec<(usize, Option<usize>)>,
    pub texts: Vec<String>,
    text_bytes: usize,
}

impl Packet {
    /// Holds a `text` of the item that is being written.
    pub fn add_long_text(&mut self, block: Option<usize>, text: String) {
        self.places.push((self.count, block));
        self.text_bytes += text.len();
        self.texts.push(text);
    }

    pub fn end_item(&mut self) {
        self.json.push(',');
        self.count += 1;
    }

    /// The items, without brackets around them.
    pub fn items(&self) -> &str {
        self.json.trim_end_matches(',')
    }
}

#[cfg(feature = "boundary")]
impl Packet {
    pub fn weight(&self) -> usize {
        self.json.len() + self.text_bytes
    }

    pub fn append(&mut self, later: Self) {
        self.places.extend(later.places.into_iter().map(|(item, block)| (self.count + item, block)));
        self.json.push_str(&later.json);
        self.texts.extend(later.texts);
        self.count += later.count;
        self.text_bytes += later.text_bytes;
    }
}

/// The same JSON, with every character that is not ASCII as an escape.
#[cfg(feature = "boundary")]
pub(crate) fn ascii(json: String) -> String {
    const STRIDE: usize = 64;
    if json.is_ascii() {
        return json;
    }
    let mut out = String::with_capacity(json.len() + json.len() / 16);
    let mut rest = json.as_str();
    loop {
        let skipped =
            rest.as_bytes().chunks_exact(STRIDE).take_while(|bytes| bytes.is_ascii()).count() * STRIDE;
        let length = skipped + rest.as_bytes()[skipped..].iter().take_while(|byte| byte.is_ascii()).count();
        let mut characters = rest[length..].chars();
        out.push_str(&rest[..length]);
        let Some(character) = characters.next() else { return out };
        for unit in character.encode_utf16(&mut [0; 2]) {
            out.push_str("\\u");
            out.extend(
                [12, 8, 4, 0].iter().filter_map(|shift| char::from_digit(u32::from(*unit >> shift & 15), 16)),
            );
        }
        rest = characters.as_str();
    }
}
