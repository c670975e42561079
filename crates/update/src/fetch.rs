//! A download of bounded size and time.

use std::io::Write;
use std::time::Duration;

use mcptend_launch::is_this_machine;
use reqwest::{Client, redirect};
use url::Url;

use crate::error::Error;

const REDIRECT_LIMIT: usize = 5;
/// The longest that a server may stay silent.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Writes the body to `sink`. It fails if that is longer than `size_limit` bytes, or takes longer than `timeout` in all.
pub(crate) async fn fetch(
    url: &Url,
    size_limit: u64,
    timeout: Duration,
    sink: &mut impl Write,
) -> Result<(), Error> {
    let outcome = receive(url, size_limit, timeout, sink).await;
    outcome.map_err(|failure| Error::Fetch {
        file: url.path().rsplit('/').next().unwrap_or_default().into(),
        why: root_cause(&*failure),
    })
}

/// The outer errors only repeat the address.
fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}

async fn receive(
    url: &Url,
    size_limit: u64,
    timeout: Duration,
    sink: &mut impl Write,
) -> Result<(), Failure> {
    let mut response = client(url)?
        .get(url.clone())
        .timeout(timeout)
        .send()
        .await?;
    if !response.status().is_success() {
        return Err(format!("the server answers {}", response.status()).into());
    }
    let mut received = 0;
    while let Some(chunk) = response.chunk().await? {
        received += chunk.len() as u64;
        if received > size_limit {
            return Err(format!("it is larger than {size_limit} bytes").into());
        }
        sink.write_all(&chunk)?;
    }
    Ok(())
}

fn client(url: &Url) -> reqwest::Result<Client> {
    // This fails if a provider is installed already, which serves as well.
    #[expect(deprecated, reason = "it is the provider that the probe links")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .redirect(redirect::Policy::limited(REDIRECT_LIMIT))
        .user_agent("mcptend")
        .referer(false)
        .read_timeout(SILENCE_LIMIT);
    if is_this_machine(url) {
        builder = builder.no_proxy();
    }
    builder.build()
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
