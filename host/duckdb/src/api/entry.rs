//! What DuckDB calls on `LOAD`.

use std::ffi::CStr;

use anyhow::{Context as _, anyhow, ensure};
use libduckdb_sys as sys;

use super::database::Database;
use super::handle::guard;
use super::vector;

/// `package.py` writes the same version into the file's footer.
const C_API_VERSION: &CStr = c"v1.5.6";

/// # Safety
/// Only DuckDB's extension loader may call this.
#[unsafe(no_mangle)]
unsafe extern "C" fn wasm_udf_init_c_api(
    info: sys::duckdb_extension_info,
    access: *const sys::duckdb_extension_access,
) -> bool {
    // SAFETY: the loader keeps `access` alive for this call.
    let access = unsafe { &*access };
    let loaded = guard(|| {
        let get_api = access.get_api.context("DuckDB offers no C API")?;
        let get_database = access.get_database.context("DuckDB offers no database")?;
        // SAFETY: `info` is the loader's, and so are the pointers that it gives for it. Where it
        // gives none, it has recorded why.
        let database = unsafe {
            let version = C_API_VERSION.to_str()?;
            if !sys::duckdb_rs_extension_api_init(info, access, version).map_err(|e| anyhow!(e))? {
                return Ok(false);
            }
            // Earlier versions offer this API too, but the unsafe code here is checked against 2.0's vectors.
            let duckdb = CStr::from_ptr(sys::duckdb_library_version()).to_string_lossy();
            ensure!(
                !duckdb.starts_with("v1."),
                "wasm_udf needs DuckDB 2.0 or later, not {duckdb}"
            );
            vector::initialize(&*get_api(info, C_API_VERSION.as_ptr()).cast())?;
            let Some(database) = get_database(info).as_ref() else {
                return Ok(false);
            };
            Database::new(info, *database)?
        };
        crate::install(database).map(|()| true)
    });
    loaded.unwrap_or_else(|message| {
        if let Some(set_error) = access.set_error {
            // SAFETY: the loader copies the message.
            unsafe { set_error(info, message.as_ptr()) };
        }
        false
    })
}
