//! The real programs, driven as clients and people drive them, each test in a home of its own.

mod support;

mod import;
mod story;
