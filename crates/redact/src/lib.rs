//! Keeps secrets and terminal escapes out of everything that mcptend prints or stores.
//!
//! A value that may be secret travels as a [`Secret`]. Text that leaves the program is a [`Clean`],
//! which only a [`Masker`] or [`Clean::plain`] can make.
//!
//! There are two tests for a secret. The wide one, [`could_be_secret`], decides what is hidden and
//! withheld: all that is not plainly harmless. The narrow one, [`looks_secret`], decides what a
//! finding calls a secret.
//!
//! To mask text, collect the known values in [`Secrets`], and ask it for its [`Masker`].

mod arguments;
mod clean;
mod harmless;
mod masker;
mod names;
mod outline;
mod patterns;
mod references;
mod secret;
mod secrets;
mod tokens;
mod urls;
mod words;
mod wrapper;

pub use arguments::argument_secrets;
pub use clean::{Clean, is_invisible};
pub use harmless::{could_be_secret, is_harmless, looks_secret};
pub use masker::{Masker, without_private_keys};
pub use names::is_secret_name;
pub use outline::outline;
pub use patterns::holds_secret;
pub use references::{has_reference, is_literal};
pub use secret::{MASK, Secret};
pub use secrets::Secrets;
pub use tokens::vendor_token;
pub use urls::{url_credentials, url_secrets};
pub use words::is_common_word;
