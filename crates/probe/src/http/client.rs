//! Requests that never leave the configured origin, and responses of bounded size.

use std::error::Error;
use std::time::Duration;

use mcptend_launch::{Endpoint, Variables, is_this_machine};
use reqwest::header::{
    CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION, USER_AGENT, WWW_AUTHENTICATE,
};
use reqwest::{Certificate, Method, Response, redirect};
use serde_json::Value;
use url::Url;

use crate::{Failure, MESSAGE_LIMIT, NetworkFault, SignIn, Status, excerpt};

const REDIRECT_LIMIT: usize = 5;

#[derive(Clone)]
pub(super) struct Http {
    client: reqwest::Client,
    pub url: Url,
    pub headers: HeaderMap,
}

impl Http {
    pub fn new(endpoint: &Endpoint, made: &Variables, user_agent: &str) -> Result<Self, Failure> {
        let url = Url::parse(endpoint.url.expose())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut http = Self::bare(
            url.ok_or(Failure::BadRequest { header: None })?,
            Some(endpoint),
        )?;
        for (name, value) in [(USER_AGENT.as_str(), user_agent)]
            .into_iter()
            .chain(endpoint.headers.iter())
            .chain(made.iter())
        {
            let header = HeaderName::try_from(name)
                .ok()
                .zip(header_value(value, endpoint.has_latin1_headers));
            let (name, value) = header.ok_or_else(|| Failure::BadRequest {
                header: Some(name.into()),
            })?;
            http.headers.insert(name, value);
        }
        Ok(http)
    }

    /// Sends none of the endpoint's headers, and takes only its trust in certificates.
    pub fn bare(url: Url, endpoint: Option<&Endpoint>) -> Result<Self, Failure> {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but cross-compiles and starts at once"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder().redirect(redirect::Policy::none());
        if is_this_machine(&url) {
            builder = builder.no_proxy();
        }
        if url.scheme() == "http" {
            // Loading the system's roots takes longer than a whole local probe.
            builder = builder.tls_certs_only([]);
        } else if let Some(endpoint) = endpoint {
            let bundle = endpoint
                .extra_roots
                .as_ref()
                .filter(|path| path.is_file())
                .and_then(|path| std::fs::read(path).ok());
            let roots = bundle
                .and_then(|bundle| Certificate::from_pem_bundle(&bundle).ok())
                .unwrap_or_default();
            builder = builder
                .tls_certs_merge(roots)
                .tls_danger_accept_invalid_certs(!endpoint.verifies_certificates);
        }
        Ok(Self {
            client: builder.build().map_err(network_failure)?,
            url,
            headers: HeaderMap::new(),
        })
    }

    /// Follows only the redirects that keep the method and the origin.
    pub async fn request(
        &self,
        method: Method,
        extra: &[(&'static str, &str)],
        body: Option<&Value>,
    ) -> Result<Response, Failure> {
        let mut headers = self.headers.clone();
        let content_type = body.map(|_| (CONTENT_TYPE.as_str(), "application/json"));
        for &(name, value) in extra.iter().chain(&content_type) {
            headers.insert(
                name,
                value.try_into().map_err(|_| Failure::BadRequest {
                    header: Some(name.into()),
                })?,
            );
        }
        let (mut url, mut redirects) = (self.url.clone(), 0);
        loop {
            let mut request = self
                .client
                .request(method.clone(), url.clone())
                .headers(headers.clone());
            if let Some(body) = body {
                request = request.body(body.to_string());
            }
            let response = request.send().await.map_err(network_failure)?;
            let status = response.status().as_u16();
            let location =
                header(&response, LOCATION.as_str()).and_then(|location| url.join(location).ok());
            let Some(to) = location.filter(|_| response.status().is_redirection()) else {
                return Ok(response);
            };
            let same_origin = to.origin() == self.url.origin();
            if !same_origin
                || (method != Method::GET && status < 307)
                || redirects == REDIRECT_LIMIT
            {
                return Err(Failure::Redirected {
                    status,
                    to: to.into(),
                    same_origin,
                });
            }
            (url, redirects) = (to, redirects + 1);
        }
    }

    pub async fn get_json(&self) -> Result<Value, Failure> {
        let body = read(
            require_success(
                self.request(Method::GET, &[("accept", "application/json")], None)
                    .await?,
            )
            .await?,
        )
        .await?;
        serde_json::from_slice(&body).map_err(|_| Failure::NotMcp {
            content_type: String::new(),
            body: excerpt(&body),
        })
    }
}

fn header_value(text: &str, is_latin1: bool) -> Option<HeaderValue> {
    let text = text.trim_ascii();
    let bytes: Vec<u8> = if is_latin1 {
        text.chars()
            .map(|c| u8::try_from(c).ok())
            .collect::<Option<_>>()?
    } else {
        text.into()
    };
    HeaderValue::from_bytes(&bytes).ok()
}

/// Asks an agent's own service on this machine for a JSON document.
pub async fn fetch_local(url: &str, limit: Duration) -> Option<Value> {
    let url = Url::parse(url).ok().filter(is_this_machine)?;
    tokio::time::timeout(limit, Http::bare(url, None).ok()?.get_json())
        .await
        .ok()?
        .ok()
}

pub(super) fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

pub(super) fn content_type(response: &Response) -> String {
    header(response, CONTENT_TYPE.as_str())
        .and_then(|value| value.split(';').next())
        .unwrap_or("")
        .trim()
        .to_lowercase()
}

pub(super) async fn require_success(response: Response) -> Result<Response, Failure> {
    if response.status().is_success() {
        return Ok(response);
    }
    let (code, challenge) = (
        response.status().as_u16(),
        header(&response, WWW_AUTHENTICATE.as_str()).map(str::to_owned),
    );
    Err(Failure::Status(Status {
        code,
        challenge,
        body: glimpse(response).await,
        sign_in: SignIn::Unknown,
    }))
}

pub(super) async fn not_mcp(response: Response) -> Failure {
    Failure::NotMcp {
        content_type: content_type(&response),
        body: glimpse(response).await,
    }
}

/// A body that only explains a failure is not worth waiting for.
async fn glimpse(response: Response) -> String {
    let body = tokio::time::timeout(Duration::from_millis(500), read(response)).await;
    excerpt(&body.ok().and_then(Result::ok).unwrap_or_default())
}

pub(super) async fn read(mut response: Response) -> Result<Vec<u8>, Failure> {
    let mut body = Vec::new();
    loop {
        match response.chunk().await {
            Ok(Some(chunk)) if body.len() + chunk.len() > MESSAGE_LIMIT => {
                return Err(Failure::Flooded);
            }
            Ok(Some(chunk)) => body.extend(chunk),
            Err(error) if body.is_empty() => return Err(network_failure(error)),
            // Agents put up with a server that ends a body by dropping the TLS connection.
            Ok(None) | Err(_) => return Ok(body),
        }
    }
}

fn network_failure(error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let causes: Vec<String> = causes.map(ToString::to_string).collect();
    let story = causes.join(": ").to_lowercase();
    let signs = [
        ("tunnel", NetworkFault::Proxy),
        ("dns error", NetworkFault::UnknownHost),
        ("refused", NetworkFault::Refused),
        ("certificate", NetworkFault::Certificate),
        ("corrupt message", NetworkFault::NotTls),
    ];
    let fault = signs
        .into_iter()
        .find(|(sign, _)| story.contains(sign))
        .map_or(NetworkFault::Other, |(_, fault)| fault);
    Failure::Network(fault, causes.last().cloned().unwrap_or_default())
}
