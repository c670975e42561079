//! Finds every agent's config files, reads them as that agent does, and resolves each entry to a launch.
//!
//! [`Inventory::discover`] is the way in. What differs by agent is data, in [`profile`].

mod adapters;
mod coerce;
mod container;
mod discover;
mod disk;
mod draft;
mod edit;
mod entry;
mod environment;
mod expand;
mod host;
mod places;
pub mod profile;
mod records;
mod reference;
mod resolve;
mod spec;
mod syntax;
mod visit;
mod walk;

pub use container::{Misfit, SERVERS_LIMIT};
pub use discover::{Inventory, user_file};
pub use disk::{Disk, FILE_LIMIT, Listings, read_text};
pub use edit::{Edit, Patch, Splice, Unsafe};
pub use entry::{Entry, Hold, Rival, fingerprint, name_key};
pub use environment::{EnvFileFault, Environment};
pub use expand::{Outcome, Reference, replace};
pub use host::Host;
pub use places::{Places, wildcard};
pub use profile::Profile;
pub use records::{Record, fill};
pub use reference::{ALL_FORMS, Mention, mentions};
pub use resolve::{NO_LIMIT, Resolved, spoils_header};
pub use spec::{Field, Flaw, Place, Spec, Written};
pub use syntax::{
    Document, Format, KEY_LIMIT, Key, Keys, Literal, Member, Node, Position, Span, SyntaxError,
    SyntaxExtension, Unreadable, Value,
};
use visit::Visit;
pub use visit::{Permits, Reading};
pub use walk::WALK_LIMIT;
