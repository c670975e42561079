//! Sends HTTP requests that never leave the configured origin.

use std::sync::Arc;
use std::time::Duration;

use mcptend_launch::{Endpoint, HeaderEncoding, Variables, is_this_machine};
use mcptend_process::excerpt;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION, USER_AGENT};
use reqwest::{Certificate, ClientBuilder, Method, NoProxy, Proxy, Response, StatusCode, redirect};
use rustls::crypto::CryptoProvider;
use serde_json::Value;
use tokio::time::timeout;
use tracing::debug;
use url::Url;

use super::certificates::{read_bundles, system_roots_despite_variable, trusting_self_signed};
use super::response::{JSON, header, network_failure, read_body, require_success};
use crate::observation::{Failure, NetworkFault};

const REDIRECT_LIMIT: usize = 5;

/// A client for one URL.
#[derive(Clone)]
pub(super) struct Http {
    client: reqwest::Client,
    pub url: Url,
    /// Sent with every request.
    pub headers: HeaderMap,
}

impl Http {
    /// A client that sends what the agent would. `command_headers` win over the endpoint's own.
    pub fn new(
        endpoint: &Endpoint,
        command_headers: &Variables,
        user_agent: &str,
    ) -> Result<Self, Failure> {
        let url = Url::parse(endpoint.url.expose())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && !endpoint.is_url_refused)
            .ok_or(Failure::BadRequest { header: None })?;
        let mut http = Self::without_headers(url, Some(endpoint))?;

        let headers = std::iter::once((USER_AGENT.as_str(), user_agent))
            .chain(endpoint.headers.iter())
            .chain(command_headers.iter());
        for (name, value) in headers {
            let header_name = HeaderName::try_from(name).map_err(|_| bad_header(name))?;
            let value = if endpoint.trims_headers {
                value.trim_ascii()
            } else {
                value
            };
            let value = encode_header_value(value, endpoint.header_encoding)
                .ok_or_else(|| bad_header(name))?;
            http.headers.insert(header_name, value);
        }
        Ok(http)
    }

    /// A client that takes nothing from the endpoint but its proxy and its trust in certificates.
    pub fn without_headers(url: Url, endpoint: Option<&Endpoint>) -> Result<Self, Failure> {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but cross-compiles and starts at once"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder().redirect(redirect::Policy::none());
        if is_this_machine(&url) {
            builder = builder.no_proxy();
        } else if let Some(endpoint) = endpoint {
            builder = with_proxy(builder, endpoint, &url)?;
        }
        if url.scheme() == "http" {
            // Loading the system's roots takes longer than a whole local probe.
            builder = builder.tls_certs_only([]);
        } else if let Some(endpoint) = endpoint {
            builder = with_trust(builder, endpoint);
        }
        Ok(Self {
            client: builder.build().map_err(network_failure)?,
            url,
            headers: HeaderMap::new(),
        })
    }

    /// Sends a request, and follows only the redirects that keep the method and the origin.
    pub async fn request(
        &self,
        method: Method,
        extra_headers: &[(&'static str, &str)],
        body: Option<&Value>,
    ) -> Result<Response, Failure> {
        let mut headers = self.headers.clone();
        for &(name, value) in extra_headers {
            let value = HeaderValue::try_from(value).map_err(|_| bad_header(name))?;
            headers.insert(name, value);
        }
        if body.is_some() {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
        }

        let mut url = self.url.clone();
        let mut redirects = 0;
        loop {
            let response = self.send(&method, &url, &headers, body).await?;
            let Some(target) = redirect_target(&response, &url) else {
                return Ok(response);
            };
            let status = response.status();
            let same_origin = target.origin() == self.url.origin();
            // The statuses before 307 let a client turn its request into a GET.
            let keeps_method = method == Method::GET || status >= StatusCode::TEMPORARY_REDIRECT;
            if !same_origin || !keeps_method || redirects == REDIRECT_LIMIT {
                return Err(Failure::Redirected {
                    status: status.as_u16(),
                    to: target.into(),
                    same_origin,
                });
            }
            url = target;
            redirects += 1;
        }
    }

    /// One request and its response, which may be a redirect.
    async fn send(
        &self,
        method: &Method,
        url: &Url,
        headers: &HeaderMap,
        body: Option<&Value>,
    ) -> Result<Response, Failure> {
        let mut request = self
            .client
            .request(method.clone(), url.clone())
            .headers(headers.clone());
        if let Some(body) = body {
            request = request.body(body.to_string());
        }
        debug!(
            "{method} {}, with headers: {}",
            url_for_log(url),
            Vec::from_iter(headers.keys().map(HeaderName::as_str)).join(", "),
        );
        let outcome = request.send().await.map_err(network_failure);
        match &outcome {
            Ok(response) => debug!("{method} {} got {}", url_for_log(url), response.status()),
            Err(Failure::Network(_, cause)) => {
                debug!("{method} {} failed: {cause}", url_for_log(url));
            }
            Err(_) => {}
        }
        outcome
    }

    pub async fn get_json(&self) -> Result<Value, Failure> {
        let response = self.request(Method::GET, &[("accept", JSON)], None).await?;
        let response = require_success(response).await?;
        let body = read_body(response).await?;
        serde_json::from_slice(&body).map_err(|_| Failure::NotMcp {
            content_type: String::new(),
            body: excerpt(&body),
        })
    }
}

/// Asks an agent's own service on this machine for a JSON document.
pub async fn fetch_local(url: &str, limit: Duration) -> Option<Value> {
    let url = Url::parse(url).ok().filter(is_this_machine)?;
    let http = Http::without_headers(url, None).ok()?;
    let fetched = timeout(limit, http.get_json()).await.ok()?;
    fetched.ok()
}

fn bad_header(name: &str) -> Failure {
    Failure::BadRequest {
        header: Some(name.into()),
    }
}

/// `None` if the text has a character that the encoding lacks, or that no header may hold.
fn encode_header_value(text: &str, encoding: HeaderEncoding) -> Option<HeaderValue> {
    let bytes: Vec<u8> = match encoding {
        HeaderEncoding::Ascii if !text.is_ascii() => return None,
        HeaderEncoding::Latin1AsUtf8 if text.chars().any(|c| c > '\u{ff}') => return None,
        HeaderEncoding::Ascii | HeaderEncoding::Latin1AsUtf8 | HeaderEncoding::Utf8 => text.into(),
        HeaderEncoding::Latin1 => text
            .chars()
            .map(|c| u8::try_from(c).ok())
            .collect::<Option<_>>()?,
    };
    HeaderValue::from_bytes(&bytes).ok()
}

fn with_proxy(
    builder: ClientBuilder,
    endpoint: &Endpoint,
    url: &Url,
) -> Result<ClientBuilder, Failure> {
    let Some(proxies) = &endpoint.proxies else {
        return Ok(builder.no_proxy());
    };
    let Some(address) = proxies.get(&format!("{}_proxy", url.scheme())) else {
        return Ok(builder);
    };
    // The error is not quoted, since the address may hold a password.
    let proxy = Proxy::all(address)
        .map_err(|_| Failure::Network(NetworkFault::Proxy, "its address is not a URL".into()))?;
    let exempt = proxies.get("no_proxy").and_then(NoProxy::from_string);
    Ok(builder.proxy(proxy.no_proxy(exempt)))
}

fn with_trust(builder: ClientBuilder, endpoint: &Endpoint) -> ClientBuilder {
    if !endpoint.verifies_certificates {
        return builder.tls_danger_accept_invalid_certs(true);
    }
    let listed = read_bundles(&endpoint.extra_roots);
    let system = system_roots_despite_variable(endpoint);
    if endpoint.takes_self_signed
        && !listed.is_empty()
        && let Some(provider) = CryptoProvider::get_default()
        && let Ok(config) = trusting_self_signed(listed.clone(), &system, Arc::clone(provider))
    {
        return builder.tls_backend_preconfigured(config);
    }
    let roots = listed.iter().chain(&system);
    let roots = roots.filter_map(|der| Certificate::from_der(der).ok());
    if system.is_empty() {
        builder.tls_certs_merge(roots)
    } else {
        builder.tls_certs_only(roots)
    }
}

fn redirect_target(response: &Response, requested: &Url) -> Option<Url> {
    if !response.status().is_redirection() {
        return None;
    }
    requested.join(header(response, LOCATION)?).ok()
}

/// Leaves out the login and the query. They may hold a credential that masking does not know, such
/// as the session id in an address that the server chose.
fn url_for_log(url: &Url) -> String {
    let origin = url.origin().ascii_serialization();
    let query = if url.query().is_some() { "?…" } else { "" };
    format!("{origin}{}{query}", url.path())
}

#[test]
fn a_logged_url_has_no_login_and_no_query() {
    let url = Url::parse("https://me:pw@example.com:8443/mcp?key=k").unwrap();
    assert_eq!(url_for_log(&url), "https://example.com:8443/mcp?…");
}
