//! DuckDB vectors to Arrow arrays.
//!
//! What lies under a NULL, or between two lists' items, is left over from other work. It is never
//! followed as a pointer and never passed on, since a plugin could read it.

use std::collections::HashMap;
use std::ops::Range;
use std::slice;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{ArrowNativeType, BooleanBufferBuilder, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};
use libduckdb_sys as sys;

use super::handle::take_text;
use super::logical_type::{LogicalType, id};
use super::strings::join;

/// # Safety
/// `vector` is flat at every level, and has `rows` rows.
pub unsafe fn column(vector: sys::duckdb_vector, rows: usize) -> Result<ArrayRef> {
    let all = (rows > 0).then_some(0..rows);
    // SAFETY: the caller's obligation.
    unsafe { Source::new(vector, all.as_slice(), None) }?.read()
}

/// Some rows of a live, flat vector.
struct Source<'a> {
    vector: sys::duckdb_vector,
    data_type: LogicalType,
    runs: &'a [Range<usize>],
    len: usize,
    nulls: Option<NullBuffer>,
}

impl<'a> Source<'a> {
    /// # Safety
    /// `vector` is flat at every level, and `runs` are within it and not empty.
    unsafe fn new(
        vector: sys::duckdb_vector,
        runs: &'a [Range<usize>],
        parent_nulls: Option<&NullBuffer>,
    ) -> Result<Self> {
        let len = runs.iter().map(Range::len).sum();
        // SAFETY: the caller's obligation. A mask, where there is one, has a bit for each row.
        unsafe {
            let mask = sys::duckdb_vector_get_validity(vector).cast::<u8>();
            let nulls = (!mask.is_null()).then(|| {
                let mut valid = BooleanBufferBuilder::new(len);
                for run in runs {
                    valid.append_packed_range(
                        run.clone(),
                        slice::from_raw_parts(mask, run.end.div_ceil(8)),
                    );
                }
                NullBuffer::new(valid.finish())
            });
            let nulls =
                NullBuffer::union(nulls.as_ref(), parent_nulls).filter(|n| n.null_count() > 0);
            let data_type = LogicalType::from_raw(sys::duckdb_vector_get_column_type(vector))?;
            Ok(Self {
                vector,
                data_type,
                runs,
                len,
                nulls,
            })
        }
    }

    fn read(&self) -> Result<ArrayRef> {
        const UTC: &str = "UTC";
        // SAFETY: each arm reads the layout that DuckDB documents for its type.
        Ok(unsafe {
            match self.data_type.id() {
                id::NULL => Arc::new(NullArray::new(self.len)),
                id::BOOLEAN => Arc::new(BooleanArray::from_unary(
                    &self.plain::<UInt8Type>(),
                    |byte| byte != 0,
                )),
                id::TINYINT => Arc::new(self.plain::<Int8Type>()),
                id::SMALLINT => Arc::new(self.plain::<Int16Type>()),
                id::INTEGER => Arc::new(self.plain::<Int32Type>()),
                id::BIGINT => Arc::new(self.plain::<Int64Type>()),
                id::UTINYINT => Arc::new(self.plain::<UInt8Type>()),
                id::USMALLINT => Arc::new(self.plain::<UInt16Type>()),
                id::UINTEGER => Arc::new(self.plain::<UInt32Type>()),
                id::UBIGINT => Arc::new(self.plain::<UInt64Type>()),
                id::FLOAT => Arc::new(self.plain::<Float32Type>()),
                id::DOUBLE => Arc::new(self.plain::<Float64Type>()),
                id::DECIMAL => self.decimals()?,
                id::HUGEINT | id::UHUGEINT => self.huge_integers()?,
                id::DATE => Arc::new(self.finite::<Date32Type>(i32::MAX)?),
                id::TIME => Arc::new(self.plain::<Time64MicrosecondType>()),
                id::TIME_NS => Arc::new(self.plain::<Time64NanosecondType>()),
                id::TIMESTAMP_S => Arc::new(self.finite::<TimestampSecondType>(i64::MAX)?),
                id::TIMESTAMP_MS => Arc::new(self.finite::<TimestampMillisecondType>(i64::MAX)?),
                id::TIMESTAMP => Arc::new(self.finite::<TimestampMicrosecondType>(i64::MAX)?),
                id::TIMESTAMP_NS => Arc::new(self.finite::<TimestampNanosecondType>(i64::MAX)?),
                id::TIMESTAMP_TZ => Arc::new(
                    self.finite::<TimestampMicrosecondType>(i64::MAX)?
                        .with_timezone(UTC),
                ),
                id::TIMESTAMP_TZ_NS => Arc::new(
                    self.finite::<TimestampNanosecondType>(i64::MAX)?
                        .with_timezone(UTC),
                ),
                id::INTERVAL => self.intervals()?,
                id::VARCHAR => self.strings::<Utf8Type, LargeUtf8Type>(),
                id::BLOB => self.strings::<BinaryType, LargeBinaryType>(),
                id::ENUM => self.labels(),
                id::LIST | id::ARRAY | id::MAP => self.lists()?,
                id::STRUCT => self.structs()?,
                other => bail!(
                    "plugins have no type for DuckDB's {}; cast the value, to VARCHAR for example",
                    match other {
                        id::UUID => "UUID",
                        id::TIME_TZ => "TIMETZ",
                        id::BIT => "BIT",
                        id::BIGNUM => "BIGNUM",
                        id::UNION => "UNION",
                        id::VARIANT => "VARIANT",
                        id::GEOMETRY => "GEOMETRY",
                        _ => "type of this argument",
                    }
                ),
            }
        })
    }

    /// A copy of the rows, with zeroes under NULLs.
    ///
    /// # Safety
    /// The vector holds values of `T`, and zeroes are one.
    unsafe fn values<T: Copy>(&self) -> Vec<T> {
        let mut values = Vec::with_capacity(self.len);
        // SAFETY: the caller's obligation, and `new`'s for the runs.
        unsafe {
            let data = sys::duckdb_vector_get_data(self.vector).cast::<T>();
            let mut end: *mut T = values.as_mut_ptr();
            for run in self.runs {
                // As bytes, since data that DuckDB borrows from a file need not be aligned.
                let bytes = run.len() * size_of::<T>();
                end.cast::<u8>()
                    .copy_from_nonoverlapping(data.add(run.start).cast(), bytes);
                end = end.add(run.len());
            }
            if let Some(nulls) = &self.nulls {
                for row in (!nulls.inner()).set_indices() {
                    values.as_mut_ptr().add(row).write_bytes(0, 1);
                }
            }
            values.set_len(self.len);
        }
        values
    }

    /// # Safety
    /// The vector holds values of `T::Native`.
    unsafe fn plain<T: ArrowPrimitiveType>(&self) -> PrimitiveArray<T> {
        // SAFETY: the caller's obligation.
        PrimitiveArray::new(
            unsafe { self.values::<T::Native>() }.into(),
            self.nulls.clone(),
        )
    }

    /// # Safety
    /// As for `plain`.
    unsafe fn finite<T: ArrowPrimitiveType>(
        &self,
        infinity: T::Native,
    ) -> Result<PrimitiveArray<T>> {
        // SAFETY: the caller's obligation.
        let array = unsafe { self.plain::<T>() };
        let finite = |&value| infinity.neg_wrapping() < value && value < infinity;
        ensure!(
            array.values().iter().all(finite),
            "plugins have no infinite date or timestamp; leave it out with isfinite()"
        );
        Ok(array)
    }

    /// # Safety
    /// The vector holds integers of the type `storage`.
    unsafe fn integers(&self, storage: sys::duckdb_type) -> Vec<i128> {
        fn widen<T: Into<i128>>(values: Vec<T>) -> Vec<i128> {
            values.into_iter().map(Into::into).collect()
        }
        // SAFETY: the caller's obligation. Two words, low first, are a little-endian `i128`.
        unsafe {
            match storage {
                id::UTINYINT => widen(self.values::<u8>()),
                id::USMALLINT => widen(self.values::<u16>()),
                id::UINTEGER => widen(self.values::<u32>()),
                id::SMALLINT => widen(self.values::<i16>()),
                id::INTEGER => widen(self.values::<i32>()),
                id::BIGINT => widen(self.values::<i64>()),
                _ => self.values::<i128>(),
            }
        }
    }

    /// # Safety
    /// The vector holds decimals.
    unsafe fn decimals(&self) -> Result<ArrayRef> {
        let raw = self.data_type.raw();
        // SAFETY: the caller's obligation.
        let (values, precision, scale) = unsafe {
            let values = self.integers(sys::duckdb_decimal_internal_type(raw));
            (
                values,
                sys::duckdb_decimal_width(raw),
                sys::duckdb_decimal_scale(raw),
            )
        };
        let array = Decimal128Array::new(values.into(), self.nulls.clone());
        Ok(Arc::new(
            array.with_precision_and_scale(precision, scale as i8)?,
        ))
    }

    /// # Safety
    /// The vector holds 128-bit integers.
    unsafe fn huge_integers(&self) -> Result<ArrayRef> {
        // SAFETY: the caller's obligation.
        let array = unsafe { self.plain::<Decimal128Type>() }.with_precision_and_scale(38, 0)?;
        let wrapped = self.data_type.id() == id::UHUGEINT && array.values().iter().any(|&v| v < 0);
        ensure!(
            !wrapped && array.validate_decimal_precision(38).is_ok(),
            "plugins have no integer of more than 38 digits; cast it to DOUBLE or VARCHAR"
        );
        Ok(Arc::new(array))
    }

    /// # Safety
    /// The vector holds intervals.
    unsafe fn intervals(&self) -> Result<ArrayRef> {
        // SAFETY: the caller's obligation.
        let values = unsafe { self.values::<sys::duckdb_interval>() }
            .into_iter()
            .map(|value| {
                let nanoseconds = value.micros.checked_mul(1000)?;
                Some(IntervalMonthDayNano::new(
                    value.months,
                    value.days,
                    nanoseconds,
                ))
            });
        let values: Vec<_> = values.collect::<Option<_>>().context(
            "the hours, minutes and seconds of an interval must add up to less than 292 years; \
             give it in days or months",
        )?;
        Ok(Arc::new(IntervalMonthDayNanoArray::new(
            values.into(),
            self.nulls.clone(),
        )))
    }

    /// # Safety
    /// The vector holds strings that are valid values of both types.
    unsafe fn strings<Small: ByteArrayType, Large: ByteArrayType>(&self) -> ArrayRef {
        // SAFETY: the caller's obligation. Both forms of a string begin with the length.
        unsafe {
            let strings = self.values::<sys::duckdb_string_t>();
            let bytes = strings
                .iter()
                .map(|s| s.value.inlined.length as usize)
                .sum();
            match Small::Offset::from_usize(bytes) {
                Some(_) => Arc::new(join::<Small>(&strings, bytes, self.nulls.clone())),
                None => Arc::new(join::<Large>(&strings, bytes, self.nulls.clone())),
            }
        }
    }

    /// # Safety
    /// The vector holds values of an enum.
    unsafe fn labels(&self) -> ArrayRef {
        let raw = self.data_type.raw();
        let mut labels = HashMap::new();
        let mut texts = builder::StringBuilder::with_capacity(self.len, 0);
        // SAFETY: the caller's obligation.
        let keys = unsafe { self.integers(sys::duckdb_enum_internal_type(raw)) };
        for (row, key) in keys.into_iter().enumerate() {
            // SAFETY: a key that is not NULL is in the dictionary; the label is ours.
            let label = || unsafe { take_text(sys::duckdb_enum_dictionary_value(raw, key as u64)) };
            texts.append_option(
                self.is_valid(row)
                    .then(|| &*labels.entry(key).or_insert_with(label)),
            );
        }
        Arc::new(texts.finish())
    }

    /// # Safety
    /// The vector holds lists, fixed-size arrays or maps.
    unsafe fn lists(&self) -> Result<ArrayRef> {
        // SAFETY: the caller's obligation.
        let (child, entries): (_, Vec<Range<usize>>) = unsafe {
            if self.data_type.id() == id::ARRAY {
                let size = sys::duckdb_array_type_array_size(self.data_type.raw()) as usize;
                let rows = self.runs.iter().cloned().flatten().enumerate();
                let entries = rows.map(|(i, row)| match self.is_valid(i) {
                    true => row * size..(row + 1) * size,
                    false => 0..0,
                });
                (
                    sys::duckdb_array_vector_get_child(self.vector),
                    entries.collect(),
                )
            } else {
                let entries = self.values::<sys::duckdb_list_entry>().into_iter();
                let entries = entries.map(|e| e.offset as usize..(e.offset + e.length) as usize);
                (
                    sys::duckdb_list_vector_get_child(self.vector),
                    entries.collect(),
                )
            }
        };
        ensure!(
            i32::try_from(entries.iter().map(Range::len).sum::<usize>()).is_ok(),
            "the lists of one chunk of rows hold more than 2^31 items"
        );
        let offsets = OffsetBuffer::from_lengths(entries.iter().map(Range::len));
        let mut runs: Vec<Range<usize>> = Vec::new();
        for entry in entries.into_iter().filter(|entry| !entry.is_empty()) {
            match runs.last_mut() {
                Some(run) if run.end == entry.start => run.end = entry.end,
                _ => runs.push(entry),
            }
        }
        // SAFETY: the entries that are not NULL are within the child.
        let items = unsafe { Source::new(child, &runs, None) }?.read()?;
        let nulls = self.nulls.clone();
        Ok(match items.data_type() {
            DataType::Struct(fields) if self.data_type.id() == id::MAP => {
                let key = fields[0].as_ref().clone().with_nullable(false);
                let fields = vec![Arc::new(key), Arc::clone(&fields[1])];
                let columns = cast::as_struct_array(&items).columns().to_vec();
                let pairs = StructArray::try_new(fields.into(), columns, None)?;
                let field = Field::new("entries", pairs.data_type().clone(), false);
                Arc::new(MapArray::try_new(
                    field.into(),
                    offsets,
                    pairs,
                    nulls,
                    false,
                )?)
            }
            item => {
                let field = Field::new_list_field(item.clone(), true);
                Arc::new(ListArray::try_new(field.into(), offsets, items, nulls)?)
            }
        })
    }

    /// # Safety
    /// The vector holds structs.
    unsafe fn structs(&self) -> Result<ArrayRef> {
        let (mut fields, mut members) = (Vec::new(), Vec::new());
        // SAFETY: the caller's obligation. A member has as many rows as the struct.
        unsafe {
            for index in 0..sys::duckdb_struct_type_child_count(self.data_type.raw()) {
                let child = sys::duckdb_struct_vector_get_child(self.vector, index);
                let member = Source::new(child, self.runs, self.nulls.as_ref())?.read()?;
                let mut name = take_text(sys::duckdb_struct_type_child_name(
                    self.data_type.raw(),
                    index,
                ));
                if name.is_empty() {
                    name = format!("col{}", index + 1);
                }
                fields.push(Field::new(name, member.data_type().clone(), true));
                members.push(member);
            }
        }
        let nulls = self.nulls.clone();
        Ok(Arc::new(StructArray::try_new_with_length(
            fields.into(),
            members,
            nulls,
            self.len,
        )?))
    }

    fn is_valid(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }
}
