//! The work of each benchmark, as `SimdBackend` does it fastest. Twiddles and inputs are made beforehand.

use std::hint::black_box;
use std::time::Instant;

use rayon::prelude::*;
use serde_json::Value;
use stwo::core::circle::SECURE_FIELD_CIRCLE_GEN;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::pcs::quotients::{ColumnSampleBatch, PointSample};
use stwo::core::poly::circle::{CanonicCoset, CircleDomain};
use stwo::core::poly::utils::domain_line_twiddles_from_tree;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleHasher;
use stwo::prover::backend::simd::column::BaseColumn;
use stwo::prover::backend::simd::fft::{ifft, rfft};
use stwo::prover::backend::simd::m31::PackedM31;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::poly::circle::{CircleEvaluation, PolyOps};
use stwo::prover::poly::twiddles::TwiddleTree;
use stwo::prover::poly::BitReversedOrder;
use stwo::prover::vcs_lifted::prover::MerkleProverLifted;
use stwo::prover::QuotientOps;

type Evaluation = CircleEvaluation<SimdBackend, M31, BitReversedOrder>;

/// The sizes in a result of `quern bench`.
pub struct Job {
    pub log_size: u32,
    pub columns: u32,
    runs: u32,
    log_blowup: u32,
    points: u32,
}

impl Job {
    pub fn of(row: &Value) -> Result<Self, String> {
        let number = |key: &str| {
            let value = row[key].as_u64().and_then(|value| u32::try_from(value).ok());
            value.ok_or(format!("the result of {} has no {key}", row["name"]))
        };
        let of_quotients = |key| if row["name"] == "quotients" { number(key) } else { Ok(0) };
        Ok(Self {
            log_size: number("log_size")?,
            columns: number("columns")?,
            runs: number("runs")?,
            log_blowup: of_quotients("log_blowup")?,
            points: of_quotients("points")?,
        })
    }

    fn domain(&self) -> CircleDomain {
        CanonicCoset::new(self.log_size).circle_domain()
    }

    fn twiddles(&self) -> TwiddleTree<SimdBackend> {
        SimdBackend::precompute_twiddles(self.domain().half_coset)
    }

    /// The values do not change the time.
    fn inputs(&self) -> Vec<BaseColumn> {
        let word = |column: u32, row: u32| M31::from((row ^ (column << 24)).wrapping_mul(0x9E37_79B9));
        let column = |column| (0..1 << self.log_size).map(|row| word(column, row)).collect();
        (0..self.columns).into_par_iter().map(column).collect()
    }

    /// The median in ms, after two runs that are not counted. Nor is dropping a result.
    fn measure<T>(&self, mut run: impl FnMut() -> T) -> f64 {
        let time = |_| {
            let start = Instant::now();
            let _result = black_box(run());
            1e3 * start.elapsed().as_secs_f64()
        };
        let mut times = (0..self.runs + 2).map(time).collect::<Vec<_>>().split_off(2);
        times.sort_by(f64::total_cmp);
        (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2.0
    }
}

/// The transform under `evaluate`, which called directly works in place, as quern's does.
pub fn fft(job: &Job) -> f64 {
    let tree = job.twiddles();
    let twiddles = domain_line_twiddles_from_tree(job.domain(), &tree.twiddles);
    let mut columns = job.inputs();
    job.measure(|| {
        columns.par_iter_mut().for_each(|column| {
            let words = column.data.as_mut_ptr().cast::<u32>();
            // SAFETY: the column is aligned for vectors, and has as many words as the twiddles' domain.
            unsafe { rfft::fft(words, words, &twiddles, job.log_size as usize) }
        })
    })
}

/// The steps of `interpolate`, but scaling on all threads, where it would use one for each column.
pub fn ifft(job: &Job) -> f64 {
    let tree = job.twiddles();
    let twiddles = domain_line_twiddles_from_tree(job.domain(), &tree.itwiddles);
    let scale = PackedM31::broadcast(M31::from(job.domain().size()).inverse());
    let mut columns = job.inputs();
    job.measure(|| {
        columns.par_iter_mut().for_each(|column| {
            // SAFETY: as in `fft`.
            unsafe { ifft::ifft(column.data.as_mut_ptr().cast(), &twiddles, job.log_size as usize) };
            column.data.par_chunks_mut(1 << 12).for_each(|chunk| chunk.iter_mut().for_each(|x| *x *= scale));
        })
    })
}

pub fn merkle(job: &Job) -> f64 {
    let columns = job.inputs();
    job.measure(|| {
        MerkleProverLifted::<SimdBackend, Blake2sMerkleHasher>::commit(
            columns.iter().collect(),
            job.log_size,
            0,
        )
    })
}

/// Every column is sampled at every point.
pub fn quotients(job: &Job) -> f64 {
    let twiddles = job.twiddles();
    let evaluations: Vec<_> =
        job.inputs().into_iter().map(|column| Evaluation::new(job.domain(), column)).collect();
    let columns: Vec<_> = evaluations.iter().collect();
    let number = QM31::from_u32_unchecked(1, 2, 3, 4);
    let point = |k: u32| SECURE_FIELD_CIRCLE_GEN.mul((k + 1).into());
    let samples = (0..job.points).map(|k| (PointSample { point: point(k), value: number }, number)).collect();
    let batches = ColumnSampleBatch::new_vec(&vec![&samples; columns.len()]);
    job.measure(|| {
        let mut numerators = Vec::new();
        SimdBackend::accumulate_numerators(&columns, &batches, &mut numerators, job.log_blowup);
        SimdBackend::compute_quotients_and_combine(numerators, job.log_size, job.log_blowup, &twiddles)
    })
}
