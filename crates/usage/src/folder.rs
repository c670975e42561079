//! Reads what is new in a folder of history files.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use ruzstd::decoding::StreamingDecoder;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::MAX_RECORD;
use crate::digest::Digest;
use crate::formats::{Parse, Transcripts};
use crate::ledger::Pass;
use crate::lines::Sieve;
use crate::tally::Counter;

const MAX_DEPTH: usize = 10;
/// This much of what was read is read again, to see that it is still there and to number identical lines rightly.
const OVERLAP: u64 = 4096;
/// The coarsest file systems round times to this.
const CLOCK_SLACK_SECONDS: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// Of the size and the times. While it holds, the file is not opened.
    stamp: Digest,
    offset: u64,
    /// Of the overlap before the offset.
    tail: Digest,
}

pub fn read_transcripts(pass: &mut Pass, transcripts: &Transcripts) {
    let mut sieve = Sieve::new(transcripts.clues);
    walk(pass, transcripts.is_one, |pass, path, metadata| {
        let key = Digest::of(&[path.as_os_str().as_encoded_bytes()]);
        let times = [
            metadata.modified().unwrap_or(UNIX_EPOCH),
            last_change(metadata),
        ]
        .map(nanoseconds);
        let stamp = Digest::of(&[&metadata.len().to_le_bytes(), times.as_flattened()]);
        let bookmark = match pass.before.files.get(&key) {
            Some(&before) if before.stamp == stamp => before,
            before => {
                let count = counting(&mut pass.counter, transcripts.parse);
                let (offset, tail) = read_transcript(path, before, &mut sieve, count)?;
                Bookmark {
                    stamp,
                    offset,
                    tail,
                }
            }
        };
        pass.after.files.insert(key, bookmark);
        Ok(())
    });
}

pub fn read_fragments(pass: &mut Pass, parse: Parse) {
    let seconds = |time: SystemTime| {
        time.duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs()
    };
    let settled = seconds(SystemTime::now()).saturating_sub(CLOCK_SLACK_SECONDS);
    let is_json = |path: &Path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    };
    walk(pass, is_json, |pass, path, metadata| {
        let changed = seconds(last_change(metadata));
        if Some(changed) >= pass.before.read_until {
            read_whole(File::open(path)?, counting(&mut pass.counter, parse))?;
        }
        pass.after.read_until = pass.after.read_until.max(Some(settled.min(changed + 1)));
        Ok(())
    });
    if pass.unread.is_some() {
        pass.after.read_until = pass
            .after
            .read_until
            .and(pass.before.read_until.or(Some(0)));
    }
}

/// Visits regular files only, since opening a named pipe would wait for ever. Names go in order, so that an original
/// comes before its later copy.
fn walk(
    pass: &mut Pass,
    is_wanted: fn(&Path) -> bool,
    mut visit: impl FnMut(&mut Pass, &Path, &Metadata) -> io::Result<()>,
) {
    let entries = WalkDir::new(&pass.source.path)
        .follow_links(true)
        .max_depth(MAX_DEPTH);
    for entry in entries.sort_by(|one, other| one.path().as_os_str().cmp(other.path().as_os_str()))
    {
        let (path, outcome): (PathBuf, io::Result<()>) = match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                let outcome = entry
                    .path()
                    .metadata()
                    .and_then(|metadata| visit(pass, entry.path(), &metadata));
                (entry.into_path(), outcome)
            }
            Ok(_) => continue,
            // A loop of links has no I/O error, and hides nothing.
            Err(error) => (
                error.path().unwrap_or(&pass.source.path).into(),
                error.into_io_error().map_or(Ok(()), Err),
            ),
        };
        if let Err(error) = outcome
            && !matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            )
        {
            pass.note(path, error);
        }
    }
}

/// A call without an id is known by its record, and by how many identical records came before it.
fn counting(counter: &mut Counter, parse: Parse) -> impl FnMut(&[u8]) {
    let mut repeats = HashMap::<Digest, u64>::new();
    move |record| {
        for call in parse(record).unwrap_or_default().calls {
            let id = call.id.unwrap_or_else(|| {
                let text = Digest::of(&[record.trim_ascii()]);
                let earlier = repeats
                    .entry(text)
                    .and_modify(|earlier| *earlier += 1)
                    .or_default();
                Digest::of(&[text.as_str().as_bytes(), &earlier.to_le_bytes()])
            });
            counter.count(id, call.name, call.time);
        }
    }
}

/// Returns the offset to go on from, and its tail. Only a plain file of lines can be taken up in the middle.
fn read_transcript(
    path: &Path,
    before: Option<&Bookmark>,
    sieve: &mut Sieve,
    count: impl FnMut(&[u8]),
) -> io::Result<(u64, Digest)> {
    let mut file = File::open(path)?;
    let offset = match path.extension().and_then(|extension| extension.to_str()) {
        Some("json") => read_whole(&file, count).map(|()| 0)?,
        Some("zst") => {
            let text = StreamingDecoder::new(BufReader::new(&file)).map_err(io::Error::other)?;
            sieve.sift(text, count).map(|_| 0)?
        }
        _ => {
            let intact = before
                .filter(|before| tail(&file, before.offset).is_ok_and(|tail| tail == before.tail));
            let start = intact.map_or(0, |before| before.offset.saturating_sub(OVERLAP));
            file.seek(SeekFrom::Start(start))?;
            start + sieve.sift(&file, count)?
        }
    };
    Ok((offset, tail(&file, offset)?))
}

fn read_whole(file: impl Read, mut count: impl FnMut(&[u8])) -> io::Result<()> {
    let mut text = Vec::new();
    file.take(MAX_RECORD as u64).read_to_end(&mut text)?;
    count(&text);
    Ok(())
}

fn tail(mut file: &File, offset: u64) -> io::Result<Digest> {
    let mut text = Vec::with_capacity(OVERLAP as usize);
    file.seek(SeekFrom::Start(offset.saturating_sub(OVERLAP)))?;
    file.take(offset.min(OVERLAP)).read_to_end(&mut text)?;
    // A file that was put in another's place may differ anywhere.
    #[cfg(unix)]
    text.extend(std::os::unix::fs::MetadataExt::ino(&file.metadata()?).to_le_bytes());
    Ok(Digest::of(&[&text]))
}

/// Unlike the time of modification, this one moves on when a file is restored from a backup.
fn last_change(metadata: &Metadata) -> SystemTime {
    #[cfg(unix)]
    let time = {
        use std::os::unix::fs::MetadataExt;
        let time = jiff::Timestamp::new(metadata.ctime(), metadata.ctime_nsec() as i32);
        time.ok().and_then(|time| SystemTime::try_from(time).ok())
    };
    #[cfg(not(unix))]
    let time = metadata.modified().ok().max(metadata.created().ok());
    time.unwrap_or(UNIX_EPOCH)
}

fn nanoseconds(time: SystemTime) -> [u8; 16] {
    time.duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_nanos()
        .to_le_bytes()
}
