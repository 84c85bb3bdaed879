//! What a person does in the live page. Each action has an undo, so none files anything unasked.

use protocol::{
    EntryId,
    wire::{Body, Movement, Write, Written},
};

use super::navigator::{Navigator, Shown};
use crate::{
    memory::{Draft, Refusal, writing::amending::Destination},
    server::{
        context::RequestContext,
        convert::{self, request::Writing},
        error::CallError,
        handlers::writes,
    },
};

/// The client that an action names as its author.
const PAGE_CLIENT: &str = "page";

pub fn act(
    context: &mut RequestContext,
    id: EntryId,
    body: Body,
    movement: Option<Movement>,
) -> Result<Written, CallError> {
    let navigator = Navigator::new(context);
    let writing = convert::request::writing(Write { id, topic: None, body });
    let target = match &writing {
        Writing::New(new) => new.references.first().map(|(_, typed)| typed),
        Writing::Correction(correction) => Some(&correction.target),
    };
    // It happens where the entry is now, whatever the page last saw.
    let shown = target.and_then(|typed| Shown::holding(context, typed));
    navigator.enter(context, shown.unwrap_or(navigator.own));
    context.caller.client = PAGE_CLIENT.into();
    context.caller.own_foci.clear();

    match writing {
        Writing::New(mut new) => {
            new.is_from_page = true;
            writes::add(context, *new)
        }
        Writing::Correction(mut correction) => {
            correction.move_to = match movement {
                Some(Movement::To(key)) => Some(destination(context, &navigator, &key)?),
                Some(Movement::Undo(act)) => {
                    let catalog = context.service.store.catalog();
                    Some(Destination::Back(catalog.places_before(Draft::filing_id(act, 0))))
                }
                None => None,
            };
            writes::amend(context, *correction)
        }
    }
}

fn destination(
    context: &RequestContext,
    navigator: &Navigator,
    key: &str,
) -> Result<Destination, Refusal> {
    let Shown::Only(project) = navigator.find(context, key)? else {
        return Err(Refusal::MoveToAllProjects);
    };
    let introduction = navigator.introduction(project).cloned();
    Ok(introduction.map_or(Destination::Known(project), Destination::Named))
}
