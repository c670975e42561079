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
use crate::formats::layout::{Parse, Transcripts};
use crate::lines::LineFilter;
use crate::pass::Pass;
use crate::source::MAX_RECORD;
use crate::tally::Counter;

const MAX_DEPTH: usize = 10;
/// This much of what was read is read again, to see that it is still there and to number identical lines rightly.
const OVERLAP: u64 = 4096;
/// The coarsest file systems round times to this.
const CLOCK_SLACK_SECONDS: u64 = 2;

/// Reads a folder with a file for each conversation. Each file has its own bookmark.
pub fn read_transcripts(pass: &mut Pass, transcripts: &Transcripts) {
    let mut filter = LineFilter::new(transcripts.markers);
    walk(pass, transcripts.is_transcript, |pass, path, metadata| {
        let key = Digest::of_path(path);
        let stamp = stamp(metadata);
        let before = pass.before.files.get(&key);
        if let Some(&unchanged) = before.filter(|before| before.stamp == stamp) {
            pass.after.files.insert(key, unchanged);
            return Ok(());
        }

        let mut records = RecordCounter::new(&mut pass.counter, transcripts.parse);
        let file = File::open(path)?;
        let offset = read_transcript(&file, path, before, &mut filter, &mut records)?;
        let tail = tail(&file, offset)?;
        pass.after.files.insert(
            key,
            FileBookmark {
                stamp,
                offset,
                tail,
            },
        );
        Ok(())
    });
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
            RecordCounter::new(&mut pass.counter, parse).count(&record);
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

fn is_json(path: &Path) -> bool {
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

/// Counts the calls in the records of one file.
struct RecordCounter<'a, 'b> {
    counter: &'a mut Counter<'b>,
    parse: Parse,
    /// How many calls without an id each record's text has given so far.
    repeats: HashMap<Digest, u64>,
}

impl<'a, 'b> RecordCounter<'a, 'b> {
    fn new(counter: &'a mut Counter<'b>, parse: Parse) -> Self {
        Self {
            counter,
            parse,
            repeats: HashMap::new(),
        }
    }

    fn count(&mut self, record: &[u8]) {
        let Some(parsed) = (self.parse)(record) else {
            return;
        };
        for call in parsed.calls {
            let id = call.id.unwrap_or_else(|| self.substitute_id(record));
            self.counter.count(id, call.name, call.time);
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
    mut file: &File,
    path: &Path,
    before: Option<&FileBookmark>,
    filter: &mut LineFilter,
    records: &mut RecordCounter,
) -> io::Result<u64> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json") => {
            records.count(&read_whole(file)?);
            Ok(0)
        }
        Some("zst") => {
            let text = StreamingDecoder::new(BufReader::new(file)).map_err(io::Error::other)?;
            filter.for_each_match(text, |line| records.count(line))?;
            Ok(0)
        }
        _ => {
            let start = resume_offset(file, before);
            file.seek(SeekFrom::Start(start))?;
            let length = filter.for_each_match(file, |line| records.count(line))?;
            Ok(start + length)
        }
    }
}

/// A little before the bookmark if the file still ends there as it did, and otherwise its start.
fn resume_offset(file: &File, before: Option<&FileBookmark>) -> u64 {
    let Some(before) = before else { return 0 };
    let is_intact = tail(file, before.offset).is_ok_and(|tail| tail == before.tail);
    if is_intact {
        before.offset.saturating_sub(OVERLAP)
    } else {
        0
    }
}

fn read_whole(file: &File) -> io::Result<Vec<u8>> {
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
