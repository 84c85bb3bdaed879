//! Writing the memory out. Exports that are read back in are tested with `import`.

mod page;
