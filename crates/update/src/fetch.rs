//! A download of bounded size and time.

use std::io::Write;
use std::time::Duration;

use mcptend_launch::is_this_machine;
use reqwest::{Client, redirect};
use url::Url;

use crate::Error;

const REDIRECT_LIMIT: usize = 5;
/// The longest that a server may stay silent.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub(crate) async fn fetch(
    url: &Url,
    size: u64,
    time: Duration,
    sink: &mut impl Write,
) -> Result<(), Error> {
    receive(url, size, time, sink).await.map_err(|failure| {
        // The outer errors only repeat the address.
        let causes = std::iter::successors(Some(&*failure as &dyn std::error::Error), |error| {
            error.source()
        });
        let file = url.path().rsplit('/').next().unwrap_or_default().into();
        Error::Fetch {
            file,
            why: causes.last().map(ToString::to_string).unwrap_or_default(),
        }
    })
}

async fn receive(
    url: &Url,
    size: u64,
    time: Duration,
    sink: &mut impl Write,
) -> Result<(), Failure> {
    let mut response = client(url)?.get(url.clone()).timeout(time).send().await?;
    if !response.status().is_success() {
        return Err(format!("the server answers {}", response.status()).into());
    }
    let mut room = size;
    while let Some(chunk) = response.chunk().await? {
        room = room
            .checked_sub(chunk.len() as u64)
            .ok_or_else(|| format!("it is larger than {size} bytes"))?;
        sink.write_all(&chunk)?;
    }
    Ok(())
}

fn client(url: &Url) -> reqwest::Result<Client> {
    #[expect(deprecated, reason = "it is the provider that the probe links")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder().redirect(redirect::Policy::limited(REDIRECT_LIMIT));
    let builder = builder
        .user_agent("mcptend")
        .referer(false)
        .read_timeout(SILENCE_LIMIT);
    if is_this_machine(url) {
        builder.no_proxy()
    } else {
        builder
    }
    .build()
}

#[tokio::test]
async fn a_server_that_never_answers_is_given_up() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/feed.json", silent.local_addr().unwrap())
        .parse()
        .unwrap();
    let error = fetch(&url, 10, Duration::from_millis(50), &mut Vec::new())
        .await
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("feed.json could not be fetched") && error.contains("timed out"),
        "{error}"
    );
}
