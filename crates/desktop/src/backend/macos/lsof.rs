//! Parses the connections that the system's `lsof` lists.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::model::Connection;

/// No look-ups of names, and only internet sockets of the pids that follow. `-F` asks for one field
/// a line: the file, its type, protocol and name, and the state of TCP.
pub const ARGUMENTS: [&str; 7] = ["-nP", "-w", "-F", "ftPnT", "-a", "-i", "-p"];

/// Each line of `output` is one field, named by its first letter, and `f` starts a file.
pub fn parse(output: &str) -> Vec<Connection> {
    output.split("\nf").skip(1).filter_map(connection).collect()
}

/// `None` for a file that is no TCP or UDP socket with a port.
fn connection(file: &str) -> Option<Connection> {
    let (protocol, any_host): (_, IpAddr) = match (field(file, "P")?, field(file, "t")?) {
        ("TCP", "IPv4") => ("tcp4", Ipv4Addr::UNSPECIFIED.into()),
        ("TCP", "IPv6") => ("tcp6", Ipv6Addr::UNSPECIFIED.into()),
        ("UDP", "IPv4") => ("udp4", Ipv4Addr::UNSPECIFIED.into()),
        ("UDP", "IPv6") => ("udp6", Ipv6Addr::UNSPECIFIED.into()),
        _ => return None,
    };
    let mut ends = field(file, "n")?.split("->");
    let local = socket_address(ends.next()?, any_host)?;
    let remote = ends.next().and_then(|end| socket_address(end, any_host));
    let state = match field(file, "TST=") {
        Some(state) if protocol.starts_with("tcp") => tcp_state(state),
        _ => "",
    };
    Some(Connection {
        protocol,
        local,
        remote,
        state,
    })
}

fn field<'a>(file: &'a str, name: &str) -> Option<&'a str> {
    // The first line is the rest of the `f` field.
    let mut fields = file.lines().skip(1);
    fields.find_map(|line| line.strip_prefix(name))
}

/// Parses `127.0.0.1:53`, `[fe80::1%lo0]:443` or `*:8080`, where `*` stands for `any_host`.
fn socket_address(text: &str, any_host: IpAddr) -> Option<SocketAddr> {
    let (host, port) = text.rsplit_once(':')?;
    let host = if host == "*" {
        any_host
    } else {
        let without_zone = host.trim_matches(['[', ']']).split('%').next()?;
        without_zone.parse().ok()?
    };
    Some(SocketAddr::new(host, port.parse().ok()?))
}

fn tcp_state(state: &str) -> &'static str {
    match state {
        "ESTABLISHED" => "ESTABLISHED",
        "LISTEN" => "LISTEN",
        _ if state.starts_with("SYN") => "CONNECTING",
        _ => "CLOSING",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_socket_is_read_and_the_rest_is_passed_over() {
        let output = "p7\n\
            f3\ntIPv4\nPTCP\nn*:8080\nTST=LISTEN\nTQR=0\n\
            f4\ntIPv6\nPTCP\nn[::1]:50000->[::1]:443\nTST=ESTABLISHED\n\
            p8\n\
            f5\ntIPv4\nPUDP\nn*:*\n\
            f6\ntIPv4\nPUDP\nn127.0.0.1:53\n\
            f7\ntIPv4\nPICMP\nn*:*\n";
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
