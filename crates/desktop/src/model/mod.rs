//! What the tools and the back ends say to each other, with nothing left of a platform.

mod app;
mod geometry;
mod input;
mod tree;

pub use app::{App, Connection, Identity, Kind, Window};
pub use geometry::{Point, Rect};
pub use input::{Deed, Delivery, Input, WindowChange};
pub use tree::{Handle, Node, Place, Purpose, Reach, Role, States, Tree};
