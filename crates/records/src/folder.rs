//! Reads what is new in a folder of history files.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ruzstd::decoding::StreamingDecoder;
use walkdir::WalkDir;

use crate::bookmarks::FileBookmark;
use crate::digest::Digest;
use crate::formats::layout::{Parse, Reader, Transcripts, each_alone};
use crate::lines::{LineFilter, Next};
use crate::pass::{Harvest, Pass};
use crate::source::MAX_RECORD;

const MAX_DEPTH: usize = 10;
/// This much of what was read is read again, to see that it is still there and to number identical lines rightly.
const OVERLAP: u64 = 4096;
/// So much of a log is read again, since what a line means depends on those before it.
const LOG_OVERLAP: u64 = 256 << 10;
/// Only so much of a log's end is read. A log can grow to gigabytes.
const LOG_LIMIT: u64 = 8 << 20;
/// The coarsest file systems round times to this.
const CLOCK_SLACK_SECONDS: u64 = 2;

/// Reads a folder with a file for each conversation.
pub fn read_transcripts(pass: &mut Pass, transcripts: &Transcripts) {
    let mut filter = LineFilter::new(transcripts.markers);
    walk(pass, transcripts.is_transcript, |pass, path, metadata| {
        read_if_changed(
            pass,
            transcripts,
            path,
            metadata,
            |file, read_to, records| read_transcript(file, path, read_to, &mut filter, records),
        )
    });
}

/// Reads the ends of the logs that have changed of late.
pub fn read_logs(pass: &mut Pass, logs: &Transcripts) {
    let mut filter = LineFilter::new(logs.markers);
    let oldest = SystemTime::try_from(pass.harvest.oldest).unwrap_or(UNIX_EPOCH);
    walk(pass, logs.is_transcript, |pass, path, metadata| {
        if metadata.modified()? < oldest {
            return Ok(());
        }
        read_if_changed(pass, logs, path, metadata, |file, read_to, records| {
            let start_of_end = metadata.len().saturating_sub(LOG_LIMIT);
            let start = read_to.saturating_sub(LOG_OVERLAP).max(start_of_end);
            read_lines(file, start, &mut filter, records)
        })
    });
}

/// Each file has its own bookmark. `read` is told how far the file has been read, and returns how far it is now.
fn read_if_changed(
    pass: &mut Pass,
    format: &Transcripts,
    path: &Path,
    metadata: &Metadata,
    read: impl FnOnce(&File, u64, &mut FileRecords) -> io::Result<u64>,
) -> io::Result<()> {
    let key = Digest::of_path(path);
    let stamp = stamp(metadata);
    let before = pass.before.files.get(&key);
    if let Some(&unchanged) = before.filter(|before| before.stamp == stamp) {
        pass.after.files.insert(key, unchanged);
        return Ok(());
    }

    let reader = (format.open)(path, pass.zone);
    let mut records = FileRecords::new(&mut pass.harvest, reader);
    let file = File::open(path)?;
    let offset = read(&file, read_to(&file, before), &mut records)?;
    let tail = tail(&file, offset)?;
    let bookmark = FileBookmark {
        stamp,
        offset,
        tail,
    };
    pass.after.files.insert(key, bookmark);
    Ok(())
}

/// Reads a folder with a file for each record. One time serves as the bookmark for all of them.
pub fn read_fragments(pass: &mut Pass, parse: Parse) {
    // A file that is written from now on may still get a time as early as this.
    let settled = since_epoch(SystemTime::now())
        .as_secs()
        .saturating_sub(CLOCK_SLACK_SECONDS);
    let read_before = pass.before.read_until.unwrap_or(0);

    walk(pass, is_json, |pass, path, metadata| {
        let changed = since_epoch(last_change(metadata)).as_secs();
        if changed >= read_before {
            let record = read_whole(&File::open(path)?)?;
            FileRecords::new(&mut pass.harvest, each_alone(parse)).take(&record);
        }
        let read_until = settled.min(changed + 1);
        pass.after.read_until = pass.after.read_until.max(Some(read_until));
        Ok(())
    });

    // After a failure the bookmark does not move, so that the next reading tries that file again.
    if pass.unread.is_some() && pass.after.read_until.is_some() {
        pass.after.read_until = Some(read_before);
    }
}

pub fn is_json(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "json")
}

/// Visits regular files only, since opening a named pipe would wait for ever. Names go in order, so that an original
/// comes before its later copy.
fn walk(
    pass: &mut Pass,
    is_wanted: fn(&Path) -> bool,
    mut visit: impl FnMut(&mut Pass, &Path, &Metadata) -> io::Result<()>,
) {
    let root = &pass.source.path;
    let entries = WalkDir::new(root)
        .follow_links(true)
        .max_depth(MAX_DEPTH)
        .sort_by(|one, other| one.path().as_os_str().cmp(other.path().as_os_str()));
    for entry in entries {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                let path = entry.path();
                let outcome = path
                    .metadata()
                    .and_then(|metadata| visit(pass, path, &metadata));
                if let Err(error) = outcome {
                    note_unless_missing(pass, path, &error);
                }
            }
            Ok(_) => {}
            Err(error) => {
                // A loop of links has no I/O error, and hides nothing.
                if let Some(cause) = error.io_error() {
                    note_unless_missing(pass, error.path().unwrap_or(root), cause);
                }
            }
        }
    }
}

/// A history that does not exist, or a file that has just been removed, is no failure.
fn note_unless_missing(pass: &mut Pass, path: &Path, error: &io::Error) {
    if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
        pass.note_failure(path, error);
    }
}

/// Takes the records of one file into the harvest.
struct FileRecords<'a, 'b> {
    harvest: &'a mut Harvest<'b>,
    reader: Box<dyn Reader>,
    /// How many calls without an id each record's text has given so far.
    repeats: HashMap<Digest, u64>,
}

impl<'a, 'b> FileRecords<'a, 'b> {
    fn new(harvest: &'a mut Harvest<'b>, reader: Box<dyn Reader>) -> Self {
        Self {
            harvest,
            reader,
            repeats: HashMap::new(),
        }
    }

    fn take(&mut self, record: &[u8]) -> Next {
        let parsed = self.reader.read(record).unwrap_or_default();
        for call in parsed.calls {
            let id = call.id.unwrap_or_else(|| self.substitute_id(record));
            self.harvest.counter.count(id, call.name, call.time);
        }
        self.harvest.keep(parsed.events);
        if self.reader.is_waiting() {
            Next::Any
        } else {
            Next::Marked
        }
    }

    /// A call without an id is known by its record, and by how many identical records came before it.
    fn substitute_id(&mut self, record: &[u8]) -> Digest {
        let text = Digest::of(&[record.trim_ascii()]);
        let earlier = self.repeats.entry(text).or_default();
        let id = Digest::of(&[text.as_str().as_bytes(), &earlier.to_le_bytes()]);
        *earlier += 1;
        id
    }
}

/// Returns the offset to go on from next time. Only a plain file of lines can be taken up in the middle.
fn read_transcript(
    file: &File,
    path: &Path,
    read_to: u64,
    filter: &mut LineFilter,
    records: &mut FileRecords,
) -> io::Result<u64> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json") => {
            records.take(&read_whole(file)?);
            Ok(0)
        }
        Some("zst") => {
            let text = StreamingDecoder::new(BufReader::new(file)).map_err(io::Error::other)?;
            filter.for_each_match(text, |line| records.take(line))?;
            Ok(0)
        }
        _ => read_lines(file, read_to.saturating_sub(OVERLAP), filter, records),
    }
}

fn read_lines(
    mut file: &File,
    start: u64,
    filter: &mut LineFilter,
    records: &mut FileRecords,
) -> io::Result<u64> {
    file.seek(SeekFrom::Start(start))?;
    let length = filter.for_each_match(file, |line| records.take(line))?;
    Ok(start + length)
}

/// The bookmark's offset if the file still ends there as it did, and otherwise its start.
fn read_to(file: &File, before: Option<&FileBookmark>) -> u64 {
    let is_intact =
        |before: &FileBookmark| tail(file, before.offset).is_ok_and(|tail| tail == before.tail);
    match before {
        Some(before) if before.offset > 0 && is_intact(before) => before.offset,
        _ => 0,
    }
}

fn read_whole(file: &File) -> io::Result<Vec<u8>> {
    if file.metadata()?.len() > MAX_RECORD as u64 {
        return Err(io::Error::other(format!(
            "it is over {} MiB",
            MAX_RECORD >> 20
        )));
    }
    let mut text = Vec::new();
    file.take(MAX_RECORD as u64).read_to_end(&mut text)?;
    Ok(text)
}

/// A digest of the overlap before the offset.
fn tail(mut file: &File, offset: u64) -> io::Result<Digest> {
    let mut text = Vec::with_capacity(OVERLAP as usize);
    file.seek(SeekFrom::Start(offset.saturating_sub(OVERLAP)))?;
    file.take(offset.min(OVERLAP)).read_to_end(&mut text)?;
    // A file that was put in another's place may differ anywhere, so its inode counts too.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        text.extend(file.metadata()?.ino().to_le_bytes());
    }
    Ok(Digest::of(&[&text]))
}

/// A digest of the file's size and times.
fn stamp(metadata: &Metadata) -> Digest {
    let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
    let times =
        [modified, last_change(metadata)].map(|time| since_epoch(time).as_nanos().to_le_bytes());
    Digest::of(&[&metadata.len().to_le_bytes(), times.as_flattened()])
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

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}
