//! The feed, and the one key that may sign it.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::time::Duration;

use minisign_verify::{PublicKey, Signature};
use semver::Version;
use serde::Deserialize;
use url::Url;

use crate::error::Error;
use crate::fetch::fetch;
use crate::release::{Archive, Release};

/// The version of the feed's own layout that this build reads.
const FORMAT: u32 = 1;
/// In bytes, for the feed and for its signature.
const FEED_LIMIT: u64 = 64 << 10;
const FEED_TIMEOUT: Duration = Duration::from_secs(20);

/// The copy that asks for an update.
pub struct Build {
    pub version: Version,
    pub target: &'static str,
}

/// Where updates come from, and whose signature they need.
#[derive(Clone)]
pub struct Channel {
    feed: Url,
    key: PublicKey,
}

/// The one field that a feed of any format has.
#[derive(Deserialize)]
struct Format {
    format: u32,
}

#[derive(Deserialize)]
struct Feed {
    version: Version,
    /// By target.
    archives: HashMap<String, Archive>,
}

impl Build {
    pub fn current() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION")
                .parse()
                .expect("Cargo has parsed it"),
            target: env!("TARGET"),
        }
    }
}

impl Channel {
    /// The feed and the key are fixed by the build, so that no variable, file or flag can have another key trusted.
    pub fn built_in() -> Result<Self, Error> {
        Self::new(
            option_env!("MCPTEND_UPDATE_FEED").unwrap_or(""),
            option_env!("MCPTEND_UPDATE_KEY").unwrap_or(""),
        )
    }

    /// `key` is a minisign public key's file, or its last line.
    pub fn new(feed: &str, key: &str) -> Result<Self, Error> {
        if feed.is_empty() && key.is_empty() {
            return Err(Error::NoFeed);
        }
        let feed = Url::parse(feed)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let key = key
            .trim()
            .lines()
            .last()
            .and_then(|line| PublicKey::from_base64(line).ok());
        Ok(Self {
            feed: feed.ok_or(Error::BadBuild("MCPTEND_UPDATE_FEED"))?,
            key: key.ok_or(Error::BadBuild("MCPTEND_UPDATE_KEY"))?,
        })
    }

    /// `None` if `build` is the newest.
    pub async fn check(&self, build: &Build) -> Result<Option<Release>, Error> {
        let Feed {
            version,
            mut archives,
        } = self.read_feed().await?;
        match version.cmp_precedence(&build.version) {
            Ordering::Less => return Err(Error::Older(version)),
            Ordering::Equal => return Ok(None),
            Ordering::Greater => {}
        }
        let Some(archive) = archives.remove(build.target) else {
            let why = format!("it has no archive of {version} for {}", build.target);
            return Err(Error::BadFeed(why));
        };
        let release = Release::new(version, build.target, archive, &self.feed)?;
        Ok(Some(release))
    }

    /// Nothing in the feed is parsed until its signature holds.
    async fn read_feed(&self) -> Result<Feed, Error> {
        let text = download(&self.feed).await?;
        let signature = download(&self.signature_url()).await?;
        self.verify(&text, &signature)
            .map_err(|_| Error::Unsigned)?;
        parse_feed(&text)
    }

    fn signature_url(&self) -> Url {
        let mut url = self.feed.clone();
        url.set_path(&format!("{}.minisig", self.feed.path()));
        url
    }

    fn verify(&self, text: &[u8], signature: &[u8]) -> Result<(), minisign_verify::Error> {
        let signature = Signature::decode(&String::from_utf8_lossy(signature))?;
        let allow_legacy = true;
        self.key.verify(text, &signature, allow_legacy)
    }
}

async fn download(url: &Url) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    fetch(url, FEED_LIMIT, FEED_TIMEOUT, &mut body).await?;
    Ok(body)
}

/// The format is read by itself first, since the rest of a later one may not parse.
fn parse_feed(text: &[u8]) -> Result<Feed, Error> {
    let malformed = |error: serde_json::Error| Error::BadFeed(error.to_string());
    let Format { format } = serde_json::from_slice(text).map_err(malformed)?;
    if format != FORMAT {
        return Err(Error::BadFeed(
            "it is in a later format, so install the newest release by hand".into(),
        ));
    }
    serde_json::from_slice(text).map_err(malformed)
}
