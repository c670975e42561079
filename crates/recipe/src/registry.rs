//! Asks a registry of MCP servers for one server, through version 0.1 of the registries' common API.

use std::time::Duration;

use mcptend_config::Host;
use mcptend_launch::is_this_machine;
use reqwest::{Client, StatusCode, redirect};
use serde_json::Value as Json;
use url::Url;

use crate::manifest::Manifest;
use crate::recipe::{Error, Recipe, Wishes};

/// In bytes, for one answer.
const SIZE_LIMIT: usize = 4 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(20);
const REDIRECT_LIMIT: usize = 5;
/// A search reads at most this many pages, of 100 servers each.
const PAGE_LIMIT: usize = 10;
const MOST_SUGGESTIONS: usize = 8;
/// The key in `_meta` under which a registry says what has become of a server.
const STANDING: &str = "io.modelcontextprotocol.registry/official";

pub struct Registry {
    base: Url,
    client: Client,
}

impl Registry {
    /// What it answers is run as a program, so only a registry on this machine may do without TLS.
    pub fn at(address: &str) -> Result<Self, Error> {
        let is_safe =
            |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_this_machine(url);
        let Some(base) = Url::parse(address).ok().filter(is_safe) else {
            return Err(Error(
                "the registry's address has to start with https://".into(),
            ));
        };
        let client = client(&base).map_err(|error| unreachable(&error))?;
        Ok(Self { base, client })
    }

    /// `wanted` is a server's full name, and may end in `@VERSION`.
    pub async fn recipe(
        &self,
        wanted: &str,
        wishes: &Wishes,
        host: &Host,
    ) -> Result<Recipe, Error> {
        let (name, version) = wanted.rsplit_once('@').unwrap_or((wanted, "latest"));
        // Anyone can publish under a short name, so none is picked for the user.
        if !name.contains('/') {
            return Err(self.not_found(name).await?);
        }
        let Some(item) = self.get(self.url(&[name, "versions", version])).await? else {
            let has_others = version != "latest"
                && self
                    .get(self.url(&[name, "versions", "latest"]))
                    .await?
                    .is_some();
            if has_others {
                return Err(Error(format!(
                    "the registry has no version {version} of {name}"
                )));
            }
            return Err(self.not_found(name).await?);
        };
        if status(&item) == "deleted" {
            return Err(Error(format!(
                "the registry has deleted {name}, which it does to spam and malware too"
            )));
        }

        let manifest = Manifest::read(&item["server"])?;
        if manifest.name != name {
            return Err(Error(format!(
                "the registry answers with another server than {name}"
            )));
        }
        let mut recipe = manifest.recipe(wishes, host)?;
        let mut origin = format!("it is version {} of {name}", manifest.version);
        if status(&item) == "deprecated" {
            origin.push_str(", which is deprecated");
            if let Some(reason) = item["_meta"][STANDING]["statusMessage"].as_str() {
                origin = format!("{origin}: {reason}");
            }
        }
        recipe.remarks.insert(0, origin);
        Ok(recipe)
    }

    /// The error for an unknown name, with the names that hold its last part.
    async fn not_found(&self, name: &str) -> Result<Error, Error> {
        let part = name.rsplit('/').next().unwrap_or(name);
        let mut names = self.search(part).await?;
        names.sort_by_key(|name| !name.ends_with(&format!("/{part}")));
        let mut message = format!("the registry has no server named {name}");
        if !names.is_empty() {
            let more = names.len().saturating_sub(MOST_SUGGESTIONS);
            names.truncate(MOST_SUGGESTIONS);
            message = format!("{message}; it has {}", names.join(", "));
            if more > 0 {
                message = format!("{message} and {more} more");
            }
        }
        Ok(Error(message))
    }

    async fn search(&self, part: &str) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        let mut cursor: Option<String> = None;
        for _ in 0..PAGE_LIMIT {
            let mut url = self.url(&[]);
            url.query_pairs_mut()
                .extend_pairs([("search", part), ("version", "latest"), ("limit", "100")])
                .extend_pairs(cursor.map(|cursor| ("cursor", cursor)));
            let Some(page) = self.get(url).await? else {
                return Err(Error(
                    "there is no registry of MCP servers at that address".into(),
                ));
            };
            let items = page["servers"].as_array().into_iter().flatten();
            for item in items.filter(|item| status(item) != "deleted") {
                let name = item["server"]["name"].as_str().map(str::to_owned);
                names.extend(name.filter(|name| !names.contains(name)));
            }
            let next = page["metadata"]["nextCursor"]
                .as_str()
                .filter(|next| !next.is_empty());
            cursor = next.map(str::to_owned);
            if cursor.is_none() {
                break;
            }
        }
        Ok(names)
    }

    /// Each of `segments` is escaped, the slash in a name too.
    fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty()
                .extend(["v0.1", "servers"])
                .extend(segments);
        }
        url
    }

    /// `None` if there is nothing at that address.
    async fn get(&self, url: Url) -> Result<Option<Json>, Error> {
        let mut response = self
            .client
            .get(url)
            .send()
            .await
            .map_err(|error| unreachable(&error))?;
        match response.status() {
            StatusCode::NOT_FOUND => return Ok(None),
            status if !status.is_success() => {
                return Err(Error(format!("the registry answers {status}")));
            }
            _ => {}
        }
        let mut body = Vec::new();
        while let Some(chunk) = response
            .chunk()
            .await
            .map_err(|error| unreachable(&error))?
        {
            body.extend_from_slice(&chunk);
            if body.len() > SIZE_LIMIT {
                return Err(Error("the registry's answer is larger than 4 MiB".into()));
            }
        }
        serde_json::from_slice(&body)
            .map(Some)
            .map_err(|_| Error("the registry's answer is not JSON".into()))
    }
}

fn status(item: &Json) -> &str {
    item["_meta"][STANDING]["status"]
        .as_str()
        .unwrap_or("active")
}

/// It follows no redirect to another origin, since the user has named only this one.
fn client(base: &Url) -> reqwest::Result<Client> {
    // This fails if a provider is installed already, which serves as well.
    #[expect(deprecated, reason = "it is the provider that the probe links")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let origin = base.origin();
    let policy = redirect::Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() <= REDIRECT_LIMIT {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    let mut builder = Client::builder()
        .redirect(policy)
        .user_agent("mcptend")
        .timeout(TIME_LIMIT);
    if is_this_machine(base) {
        builder = builder.no_proxy();
    }
    builder.build()
}

/// The outer errors only repeat the address.
fn unreachable(mut error: &dyn std::error::Error) -> Error {
    while let Some(cause) = error.source() {
        error = cause;
    }
    Error(format!("the registry cannot be reached: {error}"))
}
