//! What a session's id looks like.

/// Whether the text has the form of a session's id, a UUID with hyphens.
pub fn is_valid_session_id(text: &str) -> bool {
    text.len() == 36 && uuid::Uuid::try_parse(text).is_ok()
}
