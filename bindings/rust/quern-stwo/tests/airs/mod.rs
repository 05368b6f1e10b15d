//! AIRs for the tests and the benchmark, and one prover for them on any back end.

pub mod fibonacci;
pub mod mixed;
pub mod plonk;
pub mod poseidon2;

use quern_stwo::QuernBackend;
use stwo::core::air::Component;
use stwo::core::channel::{Channel, MerkleChannel};
use stwo::core::fields::m31::M31;
use stwo::core::fri::FriConfig;
use stwo::core::pcs::{CommitmentSchemeVerifier, PcsConfig, TreeVec};
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::proof::StarkProof;
use stwo::core::vcs_lifted::blake2_merkle::{Blake2sMerkleChannel, Blake2sMerkleHasher};
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::backend::BackendForChannel;
use stwo::prover::poly::circle::{CircleEvaluation, PolyOps};
use stwo::prover::poly::twiddles::TwiddleTree;
use stwo::prover::poly::BitReversedOrder;
use stwo::prover::{CommitmentSchemeProver, ComponentProver, ProvingError};
use stwo_constraint_framework::{FrameworkComponent, FrameworkEval};

pub type Column<B = SimdBackend> = CircleEvaluation<B, M31, BitReversedOrder>;
pub type Columns<B = SimdBackend> = Vec<Column<B>>;

type Scheme<'a> = CommitmentSchemeProver<'a, QuernBackend, Blake2sMerkleChannel>;

/// A component for both back ends.
pub trait AnyComponent: ComponentProver<SimdBackend> + ComponentProver<QuernBackend> {
    fn interaction_trace(&self, scheme: &Scheme) -> Columns<QuernBackend>;
}

impl<E: FrameworkEval + Sync> AnyComponent for FrameworkComponent<E> {
    fn interaction_trace(&self, scheme: &Scheme) -> Columns<QuernBackend> {
        let (columns, sum) = quern_stwo::interaction_trace(self, scheme).unwrap();
        assert_eq!(sum, self.claimed_sum());
        columns
    }
}

/// The lookup challenges of these AIRs are fixed, so that every tree is known beforehand.
pub struct Statement {
    pub components: Vec<Box<dyn AnyComponent>>,
    /// The preprocessed, the main and any interaction columns.
    pub trees: Vec<Columns>,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub config: PcsConfig,
    pub keep_coefficients: bool,
}

pub fn settings(log_blowup: u32, queries: usize, fold_step: u32, pow_bits: u32) -> Settings {
    let fri_config = FriConfig::new(0, log_blowup, queries, fold_step);
    Settings { config: PcsConfig { pow_bits, fri_config, lifting_log_size: None }, keep_coefficients: false }
}

pub fn column(log_size: u32, value: impl FnMut(usize) -> M31) -> Column {
    CircleEvaluation::new(
        CanonicCoset::new(log_size).circle_domain(),
        (0..1 << log_size).map(value).collect(),
    )
}

pub fn twiddles<B: PolyOps>(log_size: u32) -> TwiddleTree<B> {
    B::precompute_twiddles(CanonicCoset::new(log_size).half_coset())
}

pub fn commit<B: BackendForChannel<MC>, MC: MerkleChannel>(
    scheme: &mut CommitmentSchemeProver<B, MC>,
    tree: Columns<B>,
    channel: &mut MC::C,
) {
    let mut builder = scheme.tree_builder();
    builder.extend_evals(tree);
    builder.commit(channel);
}

/// `last_tree` may make one more, once these are committed.
pub fn prove<B: BackendForChannel<MC>, MC: MerkleChannel>(
    components: &[&dyn ComponentProver<B>],
    trees: Vec<Columns<B>>,
    settings: Settings,
    last_tree: impl FnOnce(&CommitmentSchemeProver<B, MC>) -> Option<Columns<B>>,
) -> Result<StarkProof<MC::H>, ProvingError> {
    let largest = components.iter().map(|c| c.max_constraint_log_degree_bound()).max().unwrap();
    let twiddles = twiddles::<B>(largest + settings.config.fri_config.log_blowup_factor);
    let mut channel = MC::C::default();
    channel.mix_u64(largest.into());
    let mut scheme = CommitmentSchemeProver::<B, MC>::new(settings.config, &twiddles);
    if settings.keep_coefficients {
        scheme.set_store_polynomials_coefficients();
    }
    for tree in trees {
        commit(&mut scheme, tree, &mut channel);
    }
    if let Some(tree) = last_tree(&scheme) {
        commit(&mut scheme, tree, &mut channel);
    }
    stwo::prover::prove(components, &mut channel, scheme)
}

impl Statement {
    pub fn upload(&self) -> Vec<Columns<QuernBackend>> {
        self.trees.iter().map(|tree| quern_stwo::upload(tree)).collect()
    }

    pub fn prove_simd<MC: MerkleChannel>(
        &self,
        trees: Vec<Columns>,
        settings: Settings,
    ) -> Result<StarkProof<MC::H>, ProvingError>
    where
        SimdBackend: BackendForChannel<MC>,
    {
        prove::<_, MC>(
            &self.components.iter().map(|c| c.as_ref() as _).collect::<Vec<_>>(),
            trees,
            settings,
            |_| None,
        )
    }

    pub fn prove_quern<MC: MerkleChannel>(
        &self,
        trees: Vec<Columns<QuernBackend>>,
        settings: Settings,
    ) -> Result<StarkProof<MC::H>, ProvingError>
    where
        QuernBackend: BackendForChannel<MC>,
    {
        prove::<_, MC>(
            &self.components.iter().map(|c| c.as_ref() as _).collect::<Vec<_>>(),
            trees,
            settings,
            |_| None,
        )
    }

    /// Uploads only the first two trees, and makes any interaction trace on the device.
    pub fn prove_from_base_trace(
        &self,
        settings: Settings,
    ) -> Result<StarkProof<Blake2sMerkleHasher>, ProvingError> {
        let components: Vec<_> = self.components.iter().map(|c| c.as_ref() as _).collect();
        let trees = self.trees[..2].iter().map(|tree| quern_stwo::upload(tree)).collect();
        prove(&components, trees, settings, |scheme: &Scheme| {
            let columns = || self.components.iter().flat_map(|c| c.interaction_trace(scheme)).collect();
            (self.trees.len() > 2).then(columns)
        })
    }

    pub fn verify<MC: MerkleChannel>(&self, proof: StarkProof<MC::H>, settings: Settings) {
        let components: Vec<&dyn Component> = self.components.iter().map(|c| c.as_ref() as _).collect();
        let mut channel = MC::C::default();
        channel.mix_u64(components.iter().map(|c| c.max_constraint_log_degree_bound()).max().unwrap().into());
        let mut scheme = CommitmentSchemeVerifier::<MC>::new(settings.config);
        let sizes = TreeVec::new(
            self.trees
                .iter()
                .map(|tree| tree.iter().map(|c| c.domain.log_size()).collect::<Vec<_>>())
                .collect(),
        );
        for (&root, sizes) in proof.commitments.iter().zip(sizes.iter()) {
            scheme.commit(root, sizes, &mut channel);
        }
        stwo::core::verifier::verify(&components, &mut channel, &mut scheme, proof).unwrap();
    }
}
