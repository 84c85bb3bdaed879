//! What rmcp calls. The handshake and the lists are answered here, with no broker.

use std::{collections::HashMap, fmt::Display, panic::AssertUnwindSafe, time::Instant};

use futures_util::FutureExt;
use protocol::Time;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::*,
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use tokio::{
    sync::{Mutex, MutexGuard, watch},
    task::JoinHandle,
};

use super::{prompts, resources, roots::Roots, subscriptions::Subscription};
use crate::{
    connection::{Connection, RequestOptions},
    page::{self, PageTool},
    peer::Peer,
    toolkit::{Completed, Group, ToolCall, ToolError},
    tools,
};

const INSTRUCTIONS: &str = include_str!("instructions.md");
const MOST_SUBSCRIPTIONS: usize = 64;

type Context = RequestContext<RoleServer>;

pub struct Handler {
    /// Fair, so calls take effect in the order sent.
    connection: Mutex<Connection>,
    groups: Vec<Group>,
    input_ended: watch::Receiver<bool>,
    roots: Mutex<Roots>,
    subscriptions: Mutex<HashMap<String, JoinHandle<()>>>,
    /// When rmcp last acknowledged a `listen`, which it does before we can read what is watched.
    acknowledged: watch::Sender<Time>,
}

impl Handler {
    pub fn new(
        connection: Connection,
        groups: Vec<Group>,
        input_ended: watch::Receiver<bool>,
    ) -> Self {
        Self {
            connection: Mutex::new(connection),
            groups,
            input_ended,
            roots: Mutex::new(Roots::new()),
            subscriptions: Mutex::default(),
            acknowledged: Default::default(),
        }
    }

    fn peer(&self, context: Context) -> Peer {
        Peer { context, input_ended: self.input_ended.clone(), responses: None, state: None }
    }

    /// Waits for the calls that were sent earlier.
    async fn turn(&self, peer: &Peer) -> MutexGuard<'_, Connection> {
        self.prepare(self.connection.lock().await, peer).await
    }

    async fn prepare<'a>(
        &self,
        mut connection: MutexGuard<'a, Connection>,
        peer: &Peer,
    ) -> MutexGuard<'a, Connection> {
        if let Some(conversation) = peer.conversation() {
            connection.conversation = conversation;
        }
        self.roots.lock().await.place(&mut connection, peer).await;
        connection
    }

    /// Asked at every request, since a stateless client declares itself anew in each.
    fn offers_page(&self, peer: &Peer) -> bool {
        self.groups.contains(&Group::Memory) && peer.shows_apps()
    }

    async fn call_from_page(
        &self,
        tool: PageTool,
        arguments: JsonObject,
        peer: &Peer,
    ) -> CallToolResult {
        let options = RequestOptions::without_news(&peer.name());
        let call = async { tool.run(arguments, &mut *self.turn(peer).await, &options).await };
        let refuse = |cause: &dyn Display| {
            CallToolResult::error(vec![ContentBlock::text(format!("Error: {cause}"))])
        };
        match AssertUnwindSafe(call).catch_unwind().await {
            Ok(Ok(json)) => CallToolResult::success(vec![ContentBlock::text(json)]),
            Ok(Err(error)) => refuse(&error),
            Err(_) => refuse(&ToolError::Panicked),
        }
    }

    async fn subscription(&self, peer: &Peer, uri: &str) -> Result<Subscription, ErrorData> {
        Subscription::start(&mut *self.turn(peer).await, uri).await
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let offers = ServerCapabilities::builder().enable_tools().enable_prompts();
        let info =
            ServerConfig::new(offers.enable_resources().enable_resources_subscribe().build())
                .with_server_info(Implementation::new(
                    "thinking-partner",
                    protocol::hello::version(),
                ));
        if self.groups.contains(&Group::Memory) {
            info.with_instructions(INSTRUCTIONS.trim())
        } else {
            info
        }
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let peer = self.peer(context);
        let tools = tools::offered(&self.groups).map(|tool| tool.describe(&peer));
        let mut tools: Vec<_> = tools.collect();
        if self.offers_page(&peer) {
            tools.push(page::attach_to(tools::SHOW_MEMORY.describe(&peer)));
            tools.extend(PageTool::ALL.map(PageTool::describe));
        }
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let received = Instant::now();
        let mut peer = Peer {
            responses: request.input_responses,
            state: request.request_state,
            ..self.peer(context)
        };
        let offers_page = self.offers_page(&peer);
        if offers_page
            && let Some(tool) = PageTool::ALL.into_iter().find(|tool| tool.name() == request.name)
        {
            let arguments = request.arguments.unwrap_or_default();
            return Ok(self.call_from_page(tool, arguments, &peer).await.into());
        }
        let offered =
            || tools::offered(&self.groups).chain(offers_page.then_some(&tools::SHOW_MEMORY));
        let Some(tool) = offered().find(|tool| tool.info.name == request.name) else {
            let names: Vec<_> = offered().map(|tool| tool.info.name).collect();
            let name = protocol::text::headline(&request.name);
            return Err(ErrorData::invalid_params(
                format!("No tool is called {name:?}. There are: {}.", names.join(", ")),
                None,
            ));
        };
        let connection = self.connection.lock().await;
        if let Some(round) = self.roots.lock().await.round(&connection, &mut peer) {
            return Ok(CallToolResponse::InputRequired(round));
        }
        let call = async {
            let mut call = ToolCall::new(self.prepare(connection, &peer).await, &peer, received);
            call.can_resolve = self.groups.contains(&Group::Memory);
            tool.run(request.arguments.unwrap_or_default(), call).await
        };
        let outcome = AssertUnwindSafe(call).catch_unwind().await;
        Ok(match outcome.unwrap_or(Err(ToolError::Panicked)) {
            Ok(completed) => success(&peer, completed).into(),
            Err(ToolError::InputRequired(round)) => CallToolResponse::InputRequired(*round),
            Err(error) => {
                CallToolResult::error(vec![ContentBlock::text(tool.refusal(&error))]).into()
            }
        })
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(prompts::list(&self.groups, &self.peer(context)))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompt =
            prompts::get(&self.groups, &request.name, &request.arguments.unwrap_or_default())?;
        Ok(prompt.into())
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let (peer, cursor) = (self.peer(context), page.and_then(|page| page.cursor));
        resources::list(&self.groups, cursor, self.turn(&peer)).await
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(resources::templates())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let peer = self.peer(context);
        let mut connection = self.turn(&peer).await;
        if request.uri.starts_with(page::URI_START) {
            let options = RequestOptions::without_news(&peer.name());
            let page = page::resource(&mut connection, &options, &request.uri).await;
            return Ok(page.map_err(resources::failed)?.into());
        }
        Ok(resources::read(&mut connection, &request.uri).await?.into())
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        let peer = self.peer(context);
        let mut subscription = self.subscription(&peer, &request.uri).await?;
        let mut subscriptions = self.subscriptions.lock().await;
        if subscriptions.len() >= MOST_SUBSCRIPTIONS {
            return Err(ErrorData::invalid_params(
                format!("A client can watch {MOST_SUBSCRIPTIONS} resources; unsubscribe from one."),
                None,
            ));
        }
        let notice = ResourceUpdatedNotificationParam::new(request.uri.clone());
        let watch = tokio::spawn(async move {
            loop {
                subscription.changed().await;
                let _ = peer.context.peer.notify_resource_updated(notice.clone()).await;
            }
        });
        subscriptions.insert(request.uri, watch).inspect(JoinHandle::abort);
        Ok(())
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        _: Context,
    ) -> Result<(), ErrorData> {
        let _after_earlier_calls = self.connection.lock().await;
        self.subscriptions.lock().await.remove(&request.uri).inspect(JoinHandle::abort);
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        self.acknowledged.send_replace(Time::now());
        let mut accepted = requested.clone();
        accepted
            .resource_subscriptions
            .iter_mut()
            .for_each(|uris| uris.truncate(MOST_SUBSCRIPTIONS));
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let peer = self.peer(context.request_context().clone());
        let (peer, context, acknowledged) = (&peer, &context, *self.acknowledged.borrow());
        let uris = context.accepted().resource_subscriptions.iter().flatten();
        let watches = uris.map(|uri| async move {
            let Ok(mut subscription) = self.subscription(peer, uri).await else { return };
            subscription.count_from(acknowledged).await;
            loop {
                subscription.changed().await;
                let _ = context.sink().notify_resource_updated(uri.clone()).await;
            }
        });
        let forever = futures_util::future::join_all(watches).then(|_| std::future::pending());
        tokio::select! {
            () = forever => {}
            () = peer.lost_interest(std::time::Duration::ZERO) => {}
        }
        Ok(())
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.roots.lock().await.note_changed();
    }
}

/// Clients pick different halves of a result, so each half is whole.
fn success(peer: &Peer, Completed { result, thought }: Completed) -> CallToolResult {
    let text = ContentBlock::text(serde_json::to_string(&result).unwrap_or_default());
    let mut success = CallToolResult::success(vec![text]);
    if peer.knows_structure() {
        success.structured_content = Some(result);
        if let Some(thought) = thought {
            let resource = resources::describe_thought(&thought.id, &thought.preview);
            success.content.insert(0, ContentBlock::resource_link(resource));
        }
    }
    success
}
