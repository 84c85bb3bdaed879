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
use crate::connection::{Connection, RequestOptions};

/// How often to look for a broker while none runs. A watcher starts none.
const RETRY_PAUSE: Duration = Duration::from_millis(250);

pub struct Subscription {
    connection: Connection,
    uri: String,
    body: Value,
    arrival: u64,
}

impl Subscription {
    pub async fn start(connection: &mut Connection, uri: &str) -> Result<Self, ErrorData> {
        let (body, arrival) = resources::body(connection, uri).await?;
        Ok(Self { connection: connection.watcher(), uri: uri.to_owned(), body, arrival })
    }

    /// Makes a write between `time` and the first reading count as a change.
    pub async fn count_from(&mut self, time: Time) {
        let since = Call::Search(Search { since: Some(time.into()), ..Search::default() });
        let written =
            self.connection.request::<Page>(&RequestOptions::without_news(""), since).await;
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
        let ((), meta) =
            self.connection.request(&RequestOptions::without_news(""), watch).await.ok()?;
        let body = match resources::body(&mut self.connection, &self.uri).await {
            Ok((body, _)) => body,
            // Being forgotten is a change too.
            Err(error) if error.code == ErrorCode::RESOURCE_NOT_FOUND => Value::Null,
            Err(_) => return None,
        };
        self.arrival = meta.arrival;
        Some(body)
    }
}
