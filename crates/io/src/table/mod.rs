mod csv;
mod field;
mod layout;
mod npy;
mod npy_header;
mod reader;
mod stream;
mod writer;

pub use field::write_field;
pub use layout::Layout;
pub use reader::TableReader;
pub use writer::{TableWriter, Value, ValueType};
