//! Cairo's protocol, whose transcript is that of `cairo_air::verifier`.

use std::iter::zip;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;

use cairo_air::cairo_components::CairoComponents;
use cairo_air::claims::lookup_sum;
use cairo_air::relations::CommonLookupElements;
use cairo_air::verifier::INTERACTION_POW_BITS;
use cairo_air::CairoProof;
use num_traits::Zero;
use quern_stwo::{current_device, on_device, upload, Context, Evaluation, QuernBackend};
use rayon::prelude::*;
use stwo::core::channel::{Channel, MerkleChannel};
use stwo::core::circle::M31_CIRCLE_LOG_ORDER;
use stwo::core::fields::qm31::QM31;
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::proof_of_work::GrindOps;
use stwo::core::utils::MaybeOwned;
use stwo::prover::backend::BackendForChannel;
use stwo::prover::mempool::BaseColumnPool;
use stwo::prover::poly::circle::PolyOps;
use stwo::prover::poly::twiddles::TwiddleTree;
use stwo::prover::{prove_ex, CommitmentSchemeProver, CommitmentTreeProver};
use stwo_cairo_adapter::ProverInput;
use tracing::info_span;

use crate::components::{claim_sums, list};
use crate::tables::Tables;
use crate::witness::drop_later;
use crate::{Error, ProverParameters, Witness};

/// Makes one proof. The device commits to the preprocessed trace while the host writes the program's.
pub fn prove_cairo<MC: MerkleChannel>(
    input: ProverInput,
    parameters: ProverParameters,
) -> Result<CairoProof<MC::H>, Error>
where
    QuernBackend: BackendForChannel<MC>,
{
    let tables = Arc::new(Tables::new(parameters.preprocessed_trace));
    let (prover, witness) = thread::scope(|scope| {
        let witness = scope.spawn(|| Witness::new(input, &tables));
        (Prover::<MC>::with(parameters, tables.clone()), witness.join())
    });
    prover.prove_witness(witness.unwrap_or_else(|panic| resume_unwind(panic)), parameters.channel_salt)
}

/// Proves any number of programs, on the device that was current when it was made. That keeps its preprocessed tree.
pub struct Prover<MC: MerkleChannel>
where
    QuernBackend: BackendForChannel<MC>,
{
    parameters: ProverParameters,
    device: Context,
    tables: Arc<Tables>,
    tree: CommitmentTreeProver<QuernBackend, MC>,
}

/// They are only a name: each device makes the twiddles that it needs.
fn twiddles() -> TwiddleTree<QuernBackend> {
    QuernBackend::precompute_twiddles(CanonicCoset::new(M31_CIRCLE_LOG_ORDER - 1).half_coset())
}

fn commit<MC: MerkleChannel>(
    scheme: &mut CommitmentSchemeProver<'_, QuernBackend, MC>,
    columns: Vec<Evaluation>,
    channel: &mut MC::C,
) where
    QuernBackend: BackendForChannel<MC>,
{
    let mut tree = scheme.tree_builder();
    tree.extend_evals(columns);
    tree.commit(channel);
}

impl<MC: MerkleChannel> Prover<MC>
where
    QuernBackend: BackendForChannel<MC>,
{
    /// As upstream, `MC` decides the hash, and `channel_hash` is not read.
    pub fn new(parameters: ProverParameters) -> Self {
        let tables = Tables::new(parameters.preprocessed_trace);
        tables.expect_many_traces();
        Self::with(parameters, Arc::new(tables))
    }

    fn with(parameters: ProverParameters, tables: Arc<Tables>) -> Self {
        let _span = info_span!("Compute preprocessed trace commitment").entered();
        tables.compute_points();
        let trace: Vec<_> = tables.trace.columns.par_iter().map(|column| column.gen_column_simd()).collect();
        let (device, config, twiddles) = (current_device(), parameters.pcs_config, twiddles());
        let tree = on_device(&device, || {
            CommitmentTreeProver::new(
                QuernBackend::interpolate_columns(upload(&trace), &twiddles),
                config.fri_config.log_blowup_factor,
                &twiddles,
                parameters.store_polynomials_coefficients,
                config.lifting_log_size,
                &BaseColumnPool::new(),
            )
        });
        drop_later(trace);
        Self { parameters, device, tables, tree }
    }

    /// [`witness`](Self::witness), and then [`prove_witness`](Self::prove_witness) with the parameters' salt.
    pub fn prove(&self, input: ProverInput) -> Result<CairoProof<MC::H>, Error> {
        self.prove_witness(self.witness(input), self.parameters.channel_salt)
    }

    /// Writes the trace, on the host's cores. Another thread can do so for the next program while the device proves.
    ///
    /// # Panics
    /// As upstream, on some inputs that no run gives, and on a built-in that the preprocessed trace lacks.
    pub fn witness(&self, input: ProverInput) -> Witness {
        Witness::new(input, &self.tables)
    }

    /// # Panics
    /// If the witness is for another preprocessed trace.
    pub fn prove_witness(&self, witness: Witness, channel_salt: u32) -> Result<CairoProof<MC::H>, Error> {
        assert_eq!(witness.variant, self.tables.trace.variant, "the witness is of another prover");
        on_device(&self.device, || self.run_protocol(witness, channel_salt))
    }

    fn run_protocol(&self, witness: Witness, channel_salt: u32) -> Result<CairoProof<MC::H>, Error> {
        let _span = info_span!("prove_cairo").entered();
        let Witness { trace, claim, .. } = witness;
        let (config, twiddles) = (self.parameters.pcs_config, twiddles());
        let channel = &mut MC::C::default();
        let mut scheme = CommitmentSchemeProver::<QuernBackend, MC>::new(config, &twiddles);
        scheme.store_polynomials_coefficients = self.parameters.store_polynomials_coefficients;
        channel.mix_felts(&[channel_salt.into()]);
        config.mix_into(channel);
        scheme.commit_tree(MaybeOwned::Borrowed(&self.tree), channel);
        claim.mix_into::<MC>(channel);
        info_span!("Compute base trace commitment").in_scope(|| commit(&mut scheme, upload(&trace), channel));
        drop_later(trace);

        let interaction_pow = QuernBackend::grind(channel, INTERACTION_POW_BITS);
        channel.mix_u64(interaction_pow);
        let elements = CommonLookupElements::draw(channel);
        // Components are built from their claimed sums, which their lookups do not depend on.
        let ids = self.tables.trace.ids();
        let build = |sums: &_| {
            info_span!("Build components").in_scope(|| CairoComponents::new(&claim, &elements, sums, &ids))
        };
        let drafts = build(&claim_sums(&claim, QM31::zero));
        let drafts = list::<MC>(&drafts);
        let recorders: Vec<_> = drafts.iter().map(|draft| draft.recorder()).collect();
        let recordings: Vec<_> = info_span!("Record components")
            .in_scope(|| recorders.into_par_iter().map(|record| record()).collect());
        let (columns, sums): (Vec<_>, Vec<_>) = info_span!("Write interaction trace").in_scope(|| {
            let lookups =
                zip(&drafts, &recordings).map(|(draft, recording)| draft.lookups(recording, &scheme));
            lookups.collect::<Result<_, _>>()
        })?;
        let mut sums = sums.into_iter();
        let interaction_claim = claim_sums(&claim, || sums.next().expect("each component has given a sum"));
        if !lookup_sum(&claim, &elements, &interaction_claim).is_zero() {
            return Err(Error::Unbalanced);
        }
        interaction_claim.mix_into(channel);
        info_span!("Compute interaction trace commitment")
            .in_scope(|| commit(&mut scheme, columns.into_iter().flatten().collect(), channel));

        let components = build(&interaction_claim);
        let provers: Vec<_> = zip(list::<MC>(&components), &recordings)
            .map(|(component, recording)| component.prover(recording))
            .collect();
        let provers: Vec<_> = provers.iter().map(AsRef::as_ref).collect();
        let extended_stark_proof = info_span!("Prove STARKs").in_scope(|| {
            prove_ex(&provers, channel, scheme, self.parameters.include_all_preprocessed_columns)
        })?;
        Ok(CairoProof {
            claim,
            interaction_pow,
            interaction_claim,
            extended_stark_proof,
            channel_salt,
            preprocessed_trace_variant: self.tables.trace.variant,
        })
    }
}
