//! Parses the system's tables of sockets, as `tcpmib.h` and `udpmib.h` lay them out: a count, then
//! rows that end in a pid.

use std::net::{IpAddr, SocketAddr};

use crate::model::Connection;

const IPV4: u32 = 2;
const IPV6: u32 = 23;

// Some values of `MIB_TCP_STATE`.
const LISTEN: u8 = 2;
const SYN_SENT: u8 = 3;
const SYN_RECEIVED: u8 = 4;
const ESTABLISHED: u8 = 5;

/// The layout of one of the tables.
pub struct Table {
    pub protocol: &'static str,
    /// The address family to ask the system for.
    pub family: u32,
    row_size: usize,
    local: AddressOffsets,
    tcp: Option<TcpOffsets>,
}

/// Where in a row an address and its port start.
struct AddressOffsets {
    host: usize,
    port: usize,
}

/// Where in a row the fields start that only TCP has.
struct TcpOffsets {
    remote: AddressOffsets,
    state: usize,
}

pub const TABLES: [Table; 4] = [
    Table {
        protocol: "tcp4",
        family: IPV4,
        row_size: 24,
        local: AddressOffsets { host: 4, port: 8 },
        tcp: Some(TcpOffsets {
            remote: AddressOffsets { host: 12, port: 16 },
            state: 0,
        }),
    },
    Table {
        protocol: "tcp6",
        family: IPV6,
        row_size: 56,
        local: AddressOffsets { host: 0, port: 20 },
        tcp: Some(TcpOffsets {
            remote: AddressOffsets { host: 24, port: 44 },
            state: 48,
        }),
    },
    Table {
        protocol: "udp4",
        family: IPV4,
        row_size: 12,
        local: AddressOffsets { host: 0, port: 4 },
        tcp: None,
    },
    Table {
        protocol: "udp6",
        family: IPV6,
        row_size: 28,
        local: AddressOffsets { host: 0, port: 20 },
        tcp: None,
    },
];

impl Table {
    pub fn is_tcp(&self) -> bool {
        self.tcp.is_some()
    }

    /// The connections of these processes, out of a table that holds those of all.
    pub fn connections(&self, table: &[u8], pids: &[u32]) -> Vec<Connection> {
        let Some((count, rows)) = table.split_first_chunk() else {
            return Vec::new();
        };
        let count = u32::from_le_bytes(*count) as usize;
        rows.chunks_exact(self.row_size)
            .take(count)
            .filter(|row| pids.contains(&self.pid(row)))
            .map(|row| self.connection(row))
            .collect()
    }

    fn pid(&self, row: &[u8]) -> u32 {
        u32::from_le_bytes(bytes(row, self.row_size - size_of::<u32>()))
    }

    fn connection(&self, row: &[u8]) -> Connection {
        let mut connection = Connection {
            protocol: self.protocol,
            local: self.address(row, &self.local),
            remote: None,
            state: "",
        };
        if let Some(tcp) = &self.tcp {
            let state = row[tcp.state];
            connection.state = state_name(state);
            if state != LISTEN {
                connection.remote = Some(self.address(row, &tcp.remote));
            }
        }
        connection
    }

    fn address(&self, row: &[u8], offsets: &AddressOffsets) -> SocketAddr {
        let host: IpAddr = if self.family == IPV4 {
            bytes::<4>(row, offsets.host).into()
        } else {
            bytes::<16>(row, offsets.host).into()
        };
        SocketAddr::new(host, u16::from_be_bytes(bytes(row, offsets.port)))
    }
}

fn state_name(state: u8) -> &'static str {
    match state {
        LISTEN => "LISTEN",
        SYN_SENT | SYN_RECEIVED => "CONNECTING",
        ESTABLISHED => "ESTABLISHED",
        _ => "CLOSING",
    }
}

fn bytes<const N: usize>(row: &[u8], start: usize) -> [u8; N] {
    std::array::from_fn(|index| row[start + index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_apps_rows_are_read() {
        let row = |state, pid| {
            [
                [state, 0, 0, 0],
                [127, 0, 0, 1],
                [0x1f, 0x90, 0, 0],
                [127, 0, 0, 2],
                [1, 187, 0, 0],
                [pid, 0, 0, 0],
            ]
        };
        // The last row lies beyond the count of three.
        let table = [
            &[[3, 0, 0, 0]][..],
            &row(5, 7),
            &row(5, 8),
            &row(2, 7),
            &row(5, 7),
        ]
        .concat()
        .concat();
        let found = TABLES[0].connections(&table, &[7]);
        let found: Vec<_> = found
            .iter()
            .map(|it| format!("{} {:?} {}", it.local, it.remote, it.state))
            .collect();
        assert_eq!(
            found,
            [
                "127.0.0.1:8080 Some(127.0.0.2:443) ESTABLISHED",
                "127.0.0.1:8080 None LISTEN"
            ]
        );
    }

    #[test]
    fn a_table_of_any_length_is_read_within_its_bounds() {
        for table in &TABLES {
            for length in 0..130 {
                let found = table.connections(&vec![0xff; length], &[u32::MAX]);
                assert_eq!(found.len(), length.saturating_sub(4) / table.row_size);
            }
        }
    }
}
