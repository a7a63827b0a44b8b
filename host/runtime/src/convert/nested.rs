//! Converts what lists, maps and structs hold. A row fails if anything in it does.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, GenericListArray, MapArray, OffsetSizeTrait, StructArray};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, Field};

use super::{Converted, change};
use crate::Type;
use crate::types::{map_entries, member_position};

type Outcome = Result<Converted, ArrowError>;

pub(super) fn list<O: OffsetSizeTrait>(list: &GenericListArray<O>, item: &Type) -> Outcome {
    let items = change(&in_use(list.values(), list.offsets()), item)?;
    let offsets = list.offsets().clone().subtract(list.offsets().first());
    let failed = rows_holding(items.failed, &offsets, list.nulls());
    let field = Field::new_list_field(items.array.data_type().clone(), true);
    let array =
        GenericListArray::try_new(field.into(), offsets, items.array, list.nulls().cloned())?;
    Ok(Converted {
        array: Arc::new(array),
        failed,
    })
}

pub(super) fn map(map: &MapArray, key: &Type, value: &Type) -> Outcome {
    let keys = change(&in_use(map.keys(), map.offsets()), key)?;
    let values = change(&in_use(map.values(), map.offsets()), value)?;
    let offsets = map.offsets().clone().subtract(map.offsets().first());
    let failed = rows_holding(either(keys.failed, values.failed), &offsets, map.nulls());
    // A key that failed is NULL, which a map cannot hold. Its row is never sent, so any key will do.
    let keys = match keys.array.null_count() {
        0 => keys.array,
        _ => arrow_array::make_array(keys.array.to_data().into_builder().nulls(None).build()?),
    };
    let (field, pair) = map_entries(keys.data_type().clone(), values.array.data_type().clone());
    let entries = StructArray::try_new(pair, vec![keys, values.array], None)?;
    let array = MapArray::try_new(field, offsets, entries, map.nulls().cloned(), false)?;
    Ok(Converted {
        array: Arc::new(array),
        failed,
    })
}

pub(super) fn structure(given: &StructArray, wanted: &[(String, Type)]) -> Outcome {
    let (mut fields, mut members, mut failed) = (Vec::new(), Vec::new(), None);
    for (name, data_type) in wanted {
        let position = member_position(given.fields().iter().map(|field| field.name()), name);
        let member = change(
            given.column(position.expect("the types convert")),
            data_type,
        )?;
        fields.push(Field::new(name, member.array.data_type().clone(), true));
        members.push(member.array);
        failed = either(failed, member.failed);
    }
    let array = StructArray::try_new(fields.into(), members, given.nulls().cloned())?;
    Ok(Converted {
        array: Arc::new(array),
        failed: failed.map(|failed| unless_null(failed, given.nulls())),
    })
}

/// A sliced list still holds the items of the rows around it.
fn in_use<O: OffsetSizeTrait>(items: &ArrayRef, offsets: &OffsetBuffer<O>) -> ArrayRef {
    items.slice(
        offsets.first().as_usize(),
        (offsets.last() - offsets.first()).as_usize(),
    )
}

fn rows_holding<O: OffsetSizeTrait>(
    items: Option<BooleanBuffer>,
    offsets: &OffsetBuffer<O>,
    nulls: Option<&NullBuffer>,
) -> Option<BooleanBuffer> {
    let items = items?;
    let holds = |row: usize| {
        (offsets[row].as_usize()..offsets[row + 1].as_usize()).any(|item| items.value(item))
    };
    Some(unless_null(
        BooleanBuffer::collect_bool(offsets.len() - 1, holds),
        nulls,
    ))
}

fn unless_null(failed: BooleanBuffer, nulls: Option<&NullBuffer>) -> BooleanBuffer {
    nulls.map(|nulls| &failed & nulls.inner()).unwrap_or(failed)
}

fn either(one: Option<BooleanBuffer>, other: Option<BooleanBuffer>) -> Option<BooleanBuffer> {
    one.into_iter()
        .chain(other)
        .reduce(|one, other| &one | &other)
}
