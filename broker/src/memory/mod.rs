//! The rules of the record, as plain functions over plain values. Nothing here does I/O.

pub mod entry;
pub mod record;
pub mod secrets;
