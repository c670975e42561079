//! Connections as the system's `lsof` lists them.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::model::Connection;

/// No look-ups of names, and only internet sockets of the pids that follow.
pub const ARGUMENTS: [&str; 7] = ["-nP", "-w", "-F", "ftPnT", "-a", "-i", "-p"];

/// Each line is one field, named by its first letter, and `f` starts a file.
pub fn parse(output: &str) -> Vec<Connection> {
    output.split("\nf").skip(1).filter_map(connection).collect()
}

fn connection(file: &str) -> Option<Connection> {
    let field = |name: &str| {
        file.lines()
            .skip(1)
            .find_map(|line| line.strip_prefix(name))
    };
    let (protocol, any): (_, IpAddr) = match (field("P")?, field("t")?) {
        ("TCP", "IPv4") => ("tcp4", Ipv4Addr::UNSPECIFIED.into()),
        ("TCP", "IPv6") => ("tcp6", Ipv6Addr::UNSPECIFIED.into()),
        ("UDP", "IPv4") => ("udp4", Ipv4Addr::UNSPECIFIED.into()),
        ("UDP", "IPv6") => ("udp6", Ipv6Addr::UNSPECIFIED.into()),
        _ => return None,
    };
    let mut ends = field("n")?.split("->").map(|end| {
        let (host, port) = end.rsplit_once(':')?;
        let host = if host == "*" {
            any
        } else {
            host.trim_matches(['[', ']'])
                .split('%')
                .next()?
                .parse()
                .ok()?
        };
        Some(SocketAddr::new(host, port.parse().ok()?))
    });
    let state = match field("TST=").filter(|_| protocol.starts_with("tcp")) {
        None => "",
        Some("ESTABLISHED") => "ESTABLISHED",
        Some("LISTEN") => "LISTEN",
        Some(state) if state.starts_with("SYN") => "CONNECTING",
        Some(_) => "CLOSING",
    };
    Some(Connection {
        protocol,
        local: ends.next()??,
        remote: ends.next().flatten(),
        state,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_socket_is_read_and_the_rest_is_passed_over() {
        let output = "p7\nf3\ntIPv4\nPTCP\nn*:8080\nTST=LISTEN\nTQR=0\nf4\ntIPv6\nPTCP\nn[::1]:50000->[::1]:443\n\
            TST=ESTABLISHED\np8\nf5\ntIPv4\nPUDP\nn*:*\nf6\ntIPv4\nPUDP\nn127.0.0.1:53\nf7\ntIPv4\nPICMP\nn*:*\n";
        let found: Vec<_> = parse(output)
            .iter()
            .map(|it| format!("{} {} {:?} {}", it.protocol, it.local, it.remote, it.state))
            .collect();
        let expected = [
            "tcp4 0.0.0.0:8080 None LISTEN",
            "tcp6 [::1]:50000 Some([::1]:443) ESTABLISHED",
            "udp4 127.0.0.1:53 None ",
        ];
        assert_eq!(found, expected);
    }
}
