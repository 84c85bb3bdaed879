//! Finding out what keeps the memory from a client. No fault is reported without its remedy.

mod check;
mod connections;
mod memory;
mod wsl;

use protocol::{ClientError, Home, wire::Report};

pub use self::check::{Check, Level};
use self::connections::Trial;
use super::clients::Installation;

/// `status` is the broker's answer, or why there was none.
pub fn examine(
    home: &Home,
    status: &Result<Report, ClientError>,
    clients: &[Installation],
) -> Vec<Check> {
    let mut checks = memory::examine(home, status);
    checks.extend(connections::examine(
        home,
        clients,
        if status.is_ok() { Trial::RoundTrip } else { Trial::LaunchOnly },
    ));
    checks.extend(wsl::examine(home, clients));
    checks
}
