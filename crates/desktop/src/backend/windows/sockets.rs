//! The system's tables of sockets, as `tcpmib.h` and `udpmib.h` lay them out: a count, then rows that end in a pid.

use std::net::{IpAddr, SocketAddr};

use crate::model::Connection;

pub struct Table {
    pub protocol: &'static str,
    pub family: u32,
    row: usize,
    /// Where an address and its port start.
    local: (usize, usize),
    /// The same for the other end, and where the state is. Only TCP has them.
    remote: Option<((usize, usize), usize)>,
}

const IPV4: u32 = 2;
const IPV6: u32 = 23;
pub const TABLES: [Table; 4] = [
    Table {
        protocol: "tcp4",
        family: IPV4,
        row: 24,
        local: (4, 8),
        remote: Some(((12, 16), 0)),
    },
    Table {
        protocol: "tcp6",
        family: IPV6,
        row: 56,
        local: (0, 20),
        remote: Some(((24, 44), 48)),
    },
    Table {
        protocol: "udp4",
        family: IPV4,
        row: 12,
        local: (0, 4),
        remote: None,
    },
    Table {
        protocol: "udp6",
        family: IPV6,
        row: 28,
        local: (0, 20),
        remote: None,
    },
];

impl Table {
    pub fn is_tcp(&self) -> bool {
        self.remote.is_some()
    }

    /// It holds every app's sockets, so only those of these processes are taken.
    pub fn connections(&self, table: &[u8], pids: &[u32]) -> Vec<Connection> {
        let Some((count, rows)) = table.split_first_chunk() else {
            return Vec::new();
        };
        let rows = rows
            .chunks_exact(self.row)
            .take(u32::from_le_bytes(*count) as usize);
        let own = rows.filter(|row| pids.contains(&u32::from_le_bytes(bytes(row, self.row - 4))));
        own.map(|row| self.connection(row)).collect()
    }

    fn connection(&self, row: &[u8]) -> Connection {
        let end = |(address, port)| {
            let host: IpAddr = if self.family == IPV4 {
                bytes::<4>(row, address).into()
            } else {
                bytes::<16>(row, address).into()
            };
            SocketAddr::new(host, u16::from_be_bytes(bytes(row, port)))
        };
        let state = match self.remote.map(|(_, state)| row[state]) {
            None => "",
            Some(2) => "LISTEN",
            Some(3 | 4) => "CONNECTING",
            Some(5) => "ESTABLISHED",
            Some(_) => "CLOSING",
        };
        let remote = self
            .remote
            .filter(|_| state != "LISTEN")
            .map(|(remote, _)| end(remote));
        Connection {
            protocol: self.protocol,
            local: end(self.local),
            remote,
            state,
        }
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
        for (table, length) in TABLES
            .iter()
            .flat_map(|table| (0..130).map(move |length| (table, length)))
        {
            assert_eq!(
                table.connections(&vec![0xff; length], &[u32::MAX]).len(),
                length.saturating_sub(4) / table.row
            );
        }
    }
}
