//! How much one write may hold. The shim checks each argument, and the broker the whole entry.

/// Bytes of text, over all fields.
pub const MAX_ENTRY_TEXT: usize = 64 * 1024;
pub const MAX_LIST_ITEMS: usize = 100;
