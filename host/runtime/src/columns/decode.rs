//! Checks a column that a guest returned, and makes it an Arrow array of the declared type.

use std::sync::Arc;
use std::vec;

use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, BooleanArray, ListArray, MapArray, PrimitiveArray,
    StructArray,
};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::{DataType, Fields, TimeUnit};

use super::encode::Encoded;
use super::returned::{check_offsets, returned_strings};
use crate::contract::evaluate::Column;
use crate::contract::wire::{NodeResult, SlicesResult, ValuesResult};
use crate::{Error, Result};

/// The input that a result may be sliced from.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub input: &'a Encoded<'a>,
    /// The input row of each result row, if not the same number.
    pub parents: Option<&'a [u32]>,
    pub max_bytes: u64,
}

pub(crate) struct Decoder(vec::IntoIter<NodeResult>);

impl Decoder {
    /// A column of `least` to `most` rows.
    #[inline]
    pub fn column(
        nodes: impl Into<Column>,
        data_type: &DataType,
        (least, most): (usize, usize),
        origin: Option<Origin<'_>>,
    ) -> Result<ArrayRef> {
        let Column { root, children } = nodes.into();
        let root = root.ok_or_else(missing_node)?;
        Self::check_rows(root.length as usize, least, most)?;
        let mut decoder = Self(children);
        let array = decoder.node(root, data_type, origin)?;
        if decoder.0.len() > 0 {
            return Err(Error::invalid_output(
                "there are more nodes than the type has",
            ));
        }
        Ok(array)
    }

    #[inline]
    pub fn check_rows(rows: usize, least: usize, most: usize) -> Result<()> {
        match rows {
            _ if (least..=most).contains(&rows) => Ok(()),
            0 => Err(Error::invalid_output(
                "it gave no rows, so made no progress",
            )),
            _ => Err(Error::invalid_output(format_args!(
                "it gave {rows} rows for {most}"
            ))),
        }
    }

    fn child(&mut self, data_type: &DataType, rows: usize) -> Result<ArrayRef> {
        let node = self.0.next().ok_or_else(missing_node)?;
        expect_count("rows in a child node", node.length as usize, rows)?;
        self.node(node, data_type, None)
    }

    fn node(
        &mut self,
        node: NodeResult,
        data_type: &DataType,
        origin: Option<Origin<'_>>,
    ) -> Result<ArrayRef> {
        use DataType as A;
        use ValuesResult as V;
        let rows = node.length as usize;
        let nulls = node
            .validity
            .map(|bytes| bits("bytes of validity", bytes, rows))
            .transpose()?;
        let nulls = nulls
            .map(NullBuffer::new)
            .filter(|nulls| nulls.null_count() > 0);
        let shape = Shape {
            data_type,
            rows,
            nulls,
        };

        Ok(match (data_type, node.values) {
            (A::Boolean, V::Boolean(bytes)) => Arc::new(BooleanArray::new(
                bits("bytes of booleans", bytes, rows)?,
                shape.nulls,
            )),
            (A::Int8, V::Int8(values)) => Arc::new(shape.primitive::<Int8Type>(values)?),
            (A::Int16, V::Int16(values)) => Arc::new(shape.primitive::<Int16Type>(values)?),
            (A::Int32, V::Int32(values)) => Arc::new(shape.primitive::<Int32Type>(values)?),
            (A::Int64, V::Int64(values)) => Arc::new(shape.primitive::<Int64Type>(values)?),
            (A::UInt8, V::Uint8(values)) => Arc::new(shape.primitive::<UInt8Type>(values)?),
            (A::UInt16, V::Uint16(values)) => Arc::new(shape.primitive::<UInt16Type>(values)?),
            (A::UInt32, V::Uint32(values)) => Arc::new(shape.primitive::<UInt32Type>(values)?),
            (A::UInt64, V::Uint64(values)) => Arc::new(shape.primitive::<UInt64Type>(values)?),
            (A::Float32, V::Float32(values)) => Arc::new(shape.primitive::<Float32Type>(values)?),
            (A::Float64, V::Float64(values)) => Arc::new(shape.primitive::<Float64Type>(values)?),
            (A::Date32, V::Int32(values)) => Arc::new(shape.primitive::<Date32Type>(values)?),
            (A::Time64(TimeUnit::Nanosecond), V::Int64(values)) => {
                shape.time::<Time64NanosecondType>(values, 1_000_000_000)?
            }
            (A::Time64(_), V::Int64(values)) => {
                shape.time::<Time64MicrosecondType>(values, 1_000_000)?
            }
            (A::Timestamp(TimeUnit::Nanosecond, _), V::Int64(values)) => {
                Arc::new(shape.primitive::<TimestampNanosecondType>(values)?)
            }
            (A::Timestamp(..), V::Int64(values)) => {
                Arc::new(shape.primitive::<TimestampMicrosecondType>(values)?)
            }
            (A::Decimal128(precision, _), V::Wide(words)) => shape.decimal(&words, *precision)?,
            (A::Interval(_), V::Wide(words)) => {
                let interval = |low, high| {
                    IntervalMonthDayNano::new(low as i32, (low >> 32) as i32, high as i64)
                };
                Arc::new(shape.wide::<IntervalMonthDayNanoType>(&words, interval)?)
            }
            (A::Utf8 | A::Utf8View | A::Binary | A::BinaryView, V::Bytes(bytes)) => {
                returned_strings(bytes, data_type, shape.nulls, |count| {
                    expect_count("values", count, rows)
                })?
            }
            (A::Utf8 | A::Utf8View | A::Binary | A::BinaryView, V::Slices(slices)) => {
                shape.slices(&slices, origin)?
            }
            (A::List(item), V::Offsets(offsets)) => {
                let (offsets, items) = shape.offsets(offsets)?;
                let items = self.child(item.data_type(), items)?;
                Arc::new(
                    ListArray::try_new(item.clone(), offsets, items, shape.nulls)
                        .map_err(Error::invalid_output)?,
                )
            }
            (A::Map(field, _), V::Offsets(offsets)) => {
                let A::Struct(pair) = field.data_type() else {
                    unreachable!("a map's entries are structs")
                };
                let (offsets, entries) = shape.offsets(offsets)?;
                let entries = self.members(pair, entries, None)?;
                Arc::new(
                    MapArray::try_new(field.clone(), offsets, entries, shape.nulls, false)
                        .map_err(Error::invalid_output)?,
                )
            }
            (A::Struct(members), V::Children) => {
                Arc::new(self.members(members, rows, shape.nulls)?)
            }
            _ => {
                return Err(Error::invalid_output(format_args!(
                    "a node's values are of the wrong type for {data_type}"
                )));
            }
        })
    }

    fn members(
        &mut self,
        fields: &Fields,
        rows: usize,
        nulls: Option<NullBuffer>,
    ) -> Result<StructArray> {
        let member = |field: &Arc<arrow_schema::Field>| match self.child(field.data_type(), rows)? {
            keys if !field.is_nullable() && keys.null_count() > 0 => {
                Err(Error::invalid_output("a map has a NULL key"))
            }
            values => Ok(values),
        };
        let members = fields.iter().map(member).collect::<Result<_>>()?;
        StructArray::try_new(fields.clone(), members, nulls).map_err(Error::invalid_output)
    }
}

/// What a node must be, apart from its values.
struct Shape<'a> {
    data_type: &'a DataType,
    rows: usize,
    nulls: Option<NullBuffer>,
}

impl Shape<'_> {
    #[inline(always)]
    fn primitive<T: ArrowPrimitiveType>(self, values: Vec<T::Native>) -> Result<PrimitiveArray<T>> {
        expect_count("values", values.len(), self.rows)?;
        let array =
            PrimitiveArray::try_new(values.into(), self.nulls).map_err(Error::invalid_output)?;
        Ok(match self.data_type {
            DataType::Timestamp(..) | DataType::Decimal128(..) => {
                array.with_data_type(self.data_type.clone())
            }
            _ => array,
        })
    }

    fn wide<T: ArrowPrimitiveType>(
        self,
        words: &[u64],
        join: impl Fn(u64, u64) -> T::Native,
    ) -> Result<PrimitiveArray<T>> {
        expect_count("words", words.len(), 2 * self.rows)?;
        self.primitive(
            words
                .as_chunks()
                .0
                .iter()
                .map(|&[low, high]| join(low, high))
                .collect(),
        )
    }

    // These two check under NULLs as well, since engines compute on every slot.
    fn decimal(self, words: &[u64], precision: u8) -> Result<ArrayRef> {
        let array = self
            .wide::<Decimal128Type>(words, |low, high| i128::from(high) << 64 | i128::from(low))?;
        if !array
            .values()
            .iter()
            .all(|&value| Decimal128Type::is_valid_decimal_precision(value, precision))
        {
            return Err(Error::invalid_output(format_args!(
                "a decimal has more than {precision} digits"
            )));
        }
        Ok(Arc::new(array))
    }

    fn time<T: ArrowPrimitiveType<Native = i64>>(
        self,
        values: Vec<i64>,
        per_second: i64,
    ) -> Result<ArrayRef> {
        if !values
            .iter()
            .all(|time| (0..=86_400 * per_second).contains(time))
        {
            return Err(Error::invalid_output("a time is outside the day"));
        }
        Ok(Arc::new(self.primitive::<T>(values)?))
    }

    fn offsets(&self, offsets: Vec<u32>) -> Result<(OffsetBuffer<i32>, usize)> {
        expect_count("offsets", offsets.len(), self.rows + 1)?;
        let items = check_offsets(&offsets)?;
        Ok((
            OffsetBuffer::new(ScalarBuffer::from(Buffer::from_vec(offsets))),
            items,
        ))
    }

    fn slices(self, slices: &SlicesResult, origin: Option<Origin<'_>>) -> Result<ArrayRef> {
        let origin = origin.ok_or_else(|| {
            Error::invalid_output("slices can only be a whole scalar or table result")
        })?;
        let source = origin.input.strings(slices.argument as usize);
        let source = source
            .ok_or_else(|| Error::invalid_output("the slices name no text or binary argument"))?;
        expect_count("slice bounds", slices.bounds.len(), 2 * self.rows)?;
        let (bounds, result) = (slices.bounds.as_chunks().0, (self.data_type, self.nulls));
        match origin.parents {
            None => source.slices(bounds, |row| row, result, origin.max_bytes),
            Some(parents) => source.slices(
                bounds,
                |row| parents[row] as usize,
                result,
                origin.max_bytes,
            ),
        }
    }
}

fn missing_node() -> Error {
    Error::invalid_output("a node is missing")
}

fn bits(what: &str, bytes: Vec<u8>, rows: usize) -> Result<BooleanBuffer> {
    expect_count(what, bytes.len(), rows.div_ceil(8))?;
    Ok(BooleanBuffer::new(Buffer::from_vec(bytes), 0, rows))
}

#[inline]
fn expect_count(what: &str, found: usize, expected: usize) -> Result<()> {
    if found != expected {
        return Err(Error::invalid_output(format_args!(
            "expected {expected} {what}, found {found}"
        )));
    }
    Ok(())
}
