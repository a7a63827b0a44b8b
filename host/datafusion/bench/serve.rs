//! Answers queries over a table in memory, for benchmarks that compare engines.

use std::{fs::File, io, sync::Arc};

use datafusion::{
    arrow::{array::RecordBatch, ipc::reader::StreamReader, json::ArrayWriter},
    datasource::MemTable,
    prelude::SessionContext,
};
use wasm_udf_datafusion::Udfs;
use wasm_udf_host::{Runtime, SideFiles};

use crate::Result;

/// `paths` are an Arrow stream to be the table `t`, then plugins and side files. Each line of
/// standard input is a query, and gets a line of JSON.
pub async fn serve(paths: &[String]) -> Result<()> {
    let (table, others) = paths.split_first().ok_or("name the table's file")?;
    let context = SessionContext::new();
    let mut files = SideFiles::new();
    for path in others {
        match path.ends_with(".wasm") {
            true => wasm_udf_datafusion::register(&context, &Runtime::new().load_file(path)?)?,
            false => files.add_path(path)?,
        }
    }
    Udfs::of(&context).set_files(files);

    let stream = StreamReader::try_new_buffered(File::open(table)?, None)?;
    let schema = stream.schema();
    let batches: Vec<RecordBatch> = stream.collect::<std::result::Result<_, _>>()?;
    let partitions = context.copied_config().target_partitions();
    let partitions = batches.chunks(batches.len().div_ceil(partitions));
    let table = MemTable::try_new(schema, partitions.map(Vec::from).collect())?;
    context.register_table("t", Arc::new(table))?;

    for query in io::stdin().lines() {
        let mut answer = ArrayWriter::new(Vec::new());
        for batch in context.sql(&query?).await?.collect().await? {
            answer.write(&batch)?;
        }
        answer.finish()?;
        println!("{}", String::from_utf8(answer.into_inner())?);
    }
    Ok(())
}
