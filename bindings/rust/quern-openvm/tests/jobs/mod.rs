//! Seeded inputs of the reduction, for the tests and the benchmark.

use openvm_stark_backend::p3_field::{BasedVectorSpace, PrimeCharacteristicRing, PrimeField32};
use openvm_stark_backend::prover::stacked_pcs::{stacked_matrix, StackedLayout, StackedPcsData};
use openvm_stark_backend::prover::{ColMajorMatrix, MatrixDimensions, ReferenceDevice, TraceCommitter};
use openvm_stark_backend::test_utils::default_test_params_small;
use openvm_stark_backend::SystemParams;
use openvm_stark_sdk::config::baby_bear_poseidon2::{BabyBearPoseidon2Config, Digest, EF, F};

/// A trace's log height, width and `need_rot`.
pub type Shape = (usize, usize, bool);

pub struct Job {
    pub l_skip: usize,
    pub n_stack: usize,
    pub shapes: Vec<Vec<Shape>>,
    /// Without the empty ones.
    pub traces: Vec<Vec<ColMajorMatrix<F>>>,
    pub r: Vec<EF>,
}

/// The element whose word in memory is the next of SplitMix64, modulo p, as in the C tests.
fn draw(state: &mut u64) -> F {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = [(30, 0xBF58_476D_1CE4_E5B9), (27, 0x94D0_49BB_1331_11EB), (31, 1)]
        .iter()
        .fold(*state, |z, &(shift, factor)| (z ^ z >> shift).wrapping_mul(factor));
    // SAFETY: an element is one word below p.
    unsafe { std::mem::transmute::<u32, F>((mixed % u64::from(F::ORDER_U32)) as u32) }
}

impl Job {
    pub fn new(l_skip: usize, n_stack: usize, shapes: Vec<Vec<Shape>>, mut seed: u64) -> Self {
        let mut trace = |&(log_height, width, _): &Shape| {
            (width > 0).then(|| {
                ColMajorMatrix::new((0..width << log_height).map(|_| draw(&mut seed)).collect(), width)
            })
        };
        let traces: Vec<Vec<_>> =
            shapes.iter().map(|shapes| shapes.iter().filter_map(&mut trace).collect()).collect();
        let tallest = shapes.iter().flatten().map(|shape| shape.0).max().unwrap();
        let r = (0..=tallest.saturating_sub(l_skip))
            .map(|_| EF::from_basis_coefficients_fn(|_| draw(&mut seed)))
            .collect();
        Self { l_skip, n_stack, shapes, traces, r }
    }

    pub fn params(&self) -> SystemParams {
        SystemParams { l_skip: self.l_skip, n_stack: self.n_stack, ..default_test_params_small() }
    }

    pub fn config(&self) -> BabyBearPoseidon2Config {
        BabyBearPoseidon2Config::default_from_params(self.params())
    }

    pub fn need_rot(&self) -> Vec<Vec<bool>> {
        self.shapes.iter().map(|shapes| shapes.iter().map(|shape| shape.2).collect()).collect()
    }

    /// The reduction never reads a commitment's tree, so each has that of one small trace.
    pub fn commit(&self) -> Vec<StackedPcsData<F, Digest>> {
        let device =
            ReferenceDevice::new(BabyBearPoseidon2Config::default_from_params(default_test_params_small()));
        let (_, small) = device.commit(&[&ColMajorMatrix::new(vec![F::ONE], 1)]).unwrap();
        let commit = |(shapes, traces): (&Vec<Shape>, &Vec<_>)| {
            let sizes = shapes.iter().map(|&(log_height, width, _)| (width, log_height)).collect();
            let layout = StackedLayout::new(self.l_skip, self.l_skip + self.n_stack, sizes).unwrap();
            let (matrix, _) = stacked_matrix(self.l_skip, self.n_stack, &Vec::from_iter(traces)).unwrap();
            assert_eq!(matrix.width(), layout.width());
            StackedPcsData::new(layout, matrix, small.tree.clone())
        };
        self.shapes.iter().zip(&self.traces).map(commit).collect()
    }
}
