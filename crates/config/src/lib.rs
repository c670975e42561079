//! Finds every agent's config files, reads them as that agent does, and resolves each entry to a launch.
//!
//! [`Inventory::discover`] is the way in. What differs by agent is data, in [`profile`].
//!
//! A server passes through these modules:
//!
//! 1. `discover` picks the agents and the folders, and `visit` lists the files that an agent reads in a folder.
//! 2. `disk` reads each file once, and `syntax` parses it into a [`Document`] that keeps spans.
//! 3. `container` finds the entries in it, or one of the `adapters` does.
//! 4. `spec` reads an entry's fields into a [`Spec`], by the agent's schema.
//! 5. `resolve` makes the launch, with references filled in by `expand` from the agent's `environment`.
//! 6. `read` runs steps 2 to 5, settles which [`Entry`] wins and which may start, and gives a [`Reading`] for each file.
//!
//! `edit` changes a file's text, and `draft` tells what an entry would be after such a change.

mod adapters;
mod coerce;
mod container;
mod discover;
mod disk;
mod dotenv;
mod draft;
mod edit;
mod entry;
mod environment;
mod expand;
mod glob;
mod host;
mod key_path;
mod places;
pub mod profile;
mod read;
mod reading;
mod records;
mod reference;
mod release;
mod resolve;
mod scan;
mod secrets;
mod spec;
mod syntax;
mod tool_rules;
mod visit;
mod walk;

pub use container::{Misfit, SERVERS_LIMIT};
pub use discover::{Inventory, user_file};
pub use disk::{Disk, FILE_LIMIT, Listings, read_bytes, read_text};
pub use dotenv::EnvFileFault;
pub use edit::{Edit, Patch, Splice, Unsafe};
pub use entry::{Entry, Hold, Rival, fingerprint};
pub use environment::{Environment, ProjectEnvFile};
pub use expand::{Outcome, Reference, replace};
pub use glob::wildcard;
pub use host::Host;
pub use places::Places;
pub use profile::Profile;
pub use reading::Reading;
pub use records::{Record, fill};
pub use reference::{ALL_FORMS, Mention, mentions};
pub use resolve::{NO_LIMIT, Resolved, spoils_header};
pub use scan::has_mcp_name;
pub use spec::{Field, Flaw, Place, Spec, Written, WrittenWrapper};
pub use syntax::{
    Document, Format, KEY_LIMIT, Key, Keys, Literal, Member, Node, Position, Span, SyntaxError,
    SyntaxExtension, Unreadable, Value,
};
pub use tool_rules::ToolRule;
pub use visit::Permits;
pub use walk::WALK_LIMIT;
