//! Four Poseidon2 permutations of width 16 in each row, with 4 + 14 + 4 rounds. LogUp takes in each one's input and
//! gives out its output. Stwo's constraints have degree 3 at most, so each S-box has two columns: x^2 and x^5. The
//! round constants and the internal diagonal are arbitrary: this is a workload, and no secure hash.

use std::array;
use std::ops::{Add, Mul};

use num_traits::One;
use rayon::prelude::*;
use stwo::core::channel::Blake2sChannel;
use stwo::core::fields::m31::M31;
use stwo::core::poly::circle::CanonicCoset;
use stwo::prover::backend::simd::column::BaseColumn;
use stwo::prover::backend::simd::m31::{PackedM31, LOG_N_LANES, N_LANES};
use stwo::prover::backend::simd::qm31::PackedQM31;
use stwo::prover::poly::circle::CircleEvaluation;
use stwo_constraint_framework::{
    relation, EvalAtRow, FrameworkComponent, FrameworkEval, LogupTraceGenerator, Relation, RelationEntry,
    TraceLocationAllocator,
};

use super::Statement;

const WIDTH: usize = 16;
const PER_ROW: usize = 4;
const ROUNDS: usize = 22;
/// The input, the S-boxes and the output.
const COLUMNS_EACH: usize = WIDTH + 2 * (8 * WIDTH + 14) + WIDTH;

relation!(States, WIDTH);

trait Number: Clone + Add<Output = Self> + Mul<Output = Self> + Mul<M31, Output = Self> + From<M31> {}
impl<F: Clone + Add<Output = F> + Mul<Output = F> + Mul<M31, Output = F> + From<M31>> Number for F {}

fn external_layer<F: Number>(state: [F; WIDTH]) -> [F; WIDTH] {
    let twice = |x: F| x.clone() + x;
    let blocks: [[F; 4]; 4] = array::from_fn(|block| {
        let [a, b, c, d] = array::from_fn(|k| state[4 * block + k].clone());
        let (ab, cd) = (a + b.clone(), c + d.clone());
        let (left, right) = (twice(b) + cd.clone(), twice(d) + ab.clone());
        let (second, fourth) = (twice(twice(ab)) + left.clone(), twice(twice(cd)) + right.clone());
        [right + second.clone(), second, left + fourth.clone(), fourth]
    });
    let sums: [F; 4] =
        array::from_fn(|k| blocks.iter().map(|block| block[k].clone()).reduce(F::add).unwrap());
    array::from_fn(|k| blocks[k / 4][k % 4].clone() + sums[k % 4].clone())
}

/// `witness` takes each value that has a column, and gives what stands for it from then on.
fn permute<F: Number>(input: [F; WIDTH], mut witness: impl FnMut(F) -> F) -> [F; WIDTH] {
    let mut state = external_layer(input);
    for round in 0..ROUNDS {
        let full = !(4..ROUNDS - 4).contains(&round);
        for (k, word) in state.iter_mut().enumerate().take(if full { WIDTH } else { 1 }) {
            let x = word.clone() + F::from(M31::from(1_234_567 * (1 + WIDTH * round + k)));
            let square = witness(x.clone() * x.clone());
            *word = witness(square.clone() * square * x);
        }
        state = if full {
            external_layer(state)
        } else {
            let sum = state.iter().cloned().reduce(F::add).unwrap();
            array::from_fn(|k| state[k].clone() * M31(2 << k) + sum.clone())
        };
    }
    state.map(witness)
}

struct Poseidon2 {
    log_size: u32,
    states: States,
}

impl FrameworkEval for Poseidon2 {
    fn log_size(&self) -> u32 {
        self.log_size
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        self.log_size + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        for _ in 0..PER_ROW {
            let input: [_; WIDTH] = array::from_fn(|_| eval.next_trace_mask());
            let output = permute(input.clone(), |value| {
                let column = eval.next_trace_mask();
                eval.add_constraint(column.clone() - value);
                column
            });
            eval.add_to_relation(RelationEntry::new(&self.states, E::EF::one(), &input));
            eval.add_to_relation(RelationEntry::new(&self.states, -E::EF::one(), &output));
        }
        eval.finalize_logup_in_pairs();
        eval
    }
}

/// The columns of one of the permutations of each row.
fn witness(log_size: u32, instance: usize) -> Vec<Vec<PackedM31>> {
    let packed_rows = 1 << (log_size - LOG_N_LANES);
    let mut columns: Vec<_> = (0..COLUMNS_EACH).map(|_| Vec::with_capacity(packed_rows)).collect();
    for row in 0..packed_rows {
        let mut next = columns.iter_mut();
        let mut write = |value| {
            next.next().unwrap().push(value);
            value
        };
        let input = array::from_fn(|k| {
            write(PackedM31::from_array(array::from_fn(|lane| {
                M31::from((row * N_LANES + lane) * (k + 1) + instance)
            })))
        });
        permute(input, write);
    }
    columns
}

pub fn statement(log_size: u32) -> Statement {
    let states = States::draw(&mut Blake2sChannel::default());
    let instances: Vec<_> =
        (0..PER_ROW).into_par_iter().map(|instance| witness(log_size, instance)).collect();
    let mut logup = LogupTraceGenerator::new(log_size);
    for columns in &instances {
        let combined = |first: usize, row: usize| -> PackedQM31 {
            states.combine(&array::from_fn::<_, WIDTH, _>(|k| columns[first + k][row]))
        };
        logup.col_from_iter((0..1 << (log_size - LOG_N_LANES)).map(|row| {
            let (input, output) = (combined(0, row), combined(COLUMNS_EACH - WIDTH, row));
            (output - input, input * output)
        }));
    }
    let (interaction, sum) = logup.finalize_last();
    let domain = CanonicCoset::new(log_size).circle_domain();
    let trace = instances
        .into_iter()
        .flatten()
        .map(|data| CircleEvaluation::new(domain, BaseColumn::from_simd(data)))
        .collect();
    let component =
        FrameworkComponent::new(&mut TraceLocationAllocator::default(), Poseidon2 { log_size, states }, sum);
    Statement { components: vec![Box::new(component)], trees: vec![Vec::new(), trace, interaction] }
}
