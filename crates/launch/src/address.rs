//! Where a URL leads, as far as that can be told without a look-up.

use std::net::{IpAddr, Ipv4Addr};

use url::{Host, Url};

/// The IP address that a URL spells out, or that `localhost` stands for.
pub fn address_of(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.to_canonical()),
        Host::Domain(name) if is_localhost(name) => Some(Ipv4Addr::LOCALHOST.into()),
        Host::Domain(_) => None,
    }
}

pub fn is_this_machine(url: &Url) -> bool {
    address_of(url).is_some_and(|address| address.is_loopback() || address.is_unspecified())
}

fn is_localhost(name: &str) -> bool {
    name == "localhost" || name.ends_with(".localhost")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_host_tells_this_machine() {
        let is_here = |host| is_this_machine(&format!("http://{host}/mcp").parse().unwrap());
        for host in [
            "LocalHost:80",
            "notes.localhost",
            "127.0.0.2",
            "0.0.0.0",
            "[::1]",
            "[::ffff:127.0.0.1]",
        ] {
            assert!(is_here(host), "{host}");
        }
        for host in [
            "localhost.example.com",
            "127.example.com",
            "localhost@example.com",
            "192.0.2.1",
        ] {
            assert!(!is_here(host), "{host}");
        }
    }
}
