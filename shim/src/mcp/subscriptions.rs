//! Watching one resource. The broker says when anything has arrived, and the body tells whether
//! that changed it.

use std::time::Duration;

use protocol::{
    Time,
    wire::{Call, Page, Search},
};
use rmcp::{ErrorData, model::ErrorCode};
use serde_json::Value;

use super::resources;
use crate::link::{Link, Origin};

/// How often to look for a broker while none runs. A watcher starts none.
const RETRY_PAUSE: Duration = Duration::from_millis(250);

pub struct Subscription {
    link: Link,
    uri: String,
    body: Value,
    arrival: u64,
}

impl Subscription {
    pub async fn start(link: &mut Link, uri: &str) -> Result<Self, ErrorData> {
        let (body, arrival) = resources::read(link, uri).await?;
        Ok(Self { link: link.watcher(), uri: uri.to_owned(), body, arrival })
    }

    /// Makes a write between `time` and the first reading count as a change.
    pub async fn count_from(&mut self, time: Time) {
        let since = Call::Search(Search { since: Some(time), ..Search::default() });
        let written = self.link.ask::<Page>(&Origin::quiet(""), since).await;
        if written.is_ok_and(|(page, _)| page.total > 0) {
            (self.body, self.arrival) = (Value::Bool(false), 0);
        }
    }

    pub async fn changed(&mut self) {
        loop {
            match self.next_body().await {
                Some(body) if body == self.body => {}
                Some(body) => return self.body = body,
                None => tokio::time::sleep(RETRY_PAUSE).await,
            }
        }
    }

    async fn next_body(&mut self) -> Option<Value> {
        let watch = Call::Watch { after: self.arrival };
        let ((), aside) = self.link.ask(&Origin::quiet(""), watch).await.ok()?;
        let body = match resources::read(&mut self.link, &self.uri).await {
            Ok((body, _)) => body,
            // Being forgotten is a change too.
            Err(error) if error.code == ErrorCode::RESOURCE_NOT_FOUND => Value::Null,
            Err(_) => return None,
        };
        self.arrival = aside.arrival;
        Some(body)
    }
}
