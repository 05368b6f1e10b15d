//! What Stwo's traits offer and a proof does not use, against CpuBackend.

use quern::{ChainInput, Hasher, Segment};
use quern_stwo::{DeviceColumn, Element, QuernBackend};
use starknet_crypto::{poseidon_hash_many, FieldElement};
use stwo::core::channel::{Blake2sChannel, Channel};
use stwo::core::circle::{CirclePoint, CirclePointIndex, Coset};
use stwo::core::fields::m31::{M31, P};
use stwo::core::fields::qm31::QM31;
use stwo::core::poly::circle::{CanonicCoset, CircleDomain};
use stwo::core::poly::line::LineDomain;
use stwo::core::vcs::blake2_hash::Blake2sHash;
use stwo::core::vcs::{self, MerkleHasher};
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleHasher;
use stwo::prover::backend::simd::column::BaseColumn;
use stwo::prover::backend::{Backend, Col, Column, ColumnOps, CpuBackend};
use stwo::prover::line::LineEvaluation;
use stwo::prover::lookups::gkr_prover::{prove_batch, Layer};
use stwo::prover::lookups::mle::Mle;
use stwo::prover::mempool::BaseColumnPool;
use stwo::prover::poly::circle::{CircleCoefficients, CircleEvaluation, PolyOps, SecureEvaluation};
use stwo::prover::poly::BitReversedOrder;
use stwo::prover::secure_column::SecureColumnByCoords;
use stwo::prover::vcs::ops::MerkleOps;
use stwo::prover::vcs::prover::MerkleProver;
use stwo::prover::vcs_lifted::ops::MerkleOpsLifted;

fn secure_values(seed: u64, count: usize) -> Vec<QM31> {
    let mut channel = Blake2sChannel::default();
    channel.mix_u64(seed);
    channel.draw_secure_felts(count)
}

fn base_column<B: Backend>(seed: u64, count: usize) -> Col<B, M31> {
    secure_values(seed, count).iter().map(|value| value.0 .0).collect()
}

fn polynomial_results<B: Backend>(log_size: u32) -> String {
    let (coset, large) = (CanonicCoset::new(log_size), CanonicCoset::new(log_size + 2).circle_domain());
    let twiddles = B::precompute_twiddles(large.half_coset);
    let point = CirclePoint::get_random_point(&mut Blake2sChannel::default());
    let polynomial = CircleCoefficients::<B>::new(base_column::<B>(1, coset.size()));
    let values = polynomial.evaluate_with_twiddles(coset.circle_domain(), &twiddles);
    let weights = B::barycentric_weights(coset, point);
    let copied_weights = weights.to_cpu().into_iter().collect();
    let at_point = [
        polynomial.eval_at_point(point),
        values.eval_at_point_by_folding(point, &twiddles),
        values.barycentric_eval_at_point(&weights),
        values.barycentric_eval_at_point(&copied_weights),
    ];
    let part = polynomial.evaluate(large.split(1).0).values.to_cpu();
    let extended = polynomial.extend(log_size + 1).coeffs.to_cpu();
    let mut secure =
        SecureColumnByCoords::<B> { columns: [2, 3, 4, 5].map(|seed| base_column::<B>(seed, coset.size())) };
    B::accumulate(&mut secure, &SecureColumnByCoords::from_base_field_col(&values.values));
    let (rest, lambda) = B::decompose(&SecureEvaluation::new(coset.circle_domain(), secure));
    let mut reversed = weights.clone();
    <B as ColumnOps<QM31>>::bit_reverse_column(&mut reversed);
    format!(
        "{:?}",
        (at_point, part, extended, rest.values.to_cpu(), lambda, reversed.to_cpu(), weights.to_cpu())
    )
}

#[test]
fn polynomials_match_the_cpu_back_end() {
    for log_size in [2, 3, 9] {
        assert!(polynomial_results::<QuernBackend>(log_size) == polynomial_results::<CpuBackend>(log_size));
    }
}

fn results_on_coset<B: Backend>(first_point: usize, log_size: u32) -> String {
    let domain = CircleDomain::new(Coset::new(CirclePointIndex(first_point), log_size - 1));
    let (twiddles, alpha) = (B::precompute_twiddles(domain.half_coset), secure_values(9, 1)[0]);
    let columns = [2, 3, 4, 5].map(|seed| base_column::<B>(seed, domain.size()));
    let values = CircleCoefficients::<B>::new(columns[0].clone()).evaluate_with_twiddles(domain, &twiddles);
    let polynomial = CircleEvaluation::<B, M31, BitReversedOrder>::new(domain, columns[1].clone())
        .interpolate_with_twiddles(&twiddles);
    let line = B::fold_circle_into_line(
        &SecureEvaluation::new(domain, SecureColumnByCoords { columns }),
        alpha,
        &twiddles,
    );
    // CpuBackend labels its line as canonic, whatever it folded.
    let line = LineEvaluation::new(LineDomain::new(domain.half_coset), line.values);
    let lines: Vec<_> =
        (1..log_size).map(|steps| B::fold_line(&line, alpha, &twiddles, steps).values.to_cpu()).collect();
    format!("{:?}", (values.values.to_cpu(), polynomial.coeffs.to_cpu(), line.values.to_cpu(), lines))
}

#[test]
fn transforms_and_folds_on_any_coset_match_the_cpu_back_end() {
    for (first_point, log_size) in
        [(5, 1), (3 << 29, 1), (77, 2), (1 << 20, 3), (123_456_789, 6), (3 << 19, 11)]
    {
        let ours = results_on_coset::<QuernBackend>(first_point, log_size);
        assert_eq!(
            ours,
            results_on_coset::<CpuBackend>(first_point, log_size),
            "2^{log_size} from {first_point}"
        );
    }
}

/// Each pair is a log size and a number of columns.
fn unlifted_layers<B: Backend + MerkleOps<H>, H: MerkleHasher>(shape: &[(u32, u64)]) -> Vec<Vec<H::Hash>> {
    let run =
        |&(log_size, count): &(u32, u64)| (0..count).map(move |seed| base_column::<B>(seed, 1 << log_size));
    let columns: Vec<_> = shape.iter().flat_map(run).collect();
    MerkleProver::<B, H>::commit(columns.iter().collect()).layers.iter().map(Column::to_cpu).collect()
}

fn assert_same_unlifted_trees<H: MerkleHasher>()
where
    QuernBackend: MerkleOps<H>,
    CpuBackend: MerkleOps<H>,
{
    for shape in [
        &[][..],
        &[(0, 1)],
        &[(8, 3), (7, 16), (5, 1), (4, 8), (2, 33), (1, 7), (0, 17)],
        &[(1, 1), (0, 1600)],
    ] {
        assert!(
            unlifted_layers::<QuernBackend, H>(shape) == unlifted_layers::<CpuBackend, H>(shape),
            "{shape:?}"
        );
    }
}

#[test]
fn trees_that_lift_nothing_match_the_cpu_back_end() {
    assert_same_unlifted_trees::<vcs::blake2_merkle::Blake2sMerkleHasher>();
    assert_same_unlifted_trees::<vcs::blake2_merkle::Blake2sM31MerkleHasher>();
    assert_same_unlifted_trees::<vcs::poseidon252_merkle::Poseidon252MerkleHasher>();
}

fn gkr_proof<B: Backend>() -> String {
    let secure = |seed, count| Mle::<B, QM31>::new(secure_values(seed, count).into_iter().collect());
    let layers = vec![
        Layer::GrandProduct(secure(1, 512)),
        Layer::LogUpGeneric { numerators: secure(2, 64), denominators: secure(3, 64) },
        Layer::LogUpMultiplicities {
            numerators: Mle::new(base_column::<B>(4, 512)),
            denominators: secure(5, 512),
        },
        Layer::LogUpSingles { denominators: secure(6, 2) },
    ];
    let (proof, artifact) = prove_batch(&mut Blake2sChannel::default(), layers);
    let rounds: Vec<_> = proof.sumcheck_proofs.iter().map(|sumcheck| &sumcheck.round_polys).collect();
    format!(
        "{:?}",
        (rounds, proof.output_claims_by_instance, artifact.ood_point, artifact.claims_to_verify_by_instance)
    )
}

#[test]
fn gkr_proofs_match_the_cpu_back_end() {
    assert!(gkr_proof::<QuernBackend>() == gkr_proof::<CpuBackend>());
}

#[test]
fn columns_behave_as_vectors() {
    let mut values = secure_values(1, 7);
    let mut column: DeviceColumn<QM31> = values.iter().copied().collect();
    column.buffer_mut();
    let copy = column.clone();
    column.set(6, values[0]);
    assert_eq!((copy.to_cpu(), column.at(6)), (values.clone(), values[0]));
    values[6] = values[0];
    let (low, high) = column.split_at_mid();
    assert_eq!((low.to_cpu(), high.to_cpu()), (values[..3].to_vec(), values[3..].to_vec()));
    assert_eq!(DeviceColumn::<M31>::zeros(5).to_cpu(), [M31(0); 5]);
    assert!(DeviceColumn::<M31>::zeros(0).to_cpu().is_empty());
}

/// Each cell depends on the one before, and one is never set.
fn generated<B: Backend>() -> Vec<CircleEvaluation<B, M31, BitReversedOrder>> {
    let column = |log_size: u32| {
        let mut values = Col::<B, M31>::zeros(1 << log_size);
        (1..values.len()).for_each(|row| values.set(row, values.at(row - 1) * M31(3) + M31(log_size)));
        CircleEvaluation::new(CanonicCoset::new(log_size).circle_domain(), values)
    };
    [6, 2, 6, 1, 2].map(column).into()
}

fn interpolated<B: Backend>(trace: Vec<CircleEvaluation<B, M31, BitReversedOrder>>) -> Vec<Vec<M31>> {
    let twiddles = B::precompute_twiddles(CanonicCoset::new(6).half_coset());
    B::interpolate_columns(trace, &twiddles).iter().map(|polynomial| polynomial.coeffs.to_cpu()).collect()
}

#[test]
fn a_generator_that_sets_each_cell_leaves_the_device_alone_until_it_is_done() {
    let device = quern_stwo::Context::new(&Default::default()).unwrap();
    let mut trace = quern_stwo::on_device(&device, generated::<QuernBackend>);
    assert_eq!(device.memory().unwrap().peak, 0);
    let wanted = interpolated(generated::<CpuBackend>());
    assert_eq!(quern_stwo::on_device(&device, || interpolated(trace.clone())), wanted);
    assert!(trace[0].values.buffer_mut().context() == &device);
    assert_eq!(interpolated(trace), wanted);
}

#[test]
fn an_upload_keeps_short_and_long_columns_in_their_order() {
    let log_sizes = (0..80).map(|k| if k == 7 { 19 } else { [13, 1, 5, 13][k % 4] });
    let column = |(k, log_size): (usize, u32)| {
        let values = (0..1 << log_size).map(|row| M31::from(80 * row + k)).collect::<BaseColumn>();
        CircleEvaluation::<_, M31, BitReversedOrder>::new(CanonicCoset::new(log_size).circle_domain(), values)
    };
    let trace: Vec<_> = log_sizes.enumerate().map(column).collect();
    let device = quern_stwo::Context::new(&Default::default()).unwrap();
    let uploaded = quern_stwo::on_device(&device, || quern_stwo::upload(&trace));
    let started = quern_stwo::on_device(&device, || quern_stwo::start_upload(trace.clone()));
    for (host, ours) in trace.iter().cycle().zip(uploaded.into_iter().chain(started.finish())) {
        assert!(*ours.values.device() == device && host.values.to_cpu() == ours.values.to_cpu());
    }
}

#[test]
fn an_upload_turns_p_into_zero() {
    let values = BaseColumn::from_cpu(&[M31(P), M31(3)].repeat(16));
    let simd =
        CircleEvaluation::<_, M31, BitReversedOrder>::new(CanonicCoset::new(5).circle_domain(), values);
    let check = || {
        let uploaded = quern_stwo::upload(std::slice::from_ref(&simd));
        assert_eq!(uploaded[0].values.to_cpu(), [M31(0), M31(3)].repeat(16));
    };
    quern_stwo::on_device(&quern_stwo::current_device(), || {
        check();
        std::thread::scope(|scope| scope.spawn(check).join().unwrap());
    });
}

fn changed_tree<B: Backend + MerkleOpsLifted<Blake2sMerkleHasher>>() -> Vec<String> {
    let (mut column, other) = (base_column::<B>(1, 64), base_column::<B>(2, 64));
    let mut leaves = B::build_leaves(&[&column, &other], 6);
    let (mut first, second) = (B::build_next_layer(&leaves), B::build_next_layer(&leaves));
    let before = (column.at(9), first.at(4), leaves.at(9));
    column.set(9, M31(5));
    first.set(4, Blake2sHash([1; 32]));
    leaves.set(9, Blake2sHash([2; 32]));
    let after =
        (column.at(9), other.at(9), first.at(4), second.to_cpu(), B::build_next_layer(&leaves).to_cpu());
    vec![format!("{before:?}"), format!("{after:?}")]
}

#[test]
fn changing_a_committed_column_or_a_layer_leaves_nothing_stale() {
    assert!(changed_tree::<QuernBackend>() == changed_tree::<CpuBackend>());
}

#[test]
fn a_callers_pool_of_columns_does_not_grow() {
    let device = quern_stwo::Context::new(&Default::default()).unwrap();
    let (pool, twiddles) =
        (BaseColumnPool::new(), QuernBackend::precompute_twiddles(CanonicCoset::new(9).half_coset()));
    let round = || {
        let polynomial = CircleCoefficients::new(base_column::<QuernBackend>(1, 256));
        let evaluated =
            QuernBackend::evaluate_polynomials(vec![polynomial], 1, &twiddles, false, &pool).remove(0);
        pool.give_back(9, evaluated.evals.values);
        device.memory().unwrap().in_use
    };
    quern_stwo::on_device(&device, || assert_eq!(round(), round()));
}

#[test]
fn poseidon252_chains_are_starknets_hashes() -> quern::Result<()> {
    let (device, elements) = (quern_stwo::current_device(), [3u32, 1, 4, 1, 5].map(FieldElement::from));
    let input = device.upload(&elements.iter().flat_map(Element::to_words).collect::<Vec<_>>())?;
    let segments = [Segment { first: 0, count: 5 }, Segment { first: 4, count: 1 }];
    let tree = device.buffer(4 * 8)?;
    device.poseidon252_chains(&tree.part(16..32), &input, ChainInput::Elements, &segments, 2)?;
    device.merkle_tree_of_leaves(Hasher::Poseidon252, &tree)?;

    let link = |hash, chunk: &[_]| poseidon_hash_many(&[&[hash], chunk].concat());
    let [first, second] =
        [&elements[..], &elements[4..]].map(|all| all.chunks(2).fold(FieldElement::ZERO, link));
    let nodes: Vec<_> = tree.to_vec()?.chunks(8).map(FieldElement::from_words).collect();
    assert_eq!(nodes[1..], [starknet_crypto::poseidon_hash(first, second), first, second]);
    Ok(())
}
