//! `page_read`: whatever the page shows. The broker writes the JSON.

use protocol::wire::{Call, Document, Kind, PageCall, PageList, PageQuery, PageSet, Status};
use schemars::JsonSchema;
use serde::Deserialize;

use super::PageError;
use crate::{
    connection::{Connection, RequestOptions},
    toolkit::Choice,
};

const DEFAULT_LIMIT: u32 = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Read {
    query: Query,
    /// A project's short id, "" for the unfiled entries, or "*" for all
    project: Option<String>,
    id: Option<String>,
    #[serde(default)]
    kinds: Vec<Choice<Kind>>,
    status: Option<Choice<Status>>,
    client: Option<String>,
    topic: Option<String>,
    q: Option<String>,
    set: Option<Choice<PageSet>>,
    cursor: Option<String>,
    limit: Option<u32>,
    /// How many entries of each lineage or tree to add
    #[serde(default)]
    around: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Query {
    Outline,
    Version,
    List,
    Entry,
    Patterns,
}

impl Read {
    pub async fn run(
        self,
        connection: &mut Connection,
        options: &RequestOptions,
    ) -> Result<String, PageError> {
        let (Document(json), _) = connection.request(options, Call::Page(self.call()?)).await?;
        Ok(json)
    }

    fn call(self) -> Result<PageCall, PageError> {
        let query = match self.query {
            Query::Version => return Ok(PageCall::Version),
            Query::Outline => PageQuery::Outline,
            Query::Patterns => PageQuery::Patterns,
            Query::Entry => {
                let id = self.id.ok_or(PageError::Missing("id"))?;
                PageQuery::Entry { id, around: self.around }
            }
            Query::List => PageQuery::List(PageList {
                kinds: self.kinds.into_iter().map(|Choice(kind)| kind).collect(),
                status: self.status.map(|Choice(status)| status),
                client: self.client,
                topic: self.topic,
                query: self.q,
                set: self.set.map(|Choice(set)| set),
                cursor: self.cursor,
                limit: self.limit.unwrap_or(DEFAULT_LIMIT),
                around: self.around,
            }),
        };
        Ok(PageCall::Read { project: self.project, query })
    }
}
