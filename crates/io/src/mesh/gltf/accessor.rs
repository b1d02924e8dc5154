//! Typed views of buffer data, checked once so that any element can then be read.

use super::buffers::{Buffers, Bytes};
use super::document::{self, item};
use crate::error::{Result, quote, refuse};
use crate::memory;
use crate::number::{ByteOrder, Scalar};

/// The elements that a sparse accessor replaces.
struct Replacements {
    /// In ascending order.
    indices: Vec<usize>,
    values: Array,
}

/// Elements of `N` numbers each.
pub(super) struct Accessor<const N: usize> {
    pub count: usize,
    /// `None` stands for zeros.
    dense: Option<Array>,
    sparse: Option<Replacements>,
    /// The integer that stands for 1, if they are normalised.
    unit: Option<f64>,
}

struct Array {
    bytes: Bytes,
    stride: usize,
    scalar: Scalar,
}

impl Array {
    fn new(view: Bytes, offset: usize, count: usize, layout: Layout) -> Result<Self> {
        let size = layout.width * layout.scalar.size();
        let stride = layout.stride.filter(|&stride| stride != 0).unwrap_or(size);
        if stride < size {
            refuse!("a stride of {stride} bytes is less than an element's {size}");
        }
        let length =
            count.checked_sub(1).map_or(0, |n| n.saturating_mul(stride).saturating_add(size));
        Ok(Self { bytes: view.part(offset, length)?, stride, scalar: layout.scalar })
    }

    #[inline]
    fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let element = &self.bytes[index * self.stride..];
        std::array::from_fn(|k| {
            let number = self.scalar.read(&element[k * self.scalar.size()..], ByteOrder::Little);
            number.unwrap_or_default()
        })
    }
}

#[derive(Clone, Copy)]
struct Layout {
    scalar: Scalar,
    width: usize,
    stride: Option<usize>,
}

impl<const N: usize> Accessor<N> {
    pub(super) fn open(buffers: &mut Buffers, index: usize) -> Result<Self> {
        let accessor = item(&buffers.document.accessors, "accessor", index)?;
        Self::new(buffers, accessor).map_err(|error| error.at("accessor", index))
    }

    fn new(buffers: &mut Buffers, accessor: &document::Accessor) -> Result<Self> {
        let &document::Accessor { count, byte_offset, .. } = accessor;
        let shape = match N {
            1 => "SCALAR",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        if accessor.shape != shape {
            refuse!("its type is {}, where {shape} is needed", quote(accessor.shape.as_ref()));
        }
        let packed = Layout { scalar: scalar(accessor.component_type)?, width: N, stride: None };
        let mut dense = None;
        if let Some(view) = accessor.buffer_view {
            let bytes = buffers.view(view)?;
            let stride = buffers.document.buffer_views[view].byte_stride;
            dense = Some(Array::new(bytes, byte_offset, count, Layout { stride, ..packed })?);
        }
        let mut sparse = None;
        if let Some(document::Sparse { count: replaced, indices, values }) = &accessor.sparse {
            let mut array = |part: &document::SparsePart, layout| {
                Array::new(buffers.view(part.buffer_view)?, part.byte_offset, *replaced, layout)
            };
            let layout = Layout { scalar: scalar(indices.component_type)?, width: 1, stride: None };
            let (indices, values) = (array(indices, layout)?, array(values, packed)?);
            buffers.spend(*replaced, size_of::<usize>())?;
            let indices =
                (0..*replaced).map(|i| position(indices.get::<1>(i)[0], count, "element"));
            let indices = memory::collect(indices)?;
            if !indices.is_sorted_by(|a, b| a < b) {
                refuse!("its sparse indices do not ascend");
            }
            sparse = Some(Replacements { indices, values });
        }
        let unit = match packed.scalar {
            _ if !accessor.normalized => None,
            Scalar::I8 => Some(i8::MAX.into()),
            Scalar::U8 => Some(u8::MAX.into()),
            Scalar::I16 => Some(i16::MAX.into()),
            Scalar::U16 => Some(u16::MAX.into()),
            Scalar::F32 => None,
            _ => refuse!("32-bit integers cannot be normalised"),
        };
        Ok(Self { count, dense, sparse, unit })
    }

    /// Opens an accessor that must have an element for each of `count` vertices or instances.
    pub(super) fn open_for(buffers: &mut Buffers, index: usize, count: usize) -> Result<Self> {
        let accessor = Self::open(buffers, index)?;
        if accessor.count < count {
            refuse!("accessor {index} has {} elements, where {count} are needed", accessor.count);
        }
        Ok(accessor)
    }

    /// Whether the file gives no data for it at all.
    pub(super) fn is_blank(&self) -> bool {
        self.count > 0 && self.dense.is_none() && self.sparse.is_none()
    }

    /// The element at an index below `count`.
    #[inline]
    pub(super) fn get(&self, index: usize) -> [f64; N] {
        let replaced = self.sparse.as_ref().and_then(|Replacements { indices, values }| {
            indices.binary_search(&index).ok().map(|found| values.get(found))
        });
        let raw = replaced.or_else(|| Some(self.dense.as_ref()?.get(index))).unwrap_or([0.0; N]);
        self.unit.map_or(raw, |unit| raw.map(|x| (x / unit).max(-1.0)))
    }
}

/// A number as an index into `count` things.
#[inline]
pub(super) fn position(number: f64, count: usize, name: &str) -> Result<usize> {
    let index = number as u32;
    if f64::from(index) != number || index as usize >= count {
        refuse!("{name} {number} does not exist; there are {count}");
    }
    Ok(index as usize)
}

fn scalar(code: u32) -> Result<Scalar> {
    Ok(match code {
        5120 => Scalar::I8,
        5121 => Scalar::U8,
        5122 => Scalar::I16,
        5123 => Scalar::U16,
        5124 => Scalar::I32,
        5125 => Scalar::U32,
        5126 => Scalar::F32,
        _ => refuse!("{code} is not a component type"),
    })
}
