//! The JSON-RPC conversation, the same over every transport: greet, list, and answer what the server asks.

use std::time::Duration;

use mcptend_launch::{Client, Discovery, LEGACY_PROTOCOLS, MODERN_PROTOCOL};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use crate::{Failure, Greeting, MESSAGE_LIMIT, Observation, Oddity, PAGE_LIMIT, RpcError, Stage};

pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const OLDEST_PROTOCOL: &str = "2024-10-07";
const METHOD_NOT_FOUND: i64 = -32601;
/// Resources and prompts do not decide a verdict, so they get less patience than tools.
const SIDE_LIST_LIMIT: Duration = Duration::from_secs(5);

pub(crate) trait Channel {
    async fn send(&mut self, message: &Value) -> Result<(), Failure>;

    /// The next message. Cancelling it loses nothing.
    async fn receive(&mut self, seen: &mut Observation) -> Result<Value, Failure>;

    fn agree_on(&mut self, _protocol: &str) {}
}

pub(crate) struct Session<'a, C> {
    channel: &'a mut C,
    client: &'a Client,
    seen: &'a mut Observation,
    requests_sent: u64,
    is_modern: bool,
}

impl<'a, C: Channel> Session<'a, C> {
    pub fn new(channel: &'a mut C, client: &'a Client, seen: &'a mut Observation) -> Self {
        Self {
            channel,
            client,
            seen,
            requests_sent: 0,
            is_modern: false,
        }
    }

    /// Greets the server and lists its tools.
    pub async fn open(&mut self, discovery: Discovery) -> Result<(), Failure> {
        let limit = self.client.start_limit;
        let greeted = timeout_at(Instant::now() + limit, self.greet(discovery)).await;
        self.seen.greeting = Some(greeted.map_err(|_| Failure::silent(limit))??);
        self.seen.stage = Stage::Listing;
        let declared = self.declares("tools");
        if declared || self.client.always_lists_tools {
            match self.list("tools", self.client.list_limit).await {
                Ok(pages) => {
                    self.seen.tool_pages = pages.iter().map(Vec::len).collect();
                    self.seen.tools = pages.into_iter().flatten().collect();
                }
                Err(Failure::Refused(_)) if !declared => {}
                Err(failure) => return Err(failure),
            }
        }
        self.seen.stage = Stage::Ready;
        Ok(())
    }

    pub async fn count_the_rest(&mut self) {
        self.seen.prompts = self.count("prompts").await;
        self.seen.resources = self.count("resources").await;
    }

    async fn count(&mut self, list: &'static str) -> Option<usize> {
        if !self.declares(list) {
            return None;
        }
        let (code, reason) = match self
            .list(list, self.client.list_limit.min(SIDE_LIST_LIMIT))
            .await
        {
            Ok(pages) => return Some(pages.iter().map(Vec::len).sum()),
            Err(Failure::Refused(error)) => (Some(error.code), error.message),
            Err(Failure::Malformed(reason)) => (None, reason),
            Err(_) => (None, "no answer".into()),
        };
        self.seen.note(Oddity::ListFailed { list, code, reason });
        None
    }

    fn declares(&self, capability: &str) -> bool {
        self.seen
            .greeting
            .iter()
            .flat_map(|greeting| &greeting.capabilities)
            .any(|declared| declared == capability)
    }

    async fn greet(&mut self, discovery: Discovery) -> Result<Greeting, Failure> {
        if let Discovery::First(patience) = discovery {
            self.seen.stage = Stage::Discovery;
            let deadline = Instant::now() + patience.min(self.client.start_limit / 2);
            if let Some(greeting) = timeout_at(deadline, self.discover())
                .await
                .unwrap_or(Ok(None))?
            {
                return Ok(greeting);
            }
        }
        self.seen.stage = Stage::Handshake;
        match self.initialize().await {
            // This also covers a slow server that read both openings and settled on the first.
            Err(refusal @ Failure::Refused(_)) if discovery != Discovery::Never => {
                self.discover().await.ok().flatten().ok_or(refusal)
            }
            outcome => outcome,
        }
    }

    /// `None` means that the server belongs to an earlier revision.
    async fn discover(&mut self) -> Result<Option<Greeting>, Failure> {
        let result = match self
            .request("server/discover", json!({"_meta": self.meta()}))
            .await
        {
            Ok(result) => result,
            Err(
                failure @ (Failure::Exited(_)
                | Failure::HungUp
                | Failure::Flooded
                | Failure::Network(..)),
            ) => {
                return Err(failure);
            }
            Err(_) => return Ok(None),
        };
        self.is_modern = strings(&result["supportedVersions"])
            .iter()
            .any(|version| version == MODERN_PROTOCOL);
        let info = &result["_meta"]["io.modelcontextprotocol/serverInfo"];
        Ok(self
            .is_modern
            .then(|| greeting(MODERN_PROTOCOL, &result, info)))
    }

    async fn initialize(&mut self) -> Result<Greeting, Failure> {
        let Client {
            protocol,
            capabilities,
            ..
        } = self.client;
        let params = json!({"protocolVersion": protocol, "capabilities": capabilities, "clientInfo": self.info()});
        let result = self.request("initialize", params).await?;
        let lacks = |key| Failure::Malformed(format!("its greeting has no {key}"));
        let protocol = result["protocolVersion"]
            .as_str()
            .ok_or_else(|| lacks("protocolVersion"))?;
        result["capabilities"]
            .as_object()
            .ok_or_else(|| lacks("capabilities"))?;
        if !LEGACY_PROTOCOLS.contains(&protocol) && protocol != OLDEST_PROTOCOL {
            self.seen.note(Oddity::UnknownVersion(protocol.into()));
        }
        let info = &result["serverInfo"];
        if !info["name"].is_string() || !info["version"].is_string() {
            self.seen.note(Oddity::MissingServerInfo);
        }
        self.channel.agree_on(protocol);
        self.channel
            .send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .await?;
        Ok(greeting(protocol, &result, info))
    }

    async fn list(
        &mut self,
        list: &'static str,
        limit: Duration,
    ) -> Result<Vec<Vec<Value>>, Failure> {
        let deadline = Instant::now() + limit;
        let (mut pages, mut cursors, mut bytes) = (Vec::new(), Vec::<Value>::new(), 0);
        loop {
            let mut params = if self.is_modern {
                json!({"_meta": self.meta()})
            } else {
                json!({})
            };
            if let Some(cursor) = cursors.last() {
                params["cursor"] = cursor.clone();
            }
            let result = timeout_at(deadline, self.request(&format!("{list}/list"), params)).await;
            let mut result = result.map_err(|_| Failure::silent(limit))??;
            let Some(Value::Array(page)) = result.get_mut(list).map(Value::take) else {
                return Err(Failure::Malformed(format!(
                    "its reply holds no \"{list}\" list"
                )));
            };
            pages.push(page);
            let oddity = match result.get("nextCursor") {
                None => return Ok(pages),
                Some(Value::Null) => Oddity::NullCursor,
                Some(cursor) => {
                    bytes += pages
                        .last()
                        .into_iter()
                        .flatten()
                        .map(|item| item.to_string().len())
                        .sum::<usize>();
                    if !cursors.contains(cursor)
                        && pages.len() < PAGE_LIMIT
                        && bytes < MESSAGE_LIMIT
                    {
                        cursors.push(cursor.clone());
                        continue;
                    }
                    if pages[..pages.len() - 1].contains(&pages[pages.len() - 1]) {
                        pages.pop();
                    }
                    Oddity::EndlessPages
                }
            };
            if list == "tools" {
                self.seen.note(oddity);
            }
            return Ok(pages);
        }
    }

    async fn request(&mut self, method: &str, params: Value) -> Result<Value, Failure> {
        let id = self.requests_sent;
        self.requests_sent += 1;
        self.channel
            .send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
            .await?;
        loop {
            let message = self.channel.receive(self.seen).await?;
            let replied_to = message["id"]
                .as_u64()
                .or_else(|| message["id"].as_str()?.parse().ok());
            match (message["method"].as_str(), replied_to) {
                (Some(asked), _) if !message["id"].is_null() => {
                    self.channel
                        .send(&self.answer(asked, &message["id"]))
                        .await?
                }
                (Some(_), _) => {}
                (None, Some(replied_to)) if replied_to == id => return self.outcome(message),
                // A late reply to the opening that we gave up on.
                (None, Some(replied_to)) if replied_to < id => {}
                (None, _) if self.seen.stage == Stage::Discovery => return self.outcome(message),
                (None, _) => self.seen.note(Oddity::StrayReply),
            }
        }
    }

    fn outcome(&mut self, mut reply: Value) -> Result<Value, Failure> {
        let is_extra =
            |key: &&String| !["jsonrpc", "id", "result", "error"].contains(&key.as_str());
        if let Some(key) = reply
            .as_object()
            .and_then(|members| members.keys().find(is_extra))
        {
            self.seen.note(Oddity::ExtraKey(key.clone()));
        }
        match reply.get("error") {
            Some(Value::Null) => self.seen.note(Oddity::NullError),
            Some(error) => return Err(Failure::Refused(rpc_error(error))),
            None => {}
        }
        if reply["jsonrpc"] != "2.0" {
            return Err(Failure::Malformed(
                "its replies lack \"jsonrpc\": \"2.0\"".into(),
            ));
        }
        Ok(reply["result"].take())
    }

    /// A server may wait for an answer before it goes on, so every request gets one.
    fn answer(&self, method: &str, id: &Value) -> Value {
        let offers = |capability: &str| self.client.capabilities.get(capability).is_some();
        let result = match method {
            "ping" => json!({}),
            "roots/list" if offers("roots") => {
                let roots = url::Url::from_file_path(&self.client.root)
                    .map(|root| json!({"uri": root.as_str()}));
                json!({"roots": Vec::from_iter(roots)})
            }
            "elicitation/create" if offers("elicitation") => json!({"action": "cancel"}),
            _ => {
                return json!({"jsonrpc": "2.0", "id": id, "error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}});
            }
        };
        json!({"jsonrpc": "2.0", "id": id, "result": result})
    }

    fn info(&self) -> Value {
        json!({"name": self.client.name, "version": self.client.version})
    }

    fn meta(&self) -> Value {
        json!({
            VERSION_KEY: MODERN_PROTOCOL,
            "io.modelcontextprotocol/clientInfo": self.info(),
            "io.modelcontextprotocol/clientCapabilities": self.client.capabilities,
        })
    }
}

/// Whether a JSON value is meant as a message, rather than being a log line that happens to be JSON.
pub(crate) fn is_message(value: &Value) -> bool {
    let has = |key| value.get(key).is_some();
    (has("jsonrpc") && has("method"))
        || ((has("jsonrpc") || has("id")) && (has("result") || has("error")))
}

pub(crate) fn rpc_error(error: &Value) -> RpcError {
    RpcError {
        code: error["code"].as_i64().unwrap_or(0),
        message: crate::excerpt(
            error["message"]
                .as_str()
                .map_or_else(|| error.to_string(), str::to_owned)
                .as_bytes(),
        ),
        supported: strings(&error["data"]["supported"]),
    }
}

fn greeting(protocol: &str, result: &Value, info: &Value) -> Greeting {
    let declared = result["capabilities"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null());
    let mut capabilities: Vec<String> = declared.map(|(name, _)| name.clone()).collect();
    capabilities.sort();
    Greeting {
        protocol: protocol.into(),
        capabilities,
        version: info["version"].as_str().map(str::to_owned),
    }
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
}
