use std::io;
use std::path::Path;

use crate::{Peer, Reader, Writer};

pub enum Listener {}

impl Listener {
    pub fn bind(_: &Path) -> io::Result<Self> {
        Err(unsupported())
    }

    pub async fn accept(&self) -> io::Result<Peer> {
        match *self {}
    }
}

pub async fn connect(_: &Path) -> io::Result<Option<(Reader, Writer)>> {
    Err(unsupported())
}

fn unsupported() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "desktop control has no back end for this platform yet")
}
