//! Reads what a server publishes about signing in. It sends no credential, and registers nothing.

use std::net::IpAddr;

use mcptend_launch::{Endpoint, address_of};
use serde_json::Value;
use url::Url;

use super::client::Http;
use crate::{Failure, SignIn};

pub(super) async fn discover(endpoint: &Endpoint, server: &Url, challenge: Option<&str>) -> SignIn {
    Documents { endpoint, server }
        .read(challenge)
        .await
        .unwrap_or_else(SignIn::Broken)
}

struct Documents<'a> {
    endpoint: &'a Endpoint,
    server: &'a Url,
}

impl Documents<'_> {
    async fn read(&self, challenge: Option<&str>) -> Result<SignIn, String> {
        let named = challenge
            .and_then(|challenge| challenge.split_once("resource_metadata="))
            .map(|(_, rest)| rest);
        let named = named.and_then(|rest| {
            self.server
                .join(rest.trim_start_matches('"').split(['"', ',', ' ']).next()?)
                .ok()
        });
        let origin = with_path(self.server, "");
        let well_known =
            [self.server, &origin].map(|url| well_known(url, "oauth-protected-resource"));
        let issuer = match (self.first(named.iter().chain(&well_known)).await, &named) {
            (Ok(resource), _) => Some(self.issuer(&resource)?),
            (Err(Absence::Missing), Some(named)) => {
                return Err(format!("it names {named}, which holds no sign-in details"));
            }
            (Err(_), _) => None,
        };
        let base = issuer.as_ref().unwrap_or(&origin);
        let places = [
            self::well_known(base, "oauth-authorization-server"),
            self::well_known(base, "openid-configuration"),
            with_path(
                base,
                &format!(
                    "{}/.well-known/openid-configuration",
                    base.path().trim_end_matches('/')
                ),
            ),
        ];
        let provider = match (self.first(&places).await, issuer) {
            (Ok(provider), _) => provider,
            (Err(Absence::Missing), Some(issuer)) => {
                return Err(format!(
                    "its sign-in provider {issuer} publishes no details"
                ));
            }
            (Err(_), _) => return Ok(SignIn::Unknown),
        };
        let required = [
            "authorization_endpoint",
            "token_endpoint",
            "code_challenge_methods_supported",
        ];
        if let Some(key) = required.iter().find(|&&key| provider[key].is_null()) {
            return Err(format!("its sign-in provider's details lack {key}"));
        }
        let registers_clients = provider["registration_endpoint"].is_string()
            || provider["client_id_metadata_document_supported"] == true;
        Ok(SignIn::Offered { registers_clients })
    }

    fn issuer(&self, resource: &Value) -> Result<Url, String> {
        let url = |value: &Value| Url::parse(value.as_str()?).ok();
        match url(&resource["resource"]) {
            Some(covered) if covered.origin() != self.server.origin() => Err(format!(
                "its sign-in details are for {covered}, another address"
            )),
            _ => url(&resource["authorization_servers"][0])
                .ok_or_else(|| "its sign-in details name no provider".into()),
        }
    }

    async fn first(&self, places: impl IntoIterator<Item = &Url>) -> Result<Value, Absence> {
        let mut absence = Absence::Missing;
        for place in places {
            let http = Http::bare(place.clone(), Some(self.endpoint)).ok();
            let fetched = match http {
                Some(http) if self.may_visit(place).await => http.get_json().await,
                _ => Err(Failure::HungUp),
            };
            match fetched {
                Ok(document) if document.is_object() => return Ok(document),
                Ok(_) | Err(Failure::Status(_) | Failure::NotMcp { .. }) => {}
                Err(_) => absence = Absence::OutOfReach,
            }
        }
        Err(absence)
    }

    /// The server chooses these addresses, so it must not be able to point us into a network that it is not in.
    async fn may_visit(&self, place: &Url) -> bool {
        place.origin() == self.server.origin()
            || match reach(place).await {
                Reach::Public => place.scheme() == "https",
                inside => inside == reach(self.server).await,
            }
    }
}

enum Absence {
    Missing,
    /// We could not or would not look, so the document may well exist.
    OutOfReach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Public,
    Private,
    Loopback,
    LinkLocal,
}

async fn reach(url: &Url) -> Reach {
    if let Some(address) = address_of(url) {
        return reach_of(address);
    }
    let found = tokio::net::lookup_host((url.host_str().unwrap_or(""), 0))
        .await
        .into_iter()
        .flatten();
    found
        .map(|socket| reach_of(socket.ip().to_canonical()))
        .max()
        .unwrap_or(Reach::Public)
}

fn reach_of(address: IpAddr) -> Reach {
    match address {
        _ if address.is_loopback() || address.is_unspecified() => Reach::Loopback,
        IpAddr::V4(address) if address.is_link_local() => Reach::LinkLocal,
        IpAddr::V6(address) if address.is_unicast_link_local() => Reach::LinkLocal,
        IpAddr::V4(address)
            if address.is_private() || matches!(address.octets(), [100, 64..128, ..]) =>
        {
            Reach::Private
        }
        IpAddr::V6(address) if address.is_unique_local() => Reach::Private,
        _ => Reach::Public,
    }
}

fn well_known(url: &Url, document: &str) -> Url {
    with_path(
        url,
        &format!(
            "/.well-known/{document}{}",
            url.path().trim_end_matches('/')
        ),
    )
}

/// Also drops the login and the query, which may be credentials.
fn with_path(url: &Url, path: &str) -> Url {
    let mut bare = Url::parse(&url.origin().ascii_serialization()).unwrap_or_else(|_| url.clone());
    bare.set_path(path);
    bare
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_classed_by_how_far_they_reach() {
        for (address, expected) in [
            ("203.0.113.9", Reach::Public),
            ("10.1.2.3", Reach::Private),
            ("fd00::1", Reach::Private),
            ("0.0.0.0", Reach::Loopback),
            ("169.254.7.7", Reach::LinkLocal),
        ] {
            assert_eq!(reach_of(address.parse().unwrap()), expected, "{address}");
        }
    }

    #[test]
    fn a_well_known_address_carries_no_credential() {
        let url = Url::parse("https://me:pw@example.com/mcp/?key=k").unwrap();
        assert_eq!(
            well_known(&url, "doc").as_str(),
            "https://example.com/.well-known/doc/mcp"
        );
    }
}
