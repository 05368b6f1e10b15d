//! Gets traces to a device, in few allocations and transfers however short their columns are.

use std::borrow::Cow;

use quern::{Buffer, Context};
use stwo::core::fields::m31::{M31, P};
use stwo::core::poly::circle::CanonicCoset;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::poly::circle::CircleEvaluation;

use crate::column::SLAB_WORDS;
use crate::device::device_is_in_doubt;
use crate::{current_device, or_panic, DeviceColumn, Evaluation, QuernBackend};

/// Shorter columns are joined on the host into transfers of this many words.
const TRANSFER_WORDS: usize = 1 << 18;

fn words(values: &[M31]) -> &[u32] {
    // SAFETY: M31 is a transparent u32.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
}

/// The lengths are powers of two. A value may be p, as SIMD columns have it for zero.
fn upload_columns(device: &Context, columns: &[&[M31]]) -> Vec<DeviceColumn<M31>> {
    let mut order: Vec<_> = (0..columns.len()).collect();
    order.sort_by_key(|&k| columns[k].len());
    let mut uploaded = Vec::with_capacity(columns.len());
    for run in order.chunk_by(|&a, &b| columns[a].len() == columns[b].len()) {
        let len = columns[run[0]].len();
        for group in run.chunks((SLAB_WORDS / len).max(1)) {
            let (slab, mut done) = (or_panic(device.buffer(len * group.len())), 0);
            for transfer in group.chunks((TRANSFER_WORDS / len).max(1)) {
                let values = match transfer {
                    &[k] => Cow::Borrowed(columns[k]),
                    several => several.iter().map(|&k| columns[k]).collect::<Vec<_>>().concat().into(),
                };
                or_panic(slab.part(done..done + values.len()).write(words(&values)));
                done += values.len();
            }
            or_panic(device.scale(&slab, &slab, 1));
            uploaded
                .extend(group.iter().enumerate().map(|(at, &k)| (k, slab.part(at * len..(at + 1) * len))));
        }
    }
    uploaded.sort_by_key(|&(k, _)| k);
    uploaded.into_iter().map(|(_, buffer)| DeviceColumn::from_buffer(buffer)).collect()
}

/// Uploads together those of a trace's columns that are still in host memory, and bound for the current device.
pub(crate) fn upload_drafts<'a>(columns: impl Iterator<Item = &'a mut DeviceColumn<M31>>) {
    let is_due = |column: &mut DeviceColumn<M31>| {
        column.draft_mut().is_some_and(|draft| draft.device.iter().all(|device| *device == current_device()))
    };
    let mut due: Vec<_> = columns.filter_map(|column| is_due(column).then_some(column)).collect();
    if due.is_empty() {
        return;
    }
    let values: Vec<_> =
        due.iter_mut().filter_map(|column| column.draft_mut()).map(|draft| draft.values.as_slice()).collect();
    let uploaded = upload_columns(&current_device(), &values);
    due.into_iter().zip(uploaded).for_each(|(column, uploaded)| *column = uploaded);
}

/// Copies a trace that a SIMD generator made to the current device.
///
/// While another thread is within [`on_device`](crate::on_device) and this one is not, as when it is a worker for that
/// one, the copy stays in host memory. It then goes to the device of the thread that commits it.
pub fn upload<Order>(
    trace: &[CircleEvaluation<SimdBackend, M31, Order>],
) -> Vec<CircleEvaluation<QuernBackend, M31, Order>> {
    let values: Vec<_> = trace.iter().map(|evaluation| evaluation.values.as_slice()).collect();
    let columns = if device_is_in_doubt() {
        let reduced = |value: &M31| if value.0 == P { M31(0) } else { *value };
        values.iter().map(|column| column.iter().map(reduced).collect()).collect()
    } else {
        upload_columns(&current_device(), &values)
    };
    trace
        .iter()
        .zip(columns)
        .map(|(evaluation, column)| CircleEvaluation::new(evaluation.domain, column))
        .collect()
}

/// Takes over a trace that was made on the device: columns of `2^log_size` words below p, end to end. Committing to
/// them overwrites the buffer.
pub fn trace_in(cells: Buffer, log_size: u32) -> Vec<Evaluation> {
    let domain = CanonicCoset::new(log_size).circle_domain();
    let rows = domain.size();
    assert!(cells.len().is_multiple_of(rows), "quern: {} words are not columns of {rows}", cells.len());
    let column = |k| DeviceColumn::from_buffer(cells.part(k * rows..(k + 1) * rows));
    (0..cells.len() / rows).map(|k| Evaluation::new(domain, column(k))).collect()
}
