use windows::Win32::Foundation::{ERROR_INSUFFICIENT_BUFFER, NO_ERROR, WIN32_ERROR};
use windows::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, GetExtendedUdpTable, TCP_TABLE_OWNER_PID_ALL, UDP_TABLE_OWNER_PID,
};

use crate::backend::windows::sockets::{TABLES, Table};
use crate::error::{Result, failed};
use crate::model::Connection;

pub fn connections(pids: &[u32]) -> Result<Vec<Connection>> {
    let each: Result<Vec<_>> = TABLES
        .iter()
        .map(|table| Ok(table.connections(&read(table)?, pids)))
        .collect();
    Ok(each?.concat())
}

/// The table may grow between the call that gives its size and the next.
fn read(table: &Table) -> Result<Vec<u8>> {
    let (mut size, mut status) = (0u32, ERROR_INSUFFICIENT_BUFFER);
    for _ in 0..5 {
        let mut words = vec![0u32; size as usize / 4 + 1024];
        size = size_of_val(&words[..]) as u32;
        let buffer = Some(words.as_mut_ptr().cast());
        // SAFETY: The buffer is aligned as the rows are, and has the size that is given.
        status = WIN32_ERROR(unsafe {
            match table.is_tcp() {
                true => GetExtendedTcpTable(
                    buffer,
                    &mut size,
                    false,
                    table.family,
                    TCP_TABLE_OWNER_PID_ALL,
                    0,
                ),
                false => GetExtendedUdpTable(
                    buffer,
                    &mut size,
                    false,
                    table.family,
                    UDP_TABLE_OWNER_PID,
                    0,
                ),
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
