//! Splitting a byte stream into lines, in time and memory proportional to its length.

use bytes::{Buf, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::types::{Error, Failure, Result};

const LINE_LIMIT: usize = 256 << 20;
const CHUNK: usize = 128 << 10;

#[derive(Default)]
pub(crate) struct Lines {
    buffer: BytesMut,
    /// How much of the buffer is known to hold no newline.
    searched: usize,
    /// The length of the line handed out last, which is still in the buffer.
    taken: usize,
}

impl Lines {
    /// Reads once, and returns false at the end of the stream. It is safe to cancel.
    pub async fn fill(&mut self, source: &mut (impl AsyncRead + Unpin)) -> bool {
        // One huge line must not pin its memory for the life of the process.
        if self.buffer.is_empty() && self.buffer.try_reclaim(16 * CHUNK) {
            self.buffer = BytesMut::new();
        }
        if self.buffer.capacity() - self.buffer.len() < CHUNK / 2 {
            self.buffer.reserve(CHUNK);
        }
        matches!(source.read_buf(&mut self.buffer).await, Ok(1..))
    }

    /// The next whole line, without its ending.
    pub fn next(&mut self) -> Result<Option<&[u8]>> {
        self.buffer.advance(std::mem::take(&mut self.taken));
        let newline =
            memchr::memchr(b'\n', &self.buffer[self.searched..]).map(|offset| self.searched + offset);
        if newline.unwrap_or(self.buffer.len()) > LINE_LIMIT {
            let start = String::from_utf8_lossy(&self.buffer[..1024]).into_owned();
            *self = Self::default();
            return Err(Error::Parse(Failure::new("Claude Code wrote a line of more than 256 MB"))
                .with(|failure| failure.raw_output = Some(start)));
        }
        let Some(end) = newline else {
            self.searched = self.buffer.len();
            return Ok(None);
        };
        self.searched = 0;
        self.taken = end + 1;
        Ok(Some(self.buffer[..end].trim_ascii()))
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use proptest::prelude::*;

    use super::*;

    proptest! {
            #![proptest_config(crate::seeded())]

            #[test]
            fn any_chunking_gives_the_same_lines(
                expected in prop::collection::vec("([!-~é€😀\u{2028}]([ -~é😀]{0,40}[!-~])?)?", 0..20),
                ending in "\r?\n",
                sizes in prop::collection::vec(1..30_usize, 1..10),
            ) {
                let stream: String = expected.iter().map(|line| format!("{line}{ending}")).collect();
                let mut rest = stream.as_bytes();
    let mut lines = Lines::default();
    let mut found = Vec::new();
                for size in sizes.iter().cycle() {
                    let mut chunk = rest.split_off(..rest.len().min(*size)).unwrap();
                    if !lines.fill(&mut chunk).now_or_never().unwrap() {
                        break;
                    }
                    while let Some(line) = lines.next().unwrap() {
                        found.push(String::from_utf8(line.to_vec()).unwrap());
                    }
                }
                prop_assert_eq!(found, expected);
            }
        }
}
