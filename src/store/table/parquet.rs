//! Tables as Parquet files.

use std::io::Cursor;
use std::ops::Range;

use polars_arrow::array::{Array, new_empty_array};
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::Field;
use polars_error::{PolarsError, PolarsResult};
use polars_parquet::read::{self, BasicDecompressor, FileMetadata, PageReader};
use polars_parquet::write::{self, CompressedPage, DynIter, DynStreamingIterator, WriteOptions};
use polars_parquet::write::{CompressionOptions, Encoding, StatisticsOptions, Version, fallible_streaming_iterator};
use rayon::prelude::*;

use super::data::{Data, arrow_type};
use super::{Column, Table};
use crate::data::Type;

/// A table smaller than this is not worth waking threads for.
const PARALLEL_ROWS: usize = 10_000;

/// The rows of a column that one thread encodes.
const STRETCH: usize = 1 << 17;

fn field(name: &str, ty: &Type) -> Field {
    Field::new(name.into(), arrow_type(ty), true)
}

fn each<T: Sync, U: Send>(
    columns: &[T],
    rows: usize,
    work: impl Fn(&T) -> PolarsResult<U> + Sync,
) -> PolarsResult<Vec<U>> {
    let done: Vec<_> = if rows < PARALLEL_ROWS {
        columns.iter().map(&work).collect()
    } else {
        columns.par_iter().map(&work).collect()
    };
    done.into_iter().collect()
}

/// The same table gives the same bytes: nothing is sampled or estimated, and columns are written in order.
pub fn encode(table: &Table) -> PolarsResult<Vec<u8>> {
    let options = WriteOptions {
        statistics: StatisticsOptions::empty(),
        version: Version::V1,
        compression: CompressionOptions::Zstd(Some(write::ZstdLevel::try_new(1)?)),
        data_page_size: None,
    };
    let starts = || (0..table.rows.max(1)).step_by(STRETCH);
    let stretches: Vec<_> =
        table.columns.iter().flat_map(|column| starts().map(move |start| (column, start))).collect();
    let distinct = each(&stretches, table.rows, |&(column, start)| {
        // A parameter's stretches are all alike within one cell.
        let (rows, last) = (start..table.rows.min(start + STRETCH), start + STRETCH - 1);
        let repeats = start > 0 && last < table.rows && column.place(start - STRETCH) == column.place(last);
        (!repeats).then(|| compress(column, rows, options)).transpose()
    })?;
    let mut compressed: Vec<&Vec<_>> = Vec::new();
    distinct.iter().for_each(|pages| compressed.extend(pages.as_ref().or(compressed.last().copied())));
    let schema = table.columns.iter().map(|column| field(&column.name, &column.ty)).collect();
    let mut writer = write::FileWriter::try_new(Vec::new(), schema, options)?;
    if table.rows > 0 {
        let leaves = compressed.chunks(starts().len()).flat_map(|stretches| {
            (0..stretches[0].len()).map(move |leaf| {
                let pages = stretches.iter().flat_map(move |leaves| &leaves[leaf]).map(Ok::<_, PolarsError>);
                Ok(DynStreamingIterator::new(fallible_streaming_iterator::convert(pages)))
            })
        });
        writer.write(table.rows as u64, DynIter::new(leaves))?;
    }
    // With no Arrow schema in the footer, every reader picks its own ordinary string and list types.
    writer.end(Some(Vec::new()))?;
    Ok(writer.into_inner())
}

/// The pages of each of the column's leaves, for some of its rows.
fn compress(column: &Column, rows: Range<usize>, options: WriteOptions) -> PolarsResult<Vec<Vec<CompressedPage>>> {
    let field = field(&column.name, &column.ty);
    let encodings = vec![Encoding::Plain; read::n_columns(field.dtype())];
    let array = column.array(rows);
    let page = |page: PolarsResult<write::Page>| Ok(write::compress(page?, Vec::new(), options.compression)?);
    match write::to_parquet_type(&field)? {
        // The general way first fills 8 MB with zeros for a column of nulls, as `error` mostly is.
        write::ParquetType::PrimitiveType(ty) if array.null_count() == array.len() && !array.is_empty() => {
            Ok(vec![vec![page(write::array_to_page_simple(array.as_ref(), ty, options, Encoding::Plain))?]])
        }
        ty => write::array_to_columns(array, ty, options, &encodings)?
            .into_iter()
            .map(|pages| pages.map(page).collect())
            .collect(),
    }
}

/// Reads the named columns, and the number of rows. The caller has checked the bytes against their hash.
pub fn decode(bytes: &[u8], wanted: &[(String, Type)]) -> PolarsResult<(usize, Vec<Column>)> {
    let footer = read::read_metadata(&mut Cursor::new(bytes))?;
    let schema = read::infer_schema(&footer)?;
    let columns = each(wanted, footer.num_rows, |(name, ty)| {
        let stored = schema.get(name).filter(|stored| fits(stored.dtype(), &arrow_type(ty)));
        let absent = || PolarsError::ComputeError(format!("it has no column `{name}` of type {ty}").into());
        let array = decode_column(bytes, &footer, stored.ok_or_else(absent)?)?;
        let data = Data::new(array.as_ref()).filter(|_| array.len() == footer.num_rows).ok_or_else(absent)?;
        Ok(Column::new(name, ty.clone(), data))
    })?;
    Ok((footer.num_rows, columns))
}

/// Whether the types agree, apart from the names that Parquet gives to the items of lists.
fn fits(stored: &polars_arrow::datatypes::ArrowDataType, wanted: &polars_arrow::datatypes::ArrowDataType) -> bool {
    use polars_arrow::datatypes::ArrowDataType::{LargeList, Struct};
    match (stored, wanted) {
        (LargeList(a), LargeList(b)) => fits(a.dtype(), b.dtype()),
        (Struct(a), Struct(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| fits(a.dtype(), b.dtype())),
        _ => stored == wanted,
    }
}

fn decode_column(bytes: &[u8], footer: &FileMetadata, field: &Field) -> PolarsResult<Box<dyn Array>> {
    let mut arrays = Vec::new();
    for group in &footer.row_groups {
        let leaves = group.columns_under_root_iter(&field.name).into_iter().flatten().map(|leaf| {
            let range = leaf.byte_range();
            let chunk = bytes.get(range.start as usize..range.end as usize).unwrap_or_default().to_vec();
            let pages = PageReader::new(Cursor::new(chunk.into()), leaf, Vec::new(), usize::MAX);
            (BasicDecompressor::new(pages, Vec::new()), &leaf.descriptor().descriptor.primitive_type)
        });
        let (pages, types) = leaves.unzip();
        arrays.extend(read::column_iter_to_arrays(pages, types, field.clone(), None)?.0);
    }
    match arrays.len() {
        0 => Ok(new_empty_array(field.dtype().clone())),
        1 => Ok(arrays.remove(0)),
        _ => concatenate(&arrays.iter().map(AsRef::as_ref).collect::<Vec<_>>()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Packed, Value};

    #[test]
    fn a_parameter_held_once_for_each_cell_is_written_in_every_row() {
        let list = |len: i64| Packed::from(&(0..len).collect::<Value>());
        let (ty, cells) = (Type::list(Type::Int), [list(2), list(5), Packed::default(), list(1)]);
        let starts = [0, 3, 3, 3 * STRETCH + 9, 3 * STRETCH + 20];
        let (rows, key) = (starts[4], Column::build("key", &ty, 4, cells.iter().map(Some)).repeated(&starts.into()));
        let field = Column::build("field", &ty, rows, cells.iter().cycle().take(rows).map(Some));
        let table = Table { name: "t".into(), rows, keys: 1, columns: vec![key, field] };
        let (read, columns) =
            decode(&encode(&table).unwrap(), &["key", "field"].map(|name| (name.into(), ty.clone()))).unwrap();
        assert_eq!(read, rows);
        for row in (0..rows).step_by(997).chain(0..9).chain(rows - 30..rows) {
            let cell = starts.iter().rposition(|&start| start <= row).unwrap();
            assert_eq!(
                [&columns[0], &table.columns[0]].map(|key| key.value(row)),
                [(); 2].map(|()| cells[cell].value())
            );
            assert_eq!(columns[1].value(row), cells[row % 4].value());
        }
    }
}
