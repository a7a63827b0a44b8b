//! Arrow arrays, as the runtime returns them, to DuckDB vectors.

use anyhow::{Result, bail, ensure};
use arrow_array::builder::make_view;
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use libduckdb_sys as sys;

use super::logical_type::{LogicalType, id};
use super::strings::{INLINE_BYTES, from_view};

/// # Safety
/// `vector` is new, has the type that `LogicalType::new` gives for the array's, and has room for it.
pub unsafe fn write(
    vector: sys::duckdb_vector,
    array: &dyn Array,
    parent_nulls: Option<&NullBuffer>,
) -> Result<()> {
    if array.is_empty() {
        return Ok(());
    }
    // DuckDB requires the members of a NULL struct to be NULL too.
    let nulls = NullBuffer::union(array.nulls(), parent_nulls).filter(|n| n.null_count() > 0);
    let target = Target {
        vector,
        array,
        nulls,
    };
    target.validity();
    target.values()
}

/// An array, and a vector that meets the conditions of `write` for it.
struct Target<'a> {
    vector: sys::duckdb_vector,
    array: &'a dyn Array,
    nulls: Option<NullBuffer>,
}

impl Target<'_> {
    fn validity(&self) {
        let Some(nulls) = &self.nulls else { return };
        // SAFETY: the mask has a bit for each row, and starts with all of them set.
        unsafe {
            sys::duckdb_vector_ensure_validity_writable(self.vector);
            let mask = sys::duckdb_vector_get_validity(self.vector);
            for (word, null_bits) in (!nulls.inner()).bit_chunks().iter_padded().enumerate() {
                if null_bits != 0 {
                    *mask.add(word) &= !null_bits;
                }
            }
        }
    }

    fn values(&self) -> Result<()> {
        let array = self.array;
        // SAFETY: each arm writes the layout of the DuckDB type that matches the array's.
        unsafe {
            match array.data_type() {
                DataType::Boolean => self.fill(array.as_boolean().values().iter()),
                DataType::Date32 => self.finite::<Date32Type>(i32::MAX)?,
                DataType::Timestamp(TimeUnit::Microsecond, _) => {
                    self.finite::<TimestampMicrosecondType>(i64::MAX)?
                }
                DataType::Timestamp(TimeUnit::Nanosecond, _) => {
                    self.finite::<TimestampNanosecondType>(i64::MAX)?
                }
                DataType::Time64(TimeUnit::Microsecond) => self.plain::<Time64MicrosecondType>(),
                DataType::Time64(TimeUnit::Nanosecond) => self.plain::<Time64NanosecondType>(),
                DataType::Int8 => self.plain::<Int8Type>(),
                DataType::Int16 => self.plain::<Int16Type>(),
                DataType::Int32 => self.plain::<Int32Type>(),
                DataType::Int64 => self.plain::<Int64Type>(),
                DataType::UInt8 => self.plain::<UInt8Type>(),
                DataType::UInt16 => self.plain::<UInt16Type>(),
                DataType::UInt32 => self.plain::<UInt32Type>(),
                DataType::UInt64 => self.plain::<UInt64Type>(),
                DataType::Float32 => self.plain::<Float32Type>(),
                DataType::Float64 => self.plain::<Float64Type>(),
                DataType::Decimal128(..) => self.decimals(array.as_primitive())?,
                DataType::Interval(IntervalUnit::MonthDayNano) => {
                    self.intervals(array.as_primitive())?
                }
                DataType::Utf8 => self.packed_strings(array.as_string::<i32>()),
                DataType::Binary => self.packed_strings(array.as_binary::<i32>()),
                DataType::Utf8View => self.viewed_strings(array.as_string_view())?,
                DataType::BinaryView => self.viewed_strings(array.as_binary_view())?,
                DataType::List(_) => {
                    let lists = array.as_list::<i32>();
                    self.lists(lists.offsets(), lists.values())?
                }
                DataType::Map(..) => {
                    self.lists(array.as_map().offsets(), array.as_map().entries())?
                }
                DataType::Struct(_) => {
                    for (index, member) in (0..).zip(array.as_struct().columns()) {
                        let child = sys::duckdb_struct_vector_get_child(self.vector, index);
                        write(child, member, self.nulls.as_ref())?;
                    }
                }
                other => bail!("a bug in the wasm_udf extension: it cannot return {other}"),
            }
        }
        Ok(())
    }

    /// # Safety
    /// The vector holds values of `T`, and there is at most one for each row.
    unsafe fn fill<T>(&self, values: impl Iterator<Item = T>) {
        // SAFETY: the caller's obligation.
        unsafe {
            let data = sys::duckdb_vector_get_data(self.vector).cast::<T>();
            values
                .enumerate()
                .for_each(|(row, value)| data.add(row).write_unaligned(value));
        }
    }

    /// Whether `test` holds for every value that is not NULL.
    fn all<T: Copy>(&self, values: &[T], test: impl Fn(T) -> bool) -> bool {
        match &self.nulls {
            Some(nulls) => nulls.valid_indices().all(|row| test(values[row])),
            None => values.iter().copied().all(test),
        }
    }

    /// # Safety
    /// The vector holds values of `T::Native`.
    unsafe fn plain<T: ArrowPrimitiveType>(&self) {
        // SAFETY: the caller's obligation.
        unsafe { self.fill(self.array.as_primitive::<T>().values().iter().copied()) }
    }

    /// # Safety
    /// As for `plain`.
    unsafe fn finite<T: ArrowPrimitiveType>(&self, infinity: T::Native) -> Result<()> {
        let values = self.array.as_primitive::<T>().values();
        ensure!(
            self.all(values, |value| infinity.neg_wrapping() < value
                && value < infinity),
            "the result holds a date or timestamp outside DuckDB's range"
        );
        // SAFETY: the caller's obligation.
        unsafe { self.plain::<T>() };
        Ok(())
    }

    /// # Safety
    /// The vector holds decimals.
    unsafe fn decimals(&self, array: &Decimal128Array) -> Result<()> {
        // The runtime has checked each value against the precision, so none is cut short.
        let values = array.values().iter().copied();
        // SAFETY: the caller's obligation. A little-endian `i128` is two words, low first.
        unsafe {
            let data_type = LogicalType::from_raw(sys::duckdb_vector_get_column_type(self.vector))?;
            match sys::duckdb_decimal_internal_type(data_type.raw()) {
                id::SMALLINT => self.fill(values.map(|value| value as i16)),
                id::INTEGER => self.fill(values.map(|value| value as i32)),
                id::BIGINT => self.fill(values.map(|value| value as i64)),
                _ => self.fill(values),
            }
        }
        Ok(())
    }

    /// # Safety
    /// The vector holds intervals.
    unsafe fn intervals(&self, array: &IntervalMonthDayNanoArray) -> Result<()> {
        ensure!(
            self.all(array.values(), |value| value.nanoseconds % 1000 == 0),
            "the result holds an interval with a fraction of a microsecond, which DuckDB would lose"
        );
        let values = array.values().iter().map(|value| sys::duckdb_interval {
            months: value.months,
            days: value.days,
            micros: value.nanoseconds / 1000,
        });
        // SAFETY: the caller's obligation.
        unsafe { self.fill(values) };
        Ok(())
    }

    /// Copies many strings' bytes into the vector's heap at once, by assigning them to the first
    /// row as one string, and gives their address. That is far quicker than a call for each row.
    ///
    /// # Safety
    /// The vector holds strings, the first row is filled later, and `bytes` is under 4 GiB.
    unsafe fn store(&self, bytes: &[u8]) -> u64 {
        if bytes.len() <= INLINE_BYTES {
            // No string within it is long enough to need an address.
            return 0;
        }
        // SAFETY: the caller's obligation. A string of this length is held by pointer.
        unsafe {
            let (start, len) = (bytes.as_ptr().cast(), bytes.len() as u64);
            sys::duckdb_unsafe_vector_assign_string_element_len(self.vector, 0, start, len);
            let first = sys::duckdb_vector_get_data(self.vector).cast::<sys::duckdb_string_t>();
            (*first).value.pointer.ptr.expose_provenance() as u64
        }
    }

    /// # Safety
    /// The vector holds strings, and `buffers` are from `store` for the views' buffers.
    unsafe fn strings(&self, views: impl Iterator<Item = u128>, buffers: &[u64]) {
        // SAFETY: the caller's obligation.
        unsafe { self.fill(views.map(|view| from_view(view, buffers))) }
    }

    /// # Safety
    /// The vector holds strings.
    unsafe fn packed_strings<T: ByteArrayType<Offset = i32>>(&self, array: &GenericByteArray<T>) {
        let offsets = array.value_offsets();
        let first = offsets[0];
        let bytes = &array.value_data()[first as usize..offsets[array.len()] as usize];
        let views = offsets.windows(2).map(|bounds| {
            let (start, end) = (bounds[0] - first, bounds[1] - first);
            make_view(&bytes[start as usize..end as usize], 0, start as u32)
        });
        // SAFETY: the caller's obligation; 32-bit offsets keep the bytes under 2 GiB.
        unsafe { self.strings(views, &[self.store(bytes)]) }
    }

    /// # Safety
    /// The vector holds strings.
    unsafe fn viewed_strings<T: ByteViewType>(
        &self,
        array: &GenericByteViewArray<T>,
    ) -> Result<()> {
        let buffers = array.data_buffers();
        ensure!(
            buffers
                .iter()
                .all(|buffer| u32::try_from(buffer.len()).is_ok()),
            "the text of one chunk of rows is larger than 4 GiB"
        );
        // SAFETY: the caller's obligation, and the check above.
        unsafe {
            let buffers: Vec<_> = buffers.iter().map(|buffer| self.store(buffer)).collect();
            self.strings(array.views().iter().copied(), &buffers);
        }
        Ok(())
    }

    /// # Safety
    /// The vector holds lists or maps of the items' type.
    unsafe fn lists(&self, offsets: &OffsetBuffer<i32>, items: &dyn Array) -> Result<()> {
        let first = offsets[0];
        let items = items.slice(
            first as usize,
            (offsets[offsets.len() - 1] - first) as usize,
        );
        let entries = offsets.windows(2).map(|bounds| sys::duckdb_list_entry {
            offset: (bounds[0] - first) as u64,
            length: (bounds[1] - bounds[0]) as u64,
        });
        // SAFETY: the caller's obligation; the child is given room before it is written.
        unsafe {
            self.fill(entries);
            sys::duckdb_list_vector_reserve(self.vector, items.len() as u64);
            sys::duckdb_list_vector_set_size(self.vector, items.len() as u64);
            write(sys::duckdb_list_vector_get_child(self.vector), &items, None)
        }
    }
}
