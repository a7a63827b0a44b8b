//! Lists and maps of any type: gathering them, searching them, and turning them into rows.

mod collect;
mod rows;
mod search;
mod top;

wasm_udf::export!(
    collect::CollectList,
    collect::CollectMap,
    collect::CollectDistinct,
    collect::CollectMax,
    search::find_in_array,
    search::max_of,
    rows::explode_index,
    rows::numeric_range,
);
