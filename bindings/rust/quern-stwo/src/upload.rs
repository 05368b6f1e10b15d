//! Gets traces to a device, in few allocations and transfers however short their columns are.

use std::panic::resume_unwind;
use std::thread::{self, JoinHandle};

use quern::{Buffer, Context};
use stwo::core::fields::m31::{M31, P};
use stwo::core::poly::circle::CanonicCoset;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::poly::circle::CircleEvaluation;

use crate::column::SLAB_WORDS;
use crate::device::device_is_in_doubt;
use crate::{current_device, or_panic, DeviceColumn, Evaluation, QuernBackend};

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
            let slab = or_panic(device.buffer(len * group.len()));
            or_panic(slab.write_columns(&group.iter().map(|&k| words(columns[k])).collect::<Vec<_>>()));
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

type Trace<B, Order> = Vec<CircleEvaluation<B, M31, Order>>;

fn copy_to<Order>(
    device: &Context,
    trace: &[CircleEvaluation<SimdBackend, M31, Order>],
) -> Trace<QuernBackend, Order> {
    let values: Vec<_> = trace.iter().map(|evaluation| evaluation.values.as_slice()).collect();
    let columns = trace.iter().zip(upload_columns(device, &values));
    columns.map(|(evaluation, column)| CircleEvaluation::new(evaluation.domain, column)).collect()
}

fn copy_on_host<Order>(trace: &[CircleEvaluation<SimdBackend, M31, Order>]) -> Trace<QuernBackend, Order> {
    let reduced = |value: &M31| if value.0 == P { M31(0) } else { *value };
    let columns = trace.iter().map(|it| (it.domain, it.values.as_slice().iter().map(reduced).collect()));
    columns.map(|(domain, column)| CircleEvaluation::new(domain, column)).collect()
}

/// Copies a trace that a SIMD generator made to the current device.
///
/// While another thread is within [`on_device`](crate::on_device) and this one is not, as when it is a worker for that
/// one, the copy stays in host memory. It then goes to the device of the thread that commits it.
pub fn upload<Order>(trace: &[CircleEvaluation<SimdBackend, M31, Order>]) -> Trace<QuernBackend, Order> {
    if device_is_in_doubt() {
        copy_on_host(trace)
    } else {
        copy_to(&current_device(), trace)
    }
}

/// A trace on its way to a device. See [`start_upload`].
#[must_use = "`finish` gives the columns"]
pub struct Upload<Order>(JoinHandle<Trace<QuernBackend, Order>>);

/// As [`upload`], on a thread of its own, so that the caller can generate its next component meanwhile. That thread
/// frees the trace too.
pub fn start_upload<Order: Send + 'static>(trace: Trace<SimdBackend, Order>) -> Upload<Order> {
    let device = (!device_is_in_doubt()).then(current_device);
    Upload(thread::spawn(move || match device {
        Some(device) => copy_to(&device, &trace),
        None => copy_on_host(&trace),
    }))
}

impl<Order> Upload<Order> {
    /// Waits until the columns have arrived.
    pub fn finish(self) -> Trace<QuernBackend, Order> {
        self.0.join().unwrap_or_else(|panic| resume_unwind(panic))
    }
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
