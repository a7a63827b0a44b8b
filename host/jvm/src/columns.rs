//! Columns in a frame, which Java writes with `ColumnWriter` and reads with `Column`.
//!
//! A column is its length, whether a validity bitmap follows, its offsets if its type has them, and
//! then its values or its children. The buffers are Arrow's. A map's children are its keys and values.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use wasm_udf_host::arrow_array::cast::AsArray;
use wasm_udf_host::arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, ListArray, MapArray, NullArray, PrimitiveArray,
    StringArray, StructArray, downcast_primitive, downcast_primitive_array,
};
use wasm_udf_host::arrow_schema::{DataType, Fields};

use crate::frame::{Reply, Request};

pub fn read(request: &mut Request, data_type: &DataType) -> Result<ArrayRef> {
    let length = request.count()?;
    let bits = |request: &mut Request| anyhow::Ok(BooleanBuffer::new(request.buffer()?, 0, length));
    let offsets =
        |request: &mut Request| anyhow::Ok(OffsetBuffer::<i32>::new(request.buffer()?.into()));
    let members = |request: &mut Request, fields: &Fields| -> Result<Vec<_>> {
        fields
            .iter()
            .map(|field| read(request, field.data_type()))
            .collect()
    };
    let nulls = if request.boolean()? {
        Some(NullBuffer::new(bits(request)?))
    } else {
        None
    };
    macro_rules! primitive {
        ($type:ty) => {
            Arc::new(
                PrimitiveArray::<$type>::try_new(request.buffer()?.into(), nulls)?
                    .with_data_type(data_type.clone()),
            )
        };
    }
    Ok(downcast_primitive! {
        data_type => (primitive),
        DataType::Null => {
            request.buffer()?;
            Arc::new(NullArray::new(length))
        }
        DataType::Boolean => Arc::new(BooleanArray::new(bits(request)?, nulls)),
        DataType::Utf8 => Arc::new(
            StringArray::try_new(offsets(request)?, request.buffer()?, nulls)
                .context("a text argument is not UTF-8; repair it first, as Spark's make_valid_utf8 does")?
        ),
        DataType::Binary => Arc::new(BinaryArray::try_new(offsets(request)?, request.buffer()?, nulls)?),
        DataType::List(item) => {
            Arc::new(ListArray::try_new(item.clone(), offsets(request)?, read(request, item.data_type())?, nulls)?)
        }
        DataType::Map(entries, _) => {
            let DataType::Struct(pair) = entries.data_type() else { bail!("a map's entries are a struct") };
            let offsets = offsets(request)?;
            let pairs = StructArray::try_new(pair.clone(), members(request, pair)?, None)
                .context("a map argument has a NULL key, which a plugin cannot take")?;
            Arc::new(MapArray::try_new(entries.clone(), offsets, pairs, nulls, false)?)
        }
        DataType::Struct(fields) => {
            Arc::new(StructArray::try_new_with_length(fields.clone(), members(request, fields)?, nulls, length)?)
        }
        other => bail!("Java cannot send a column of {other}"),
    })
}

pub fn write(array: &dyn Array, reply: &mut Reply) -> Result<()> {
    reply.count(array.len());
    let nulls = array.logical_nulls().filter(|nulls| nulls.null_count() > 0);
    reply.boolean(nulls.is_some());
    if let Some(nulls) = nulls {
        reply.buffer(&nulls.inner().sliced());
    }
    let write_part = |child: &ArrayRef, rows: &Range<usize>, reply: &mut Reply| {
        write(&child.slice(rows.start, rows.len()), reply)
    };
    downcast_primitive_array! {
        array => reply.buffer(array.values().inner()),
        DataType::Null => reply.buffer(&[]),
        DataType::Boolean => reply.buffer(&array.as_boolean().values().sliced()),
        DataType::Utf8 => {
            let texts = array.as_string::<i32>();
            let used = write_offsets(texts.offsets(), reply);
            reply.buffer(&texts.values()[used]);
        }
        DataType::Binary => {
            let values = array.as_binary::<i32>();
            let used = write_offsets(values.offsets(), reply);
            reply.buffer(&values.values()[used]);
        }
        DataType::List(_) => {
            let lists = array.as_list::<i32>();
            write_part(lists.values(), &write_offsets(lists.offsets(), reply), reply)?;
        }
        DataType::Map(..) => {
            let maps = array.as_map();
            let used = write_offsets(maps.offsets(), reply);
            write_part(maps.keys(), &used, reply)?;
            write_part(maps.values(), &used, reply)?;
        }
        DataType::Struct(_) => {
            array.as_struct().columns().iter().try_for_each(|member| write(member, reply))?;
        }
        other => bail!("Java cannot take a column of {other}"),
    }
    Ok(())
}

/// Writes them counted from 0, and gives the part of the values that they span.
fn write_offsets(offsets: &[i32], reply: &mut Reply) -> Range<usize> {
    let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
    if first == 0 {
        reply.buffer(bytemuck::cast_slice(offsets));
    } else {
        let rebased: Vec<i32> = offsets.iter().map(|offset| offset - first).collect();
        reply.buffer(bytemuck::cast_slice(&rebased));
    }
    first as usize..last as usize
}

/// The most items, keys and members, at any depth, that one row holds.
pub fn most_parts_in_a_row(array: &dyn Array) -> usize {
    fn parts(array: &dyn Array, rows: Range<usize>) -> usize {
        let span = |offsets: &[i32]| offsets[rows.start] as usize..offsets[rows.end] as usize;
        let (children, rows) = match array.data_type() {
            DataType::List(_) => {
                let lists = array.as_list::<i32>();
                (std::slice::from_ref(lists.values()), span(lists.offsets()))
            }
            DataType::Map(..) => (
                array.as_map().entries().columns(),
                span(array.as_map().offsets()),
            ),
            DataType::Struct(_) => (array.as_struct().columns(), rows),
            _ => return 0,
        };
        children
            .iter()
            .map(|child| rows.len() + parts(child, rows.clone()))
            .sum()
    }
    let nested_rows = if array.data_type().is_nested() {
        array.len()
    } else {
        0
    };
    (0..nested_rows)
        .map(|row| parts(array, row..row + 1))
        .max()
        .unwrap_or(0)
}
