//! A call's arguments as bytes that can be compared and stored.

use datafusion::{
    arrow::{
        array::ArrayRef,
        row::{RowConverter, Rows, SortField},
    },
    common::Result,
    logical_expr::function::AccumulatorArgs,
};

use super::bound::Binding;

#[derive(Debug)]
pub(super) struct RowCodec(RowConverter);

impl RowCodec {
    pub fn new(binding: &Binding, call: &AccumulatorArgs) -> Result<Self> {
        let fields = binding.kept(call.expr_fields);
        let fields = fields
            .iter()
            .map(|field| SortField::new(field.data_type().clone()));
        Ok(Self(RowConverter::new(fields.collect())?))
    }

    pub fn encode(&self, kept: &[ArrayRef]) -> Result<Rows> {
        Ok(self.0.convert_columns(kept)?)
    }

    pub fn decode<'a>(&self, rows: impl IntoIterator<Item = &'a [u8]>) -> Result<Vec<ArrayRef>> {
        let parser = self.0.parser();
        Ok(self
            .0
            .convert_rows(rows.into_iter().map(|row| parser.parse(row)))?)
    }
}
