//! Help for calling functions from native tests.

use crate::array::Array;
use crate::builder::{Builder, Capacity, Origin};
use crate::convert::read_single;
use crate::run::fill_variables;
use crate::{FromSql, ToSql};

/// Makes a borrowed argument, such as a [`List`](crate::List), a [`Map`](crate::Map) or a
/// [`ValueRef`](crate::ValueRef), from an owned value of the same SQL type. The memory behind it
/// is never freed.
///
/// ```
/// use std::collections::BTreeMap;
/// use wasm_udf::{Map, testing};
///
/// let scores: Map<&str, i32> = testing::argument(BTreeMap::from([("a", 1), ("b", 2)]));
/// assert_eq!(scores.get("b"), Some(2));
/// ```
///
/// # Panics
/// If the SQL types differ, if `value` holds a [`Value`](crate::Value), whose type only a query
/// can settle, or if the argument's type cannot hold the value.
pub fn argument<T: FromSql<'static>, V: ToSql>(value: V) -> T {
    let (wanted, given) = (T::sql_type(), V::sql_type());
    let filled = fill_variables(wanted.clone(), &[(&wanted, &given)]);
    assert!(
        filled.as_ref() == Some(&given),
        "the argument is {wanted}, but the value is {given}"
    );

    let data_type = &*Box::leak(Box::new(given));
    let mut builder = V::Builder::new(data_type, Capacity::default());
    value
        .write(&mut builder)
        .unwrap_or_else(|error| panic!("{error}"));
    let nodes = builder.finish_result(Origin::OwnRow).leak();
    read_single(Array { data_type, nodes }).unwrap_or_else(|misfit| panic!("the argument {misfit}"))
}
