//! Where each format keeps its records, and how a record gives calls. Nothing here does I/O.

pub mod call;
mod fields;
pub mod layout;

mod claude;
mod codex;
mod cursor;
mod gemini;
mod grok;
mod hermes;
mod opencode;

use mcptend_config::profile::HistoryFormat as Format;

use self::layout::Layout;

pub fn layout_of(format: Format) -> Layout {
    match format {
        Format::ClaudeTranscripts => claude::LAYOUT,
        Format::CodexRollouts => codex::LAYOUT,
        Format::CursorDatabase => cursor::LAYOUT,
        Format::GeminiChats => gemini::LAYOUT,
        Format::GrokEvents => grok::LAYOUT,
        Format::HermesDatabase => hermes::LAYOUT,
        Format::OpencodeDatabase => opencode::DATABASE,
        Format::OpencodeParts => opencode::PARTS,
    }
}
