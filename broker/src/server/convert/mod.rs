//! The server's edge: wire messages become the core's values, and the core's results become wire
//! messages. Nothing below `server` knows both.

pub mod reply;
pub mod request;
pub mod view;

use protocol::wire;

use crate::memory::{Status, entry::Kind};

const KINDS: [(Kind, wire::Kind); Kind::SHOWN.len()] = [
    (Kind::Focus, wire::Kind::Focus),
    (Kind::Decision, wire::Kind::Decision),
    (Kind::Finding, wire::Kind::Finding),
    (Kind::Question, wire::Kind::Question),
    (Kind::Handoff, wire::Kind::Handoff),
    (Kind::Thought, wire::Kind::Thought),
    (Kind::Reflection, wire::Kind::Reflection),
    (Kind::Resolution, wire::Kind::Resolution),
];

const STATUSES: [(Status, wire::Status); 6] = [
    (Status::Standing, wire::Status::Standing),
    (Status::Challenged, wire::Status::Challenged),
    (Status::Superseded, wire::Status::Superseded),
    (Status::Retired, wire::Status::Retired),
    (Status::Open, wire::Status::Open),
    (Status::Resolved, wire::Status::Resolved),
];

pub fn wire_kind(kind: Kind) -> wire::Kind {
    to_wire(&KINDS, kind)
}

fn to_wire<C: PartialEq, W: Copy>(pairs: &[(C, W)], core: C) -> W {
    pairs.iter().find(|(own, _)| *own == core).expect("every value is paired").1
}

fn from_wire<C: Copy, W: PartialEq>(pairs: &[(C, W)], wire: W) -> C {
    pairs.iter().find(|(_, own)| *own == wire).expect("every value is paired").0
}

#[cfg(test)]
mod tests {
    use protocol::Word;

    use super::*;

    #[test]
    fn every_kind_and_status_is_paired_with_its_namesake() {
        for &kind in wire::Kind::ALL {
            assert_eq!(from_wire(&KINDS, kind).to_string(), kind.word());
        }
        for &status in wire::Status::ALL {
            assert_eq!(from_wire(&STATUSES, status).to_string(), status.word());
        }
    }
}
