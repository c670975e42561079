//! Fetches the system's tables of sockets.

use windows::Win32::Foundation::{ERROR_INSUFFICIENT_BUFFER, NO_ERROR, WIN32_ERROR};
use windows::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, GetExtendedUdpTable, TCP_TABLE_OWNER_PID_ALL, UDP_TABLE_OWNER_PID,
};

use crate::backend::windows::sockets::{TABLES, Table};
use crate::error::{Result, failed};
use crate::model::Connection;

/// How often a table is asked for. It may grow between the call that gives its size and the next.
const ATTEMPTS: usize = 5;
/// The room that is left for such growth, in words of four bytes.
const SPARE_WORDS: usize = 1024;

/// The connections of these processes.
pub fn connections(pids: &[u32]) -> Result<Vec<Connection>> {
    let mut connections = Vec::new();
    for table in &TABLES {
        let bytes = read(table)?;
        connections.extend(table.connections(&bytes, pids));
    }
    Ok(connections)
}

fn read(table: &Table) -> Result<Vec<u8>> {
    // A call that finds the buffer too small writes the size that it needs here.
    let mut size = 0u32;
    let mut status = ERROR_INSUFFICIENT_BUFFER;
    for _ in 0..ATTEMPTS {
        let mut words = vec![0u32; size as usize / 4 + SPARE_WORDS];
        size = size_of_val(&words[..]) as u32;
        let buffer = Some(words.as_mut_ptr().cast());
        let family = table.family;
        // SAFETY: The buffer is aligned as the rows are, and has the size that is given.
        status = WIN32_ERROR(unsafe {
            if table.is_tcp() {
                GetExtendedTcpTable(buffer, &mut size, false, family, TCP_TABLE_OWNER_PID_ALL, 0)
            } else {
                GetExtendedUdpTable(buffer, &mut size, false, family, UDP_TABLE_OWNER_PID, 0)
            }
        });
        match status {
            NO_ERROR => return Ok(words.into_iter().flat_map(u32::to_le_bytes).collect()),
            ERROR_INSUFFICIENT_BUFFER => {}
            _ => break,
        }
    }
    Err(failed!(
        "The app's connections cannot be read: {}",
        status.to_hresult().message()
    ))
}
