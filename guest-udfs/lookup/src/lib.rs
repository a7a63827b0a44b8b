//! Lookups in side files.

mod file;
mod table;

use wasm_udf::{Result, SideFile, udf};

use table::Table;

struct DistributedMap(Table);

/// _FUNC_(key, 'file') gives the key's value in a two-column file, or NULL.
///
///     _FUNC_('FR', 'countries.tsv') = 'France'
///
/// The columns are separated by a tab, a comma, a semicolon or \001. Except with \001,
/// a field may be in double quotes, as in CSV. Other fields are trimmed, and \N is
/// NULL. Keys match exactly. A key may repeat only with the same value. A header line
/// is one more entry.
#[udf(alias = "brickhouse.udf.dcache.DistributedMapUDF")]
impl DistributedMap {
    fn initialize(map: SideFile) -> Result<Self> {
        let name = map.name().to_owned();
        let table = file::read(&map.into_text()?).map_err(|cause| format!("{name}: {cause}"))?;
        Ok(Self(table))
    }

    fn evaluate(&self, key: &str) -> Option<&str> {
        self.0.get(key)
    }
}

wasm_udf::export!(DistributedMap);
