//! Lays out sendable arrays as the contract's nodes, sharing their buffers where it can.
//!
//! Arrow leaves anything at all under a NULL, often the value that a query masked, so that is never sent.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, OffsetSizeTrait, downcast_primitive_array};
use arrow_buffer::{
    ArrowNativeType, BooleanBuffer, BooleanBufferBuilder, Buffer, NullBuffer, OffsetBuffer,
    ScalarBuffer,
};
use arrow_schema::DataType;
use bytemuck::cast_slice;
use smallvec::SmallVec;

use super::gather::{from_zero, hides_values};
use super::part::Part;
use super::size::span;
use super::strings::Strings;
use crate::contract::wire::{NodeParam, ValuesParam};

/// Columns that are ready to send. The caller keeps each under 4 GiB.
#[derive(Default)]
pub(crate) struct Encoded<'a> {
    nodes: Vec<Node<'a>>,
}

struct Node<'a> {
    starts_column: bool,
    length: u32,
    validity: Option<Buffer>,
    values: Values<'a>,
}

enum Values<'a> {
    Flat(Part<'a>, fn(&[u8]) -> ValuesParam<'_>),
    Strings(Strings<'a>),
    Children,
}

impl<'a> Encoded<'a> {
    #[inline]
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            nodes: Vec::with_capacity(nodes),
        }
    }

    #[inline]
    pub fn push(&mut self, array: &'a dyn Array, rows: Range<usize>) {
        let root = self.nodes.len();
        self.push_node(array, rows, None);
        self.nodes[root].starts_column = true;
    }

    pub fn into_owned(self) -> Encoded<'static> {
        let own = |Node {
                       starts_column,
                       length,
                       validity,
                       values,
                   }| {
            let values = match values {
                Values::Flat(part, typed) => Values::Flat(part.into_owned(), typed),
                Values::Strings(strings) => Values::Strings(strings.into_owned()),
                Values::Children => Values::Children,
            };
            Node {
                starts_column,
                length,
                validity,
                values,
            }
        };
        Encoded {
            nodes: self.nodes.into_iter().map(own).collect(),
        }
    }

    #[inline]
    pub fn nodes(&self) -> SmallVec<[NodeParam<'_>; 2]> {
        let mut nodes = SmallVec::with_capacity(self.nodes.len());
        self.nodes.iter().for_each(|node| {
            nodes.push(NodeParam {
                length: node.length,
                validity: node.validity.as_deref(),
                values: match &node.values {
                    Values::Flat(bytes, typed) => typed(bytes),
                    Values::Strings(strings) => ValuesParam::Bytes(strings.as_param()),
                    Values::Children => ValuesParam::Children,
                },
            })
        });
        nodes
    }

    /// The values of a column, if it is text or binary.
    pub(super) fn strings(&self, column: usize) -> Option<&Strings<'a>> {
        match &self
            .nodes
            .iter()
            .filter(|node| node.starts_column)
            .nth(column)?
            .values
        {
            Values::Strings(strings) => Some(strings),
            _ => None,
        }
    }

    fn push_node(
        &mut self,
        array: &'a dyn Array,
        rows: Range<usize>,
        parent_nulls: Option<&NullBuffer>,
    ) {
        let union;
        let nulls = match array.nulls() {
            None => parent_nulls,
            Some(own) => {
                union = NullBuffer::union(Some(&own.slice(rows.start, rows.len())), parent_nulls);
                union.as_ref().filter(|nulls| nulls.null_count() > 0)
            }
        };
        match array.data_type() {
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                self.push_list(
                    list.offsets(),
                    std::slice::from_ref(list.values()),
                    rows,
                    nulls,
                );
            }
            DataType::LargeList(_) => {
                let list = array.as_list::<i64>();
                self.push_list(
                    list.offsets(),
                    std::slice::from_ref(list.values()),
                    rows,
                    nulls,
                );
            }
            DataType::Map(..) => self.push_list(
                array.as_map().offsets(),
                array.as_map().entries().columns(),
                rows,
                nulls,
            ),
            DataType::Struct(_) => {
                self.add(rows.len(), nulls, Values::Children);
                for member in array.as_struct().columns() {
                    self.push_node(member, rows.clone(), nulls);
                }
            }
            _ => self.add(rows.len(), nulls, leaf(array, rows, nulls)),
        }
    }

    fn push_list<O: OffsetSizeTrait>(
        &mut self,
        offsets: &'a OffsetBuffer<O>,
        children: &'a [ArrayRef],
        rows: Range<usize>,
        nulls: Option<&NullBuffer>,
    ) {
        let items = span(offsets, rows.clone());
        let as_offsets = |part| Values::Flat(part, |bytes| ValuesParam::Offsets(cast_slice(bytes)));
        let Some(nulls) = nulls.filter(|nulls| hides_values(offsets, &rows, nulls)) else {
            self.add(rows.len(), nulls, as_offsets(from_zero(offsets, rows)));
            return children
                .iter()
                .for_each(|child| self.push_node(child, items.clone(), None));
        };
        let (mut visible, mut ends) = (BooleanBufferBuilder::new(items.len()), vec![0u32]);
        for (row, is_valid) in rows.clone().zip(nulls) {
            let length = span(offsets, row..row + 1).len();
            visible.append_n(length, is_valid);
            ends.push(ends[ends.len() - 1] + if is_valid { length as u32 } else { 0 });
        }
        self.add(rows.len(), Some(nulls), as_offsets(ends.into()));
        let visible = BooleanArray::new(visible.finish(), None);
        for child in children {
            let child =
                arrow_select::filter::filter(&child.slice(items.start, items.len()), &visible);
            let child = child.expect("the mask is as long as the items");
            let mut encoded = Encoded::default();
            encoded.push_node(&child, 0..child.len(), None);
            self.nodes.extend(encoded.into_owned().nodes);
        }
    }

    #[inline(always)]
    fn add(&mut self, length: usize, nulls: Option<&NullBuffer>, values: Values<'a>) {
        let validity = nulls.map(|nulls| whole_bytes(nulls.inner()));
        self.nodes.push(Node {
            starts_column: false,
            length: length as u32,
            validity,
            values,
        });
    }
}

/// Padded with zeros, where Arrow's last byte holds the bits of rows that were cut off.
fn whole_bytes(bits: &BooleanBuffer) -> Buffer {
    let mut bytes = bits.sliced()[..bits.len().div_ceil(8)].to_vec();
    if let Some(last) = bytes.last_mut() {
        *last &= u8::MAX >> (bits.len().wrapping_neg() % 8);
    }
    Buffer::from_vec(bytes)
}

#[inline(always)]
fn leaf<'a>(array: &'a dyn Array, rows: Range<usize>, nulls: Option<&NullBuffer>) -> Values<'a> {
    use DataType as A;
    use ValuesParam as V;
    let typed: fn(&[u8]) -> ValuesParam<'_> = match array.data_type() {
        A::Boolean => {
            let bits = array.as_boolean().values().slice(rows.start, rows.len());
            let bits = nulls.map(|nulls| &bits & nulls.inner()).unwrap_or(bits);
            return Values::Flat(Part::Owned(whole_bytes(&bits)), |bits| V::Boolean(bits));
        }
        A::Int8 => |bytes| V::Int8(cast_slice(bytes)),
        A::Int16 => |bytes| V::Int16(cast_slice(bytes)),
        A::Int32 | A::Date32 => |bytes| V::Int32(cast_slice(bytes)),
        A::Int64 | A::Time64(_) | A::Timestamp(..) => |bytes| V::Int64(cast_slice(bytes)),
        A::UInt8 => |bytes| V::Uint8(bytes),
        A::UInt16 => |bytes| V::Uint16(cast_slice(bytes)),
        A::UInt32 => |bytes| V::Uint32(cast_slice(bytes)),
        A::UInt64 => |bytes| V::Uint64(cast_slice(bytes)),
        A::Float32 => |bytes| V::Float32(cast_slice(bytes)),
        A::Float64 => |bytes| V::Float64(cast_slice(bytes)),
        A::Decimal128(..) | A::Interval(_) => |bytes| V::Wide(cast_slice(bytes)),
        _ => return Values::Strings(Strings::from_array(array, rows, nulls)),
    };
    let bytes = downcast_primitive_array! {
        array => visible_values(array.values(), rows, nulls),
        other => unreachable!("{other} has a fixed width"),
    };
    Values::Flat(bytes, typed)
}

#[inline]
fn visible_values<'a, T: ArrowNativeType>(
    values: &'a ScalarBuffer<T>,
    rows: Range<usize>,
    nulls: Option<&NullBuffer>,
) -> Part<'a> {
    let Some(nulls) = nulls else {
        return Part::of(values, rows);
    };
    let mut values = values[rows].to_vec();
    (!nulls.inner())
        .set_indices()
        .for_each(|row| values[row] = T::default());
    values.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_bit_of_a_row_that_was_cut_off_is_sent() {
        let flags = BooleanArray::from_iter((0..16).map(|row| (row != 9).then_some(true)));
        for (rows, validity, values) in [(0..3, None, 0b111), (8..11, Some([0b101]), 0b101)] {
            let mut encoded = Encoded::default();
            encoded.push(&flags, rows);
            let node = &encoded.nodes()[0];
            assert_eq!(node.validity, validity.as_ref().map(|bits| &bits[..]));
            assert!(matches!(node.values, ValuesParam::Boolean(bits) if bits == [values]));
        }
    }
}
