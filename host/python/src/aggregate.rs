//! Aggregates over a whole column, and over each list of a column of lists.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use wasm_udf_host::{Aggregate, Groups};

use crate::call::Site;
use crate::error::{Failure, Result};
use crate::pieces::{Piece, Pieces};

/// Rows for one `update`, few enough that their group numbers stay in the cache.
const STEP: usize = 64 * 1024;
static GROUP_ZERO: [usize; STEP] = [0; STEP];

/// Each thread folds a run of rows, and the runs are merged in order.
pub(crate) fn reduce(function: &Aggregate, site: &Site, pieces: &Pieces) -> Result<ArrayRef> {
    let fold = |run: &[Piece]| {
        let mut state = function.groups();
        update(&mut state, site, run).map(|()| state)
    };
    let mut state = if pieces.is_serial() {
        fold(pieces.all())?
    } else {
        let saved = pieces.map_runs(&site.cancel, |run| Ok(fold(run)?.save(&[0])?))?;
        merged(function, &saved)?
    };
    Ok(state.finish(&[0])?)
}

/// Group 0 of the result holds all the saved states.
pub(crate) fn merged(function: &Aggregate, saved: &[ArrayRef]) -> Result<Groups> {
    let mut state = function.groups();
    for states in saved {
        state.merge(states, &vec![0; states.len()])?;
    }
    Ok(state)
}

/// Adds the rows to group 0.
pub(crate) fn update(state: &mut Groups, site: &Site, pieces: &[Piece]) -> Result<()> {
    for piece in pieces {
        for start in (0..piece.rows).step_by(STEP) {
            let rows = STEP.min(piece.rows - start);
            let arguments = site.arguments(&slices(&piece.arrays, start, rows));
            state
                .update(&arguments, &GROUP_ZERO[..rows], None)
                .map_err(|error| error.after_rows(piece.start + start))?;
        }
    }
    Ok(())
}

/// One result for each list in the piece's only column, whose items are structs of arguments.
pub(crate) fn each_list(function: &Aggregate, site: &Site, piece: &Piece) -> Result<ArrayRef> {
    let lists = piece.arrays.first().and_then(|a| a.as_list_opt::<i64>());
    let Some((lists, items)) = lists.and_then(|l| Some((l, l.values().as_struct_opt()?))) else {
        return Err(Failure::Arguments("groups are lists of structs".into()));
    };
    let first = lists.offsets()[0] as usize;
    let lengths = lists.offsets().lengths().enumerate();
    let mut group_of_row = lengths.flat_map(|(group, rows)| std::iter::repeat_n(group, rows));

    let mut groups = function.groups();
    for start in (first..).step_by(STEP) {
        let step: Vec<usize> = group_of_row.by_ref().take(STEP).collect();
        if step.is_empty() {
            break;
        }
        let arguments = site.arguments(&slices(items.columns(), start, step.len()));
        groups.update(&arguments, &step, None)?;
    }
    Ok(groups.finish(&Vec::from_iter(0..lists.len()))?)
}

/// An array of one value holds for every row.
fn slices(arrays: &[ArrayRef], start: usize, rows: usize) -> Vec<ArrayRef> {
    let slice = |array: &ArrayRef| match array.len() {
        1 => array.clone(),
        _ => array.slice(start, rows),
    };
    arrays.iter().map(slice).collect()
}
