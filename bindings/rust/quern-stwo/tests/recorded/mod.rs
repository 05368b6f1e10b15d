//! What the recorder serves: interaction traces, unusual components, and provers that are written by hand.

use num_traits::{One, Zero};
use quern_stwo::{interaction_trace, ErrorKind, QuernBackend, Recording};
use stwo::core::air::accumulation::PointEvaluationAccumulator;
use stwo::core::air::Component;
use stwo::core::channel::Blake2sChannel;
use stwo::core::circle::CirclePoint;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::pcs::TreeVec;
use stwo::core::Fraction;
use stwo::prover::backend::Column;
use stwo::prover::{CommitmentSchemeProver, ComponentProver, DomainEvaluationAccumulator, Trace};
use stwo_constraint_framework::{EvalAtRow, FrameworkComponent, FrameworkEval, ORIGINAL_TRACE_IDX};

use crate::airs::{self, column, mixed, poseidon2, settings, Columns, Settings, Statement};
use crate::{assert_same_proof, bytes, Blake2s};

/// The reference is `LogupTraceGenerator`, which made each statement's last tree.
#[test]
fn interaction_traces_from_the_device_give_the_same_proof() {
    for statement in [mixed::statement(4), mixed::statement(11), poseidon2::statement(5)] {
        for (log_blowup, keep_coefficients) in [(1, false), (2, true), (3, false)] {
            let settings = Settings { keep_coefficients, ..settings(log_blowup, 5, 1, 0) };
            let theirs = statement.prove_simd::<Blake2s>(statement.trees.clone(), settings).unwrap();
            assert!(bytes(&statement.prove_from_base_trace(settings).unwrap()) == bytes(&theirs));
        }
    }
}

#[derive(Clone, Copy)]
enum Kind {
    /// Lookups that read other rows, have products in QM31, are batched out of order and precede a constraint.
    Tangled,
    /// One lookup, whose denominator is the column less 3.
    Pole,
    /// The square of a number whose limbs are each a column plus 512 times another.
    Square(usize),
}

#[derive(Clone, Copy)]
struct Eval(Kind, u32);

const Z: QM31 = QM31::from_u32_unchecked(5, 6, 7, 8);

fn tangle<E: EvalAtRow>(eval: &mut E) {
    let [back, a, on] = eval.next_interaction_mask(ORIGINAL_TRACE_IDX, [-1, 0, 2]);
    let [b, product] = [eval.next_trace_mask(), eval.next_trace_mask()];
    let wide = (0..300).fold(E::EF::from(Z), |sum, k| sum * Z + (a.clone() + E::F::from(M31(k))));
    let mixed = E::combine_ef([back.clone(), on.clone(), E::F::one(), b.clone()]);
    eval.write_logup_frac(Fraction::new(mixed.clone(), wide));
    eval.write_logup_frac(Fraction::new(E::EF::from(Z), mixed.clone() * (back + Z) - Z));
    eval.write_logup_frac(Fraction::new(mixed * b.clone(), on.clone() + Z));
    eval.write_logup_frac(Fraction::new(-E::EF::from(on), E::EF::one()));
    eval.finalize_logup_batched(&vec![1, 0, 1, 0]);
    eval.add_constraint((a * Z + Z) * b.clone() - (product + b) * Z);
}

fn square<F: Clone + Zero + std::ops::Mul<Output = F>>(limbs: &[F]) -> Vec<F> {
    let mut sums = vec![F::zero(); 2 * limbs.len() - 1];
    for (i, j) in (0..limbs.len()).flat_map(|i| (i..limbs.len()).map(move |j| (i, j))) {
        sums[i + j] = sums[i + j].clone() + limbs[i].clone() * limbs[j].clone();
    }
    sums
}

impl FrameworkEval for Eval {
    fn log_size(&self) -> u32 {
        self.1
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        self.1 + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        match self.0 {
            Kind::Tangled => tangle(&mut eval),
            Kind::Pole => {
                let value = eval.next_trace_mask() - E::F::from(M31(3));
                eval.write_logup_frac(Fraction::new(E::EF::one(), value.into()));
                eval.finalize_logup();
            }
            Kind::Square(limbs) => {
                let limbs: Vec<_> =
                    (0..limbs).map(|_| eval.next_trace_mask() + eval.next_trace_mask() * M31(512)).collect();
                for sum in square(&limbs) {
                    let column = eval.next_trace_mask();
                    eval.add_constraint(sum - column);
                }
            }
        }
        eval
    }
}

fn component(eval: Eval, claimed_sum: QM31) -> FrameworkComponent<Eval> {
    FrameworkComponent::new(&mut Default::default(), eval, claimed_sum)
}

fn lookups_of(component: &FrameworkComponent<Eval>, trace: &Columns) -> Result<(Columns, QM31), ErrorKind> {
    let twiddles = airs::twiddles::<QuernBackend>(component.log_size() + 1);
    let mut scheme = CommitmentSchemeProver::<_, Blake2s>::new(settings(1, 5, 1, 0).config, &twiddles);
    for tree in [Vec::new(), quern_stwo::upload(trace)] {
        airs::commit(&mut scheme, tree, &mut Blake2sChannel::default());
    }
    let (columns, sum) = interaction_trace(component, &scheme).map_err(|error| error.kind)?;
    let values = columns.iter().map(|column| column.values.to_cpu());
    Ok((values.map(|values| column(values.len().ilog2(), |row| values[row])).collect(), sum))
}

fn tangled_statement(log_size: u32) -> (Statement, QM31) {
    let (a, b) = (|row: usize| M31::from(row * row + 7), |row: usize| M31::from(1_000_003 * row));
    let trace = vec![column(log_size, a), column(log_size, b), column(log_size, |row| a(row) * b(row))];
    let eval = Eval(Kind::Tangled, log_size);
    let (interaction, sum) = lookups_of(&component(eval, QM31::zero()), &trace).unwrap();
    let trees = vec![Vec::new(), trace, interaction];
    (Statement { components: vec![Box::new(component(eval, sum))], trees }, sum)
}

/// `SimdBackend` would refuse a wrong interaction trace. Under 8 rows only Stwo's verifier is a judge.
#[test]
fn unusual_lookups_meet_their_constraints() {
    for log_size in [1, 2, 4, 7] {
        let (statement, settings) = (tangled_statement(log_size).0, settings(1, 5, 1, 0));
        if log_size < 3 {
            statement.verify::<Blake2s>(
                statement.prove_quern::<Blake2s>(statement.upload(), settings).unwrap(),
                settings,
            );
        } else {
            assert_same_proof::<Blake2s>(&statement, settings);
        }
    }
}

#[test]
fn a_zero_denominator_is_an_error_unless_the_component_is_disabled() {
    let (eval, trace) = (Eval(Kind::Pole, 5), vec![column(5, M31::from)]);
    assert_eq!(lookups_of(&component(eval, QM31::zero()), &trace).unwrap_err(), ErrorKind::Rejected);
    let disabled = FrameworkComponent::disabled(&mut Default::default(), eval);
    let (columns, sum) = lookups_of(&disabled, &trace).unwrap();
    let values: Vec<_> = columns.iter().map(|column| column.values.to_cpu()).collect();
    assert_eq!((values, sum), (vec![vec![M31(0); 2]; 4], QM31::zero()));
}

#[test]
fn a_component_may_have_hundreds_of_values_alive() {
    const LIMBS: usize = 420;
    let row = |row: usize| {
        let halves: Vec<_> = (0..2 * LIMBS).map(|k| M31::from((row + 3) * (k + 1) % 512)).collect();
        let limbs: Vec<_> = halves.chunks(2).map(|pair| pair[0] + pair[1] * M31(512)).collect();
        [halves, square(&limbs)].concat()
    };
    let rows: Vec<_> = (0..16).map(row).collect();
    let trace = (0..rows[0].len()).map(|k| column(4, |row| rows[row][k])).collect();
    let component = Box::new(component(Eval(Kind::Square(LIMBS), 4), QM31::zero()));
    let statement = Statement { components: vec![component], trees: vec![Vec::new(), trace] };
    assert_same_proof::<Blake2s>(&statement, settings(1, 3, 1, 0));
}

/// Borrows the verifier's half from the framework.
struct HandWritten {
    verifier: FrameworkComponent<Eval>,
    recording: Recording,
}

impl Component for HandWritten {
    fn n_constraints(&self) -> usize {
        self.recording.n_constraints()
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        Component::max_constraint_log_degree_bound(&self.verifier)
    }

    fn trace_log_degree_bounds(&self) -> TreeVec<Vec<u32>> {
        self.verifier.trace_log_degree_bounds()
    }

    fn mask_points(&self, point: CirclePoint<QM31>, log_bound: u32) -> TreeVec<Vec<Vec<CirclePoint<QM31>>>> {
        self.verifier.mask_points(point, log_bound)
    }

    fn preprocessed_column_indices(&self) -> Vec<usize> {
        Vec::new()
    }

    fn evaluate_constraint_quotients_at_point(
        &self,
        point: CirclePoint<QM31>,
        mask: &TreeVec<Vec<Vec<QM31>>>,
        accumulator: &mut PointEvaluationAccumulator,
        log_bound: u32,
    ) {
        self.verifier.evaluate_constraint_quotients_at_point(point, mask, accumulator, log_bound);
    }
}

impl ComponentProver<QuernBackend> for HandWritten {
    fn evaluate_constraint_quotients_on_domain(
        &self,
        trace: &Trace<'_, QuernBackend>,
        accumulator: &mut DomainEvaluationAccumulator<QuernBackend>,
    ) {
        let log_rows = self.max_constraint_log_degree_bound();
        self.recording.accumulate(&trace.polys, log_rows, self.verifier.claimed_sum(), accumulator);
    }
}

#[test]
fn a_hand_written_prover_records_once_for_several_proofs() {
    let ((statement, sum), eval) = (tangled_statement(5), Eval(Kind::Tangled, 5));
    let recording = Recording::new(5, |recorder| eval.evaluate(recorder));
    let prover = HandWritten { verifier: component(eval, sum), recording };
    for settings in [settings(1, 5, 1, 0), settings(2, 4, 1, 1)] {
        let ours = airs::prove::<_, Blake2s>(&[&prover], statement.upload(), settings, |_| None).unwrap();
        assert!(
            bytes(&ours)
                == bytes(&statement.prove_simd::<Blake2s>(statement.trees.clone(), settings).unwrap())
        );
    }
}
