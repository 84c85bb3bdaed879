//! `broker doctor`: tries everything between a client and the memory, and says how to mend it.
