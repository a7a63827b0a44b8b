//! Finds rows that are sure to give the same result, so that each is evaluated once.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt32Array};
use arrow_select::take::take;

use super::binding::Binding;
use super::input::check_shape;
use super::output::{allowance, check_size};
use crate::columns::size;
use crate::{Error, Result};

pub(super) struct Repeats {
    /// The first row of each distinct kind.
    firsts: UInt32Array,
    /// For each row, its place in `firsts`.
    places: UInt32Array,
}

impl Repeats {
    /// Rows repeat when the arguments are all literals, or literals and one small dictionary.
    #[inline]
    pub fn find(binding: &Binding, arguments: &[ArrayRef], rows: usize) -> Option<Self> {
        if rows < 2 || binding.resolution.signature().volatile {
            return None;
        }
        Self::among_rows(binding, arguments, rows)
    }

    fn among_rows(binding: &Binding, arguments: &[ArrayRef], rows: usize) -> Option<Self> {
        // Evaluating the rows reports what is wrong.
        check_shape(binding, arguments, rows).ok()?;
        let mut varying = binding
            .columns
            .iter()
            .map(|column| &arguments[column.position])
            .filter(|array| array.len() > 1);
        let dictionary = match (varying.next(), varying.next()) {
            (None, _) => {
                return Some(Self {
                    firsts: vec![0].into(),
                    places: vec![0; rows].into(),
                });
            }
            (Some(only), None) => only.as_any_dictionary_opt()?,
            _ => return None,
        };
        let values = dictionary.values().len();
        if !(1..=rows).contains(&values) {
            return None;
        }
        let nulls = dictionary.keys().nulls();
        let mut place_of_key = vec![None; values + 1];
        let mut firsts = Vec::new();
        let places = dictionary
            .normalized_keys()
            .into_iter()
            .enumerate()
            .map(|(row, key)| {
                let key = if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                    values
                } else {
                    key
                };
                *place_of_key[key].get_or_insert_with(|| {
                    firsts.push(row as u32);
                    firsts.len() as u32 - 1
                })
            });
        let places = UInt32Array::from_iter_values(places);
        Some(Self {
            firsts: firsts.into(),
            places,
        })
    }

    /// Evaluates each distinct row with `evaluate`, and gives every row its result.
    pub fn evaluate(
        &self,
        binding: &Binding,
        arguments: &[ArrayRef],
        evaluate: impl FnOnce(&[ArrayRef], usize) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let distinct = |array: &ArrayRef| match array.len() {
            1 => Ok(array.clone()),
            _ => take(array, &self.firsts, None).map_err(Error::reshaping),
        };
        let arguments: Vec<_> = arguments.iter().map(distinct).collect::<Result<_>>()?;
        let results = evaluate(&arguments, self.firsts.len());
        let results = results
            .map_err(|error| error.map_row(|place| Some(self.firsts.value(place) as usize)))?;

        let sizes: Vec<_> = (0..results.len())
            .map(|place| size(&results, place..place + 1) as u64)
            .collect();
        let bytes = self
            .places
            .values()
            .iter()
            .map(|&place| sizes[place as usize])
            .sum();
        let rows = self.places.len();
        let input_bytes = arguments
            .iter()
            .map(|array| array.get_buffer_memory_size())
            .sum();
        check_size(bytes, allowance(binding.limits(), input_bytes, rows))?;
        take(&results, &self.places, None).map_err(Error::reshaping)
    }
}
