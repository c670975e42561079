//! The feed, and the one key that may sign it.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::time::Duration;

use minisign_verify::{PublicKey, Signature};
use semver::Version;
use serde::Deserialize;
use url::Url;

use crate::Error;
use crate::fetch::fetch;
use crate::release::{Archive, Release};

const FORMAT: u32 = 1;
const FEED_LIMIT: u64 = 64 << 10;
const FEED_TIME: Duration = Duration::from_secs(20);

/// The copy that asks for an update.
pub struct Build {
    pub version: Version,
    pub target: &'static str,
}

#[derive(Clone)]
pub struct Channel {
    feed: Url,
    key: PublicKey,
}

#[derive(Deserialize)]
struct Format {
    format: u32,
}

#[derive(Deserialize)]
struct Feed {
    version: Version,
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
    /// Both are fixed by the build, so that no variable, file or flag can have another key trusted.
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
            Ordering::Less => Err(Error::Older(version)),
            Ordering::Equal => Ok(None),
            Ordering::Greater => {
                let missing = || {
                    Error::BadFeed(format!(
                        "it has no archive of {version} for {}",
                        build.target
                    ))
                };
                let archive = archives.remove(build.target).ok_or_else(missing)?;
                Release::new(version, build.target, archive, &self.feed).map(Some)
            }
        }
    }

    /// Nothing in it is parsed until its signature holds.
    async fn read_feed(&self) -> Result<Feed, Error> {
        let (mut text, mut signature, mut beside) = (Vec::new(), Vec::new(), self.feed.clone());
        beside.set_path(&format!("{}.minisig", self.feed.path()));
        fetch(&self.feed, FEED_LIMIT, FEED_TIME, &mut text).await?;
        fetch(&beside, FEED_LIMIT, FEED_TIME, &mut signature).await?;
        Signature::decode(&String::from_utf8_lossy(&signature))
            .and_then(|signature| self.key.verify(&text, &signature, true))
            .map_err(|_| Error::Unsigned)?;
        let malformed = |error: serde_json::Error| Error::BadFeed(error.to_string());
        if serde_json::from_slice::<Format>(&text)
            .map_err(malformed)?
            .format
            != FORMAT
        {
            return Err(Error::BadFeed(
                "it is in a later format, so install the newest release by hand".into(),
            ));
        }
        serde_json::from_slice(&text).map_err(malformed)
    }
}
