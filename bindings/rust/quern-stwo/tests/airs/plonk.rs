//! PLONK-like circuits, a component for each. Row i is a gate that adds or multiplies, and writes wire i. It looks up
//! its two inputs among the earlier rows' outputs.

use num_traits::One;
use rayon::prelude::*;
use stwo::core::channel::Blake2sChannel;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::prover::backend::simd::qm31::PackedQM31;
use stwo_constraint_framework::preprocessed_columns::PreProcessedColumnId;
use stwo_constraint_framework::{
    relation, EvalAtRow, FrameworkComponent, FrameworkEval, LogupTraceGenerator, Relation, RelationEntry,
    TraceLocationAllocator,
};

use super::{column, AnyComponent, Column, Columns, Statement};

relation!(Wires, 2);

/// The preprocessed columns: three wires' numbers, and whether the gate adds.
const FIXED: usize = 4;

struct Gates {
    log_size: u32,
    /// Columns after the gate's four, each the square of the one before.
    squares: usize,
}

fn wires() -> Wires {
    Wires::draw(&mut Blake2sChannel::default())
}

impl FrameworkEval for Gates {
    fn log_size(&self) -> u32 {
        self.log_size
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        self.log_size + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        let id = |name| PreProcessedColumnId { id: format!("{name} {}", self.log_size) };
        let [a_wire, b_wire, c_wire, adds] =
            ["a", "b", "c", "adds"].map(|name| eval.get_preprocessed_column(id(name)));
        let [uses, a, b, c] = [(); 4].map(|()| eval.next_trace_mask());
        let (sum, product) = (a.clone() + b.clone(), a.clone() * b.clone());
        eval.add_constraint(adds * (sum - product.clone()) + product - c.clone());
        (0..self.squares).fold(c.clone(), |root, _| {
            let square = eval.next_trace_mask();
            eval.add_constraint(root.clone() * root - square.clone());
            square
        });
        let wires = wires();
        eval.add_to_relation(RelationEntry::new(&wires, E::EF::one(), &[a_wire, a]));
        eval.add_to_relation(RelationEntry::new(&wires, E::EF::one(), &[b_wire, b]));
        eval.add_to_relation(RelationEntry::new(&wires, -E::EF::from(uses), &[c_wire, c]));
        eval.finalize_logup_in_pairs();
        eval
    }
}

/// The preprocessed and the main columns. Row 0 multiplies its own output, 1, by itself.
fn circuit(log_size: u32, squares: usize) -> [Columns; 2] {
    let (inputs, adds) = (|row: usize| [row.saturating_sub(1), row / 2], |row: usize| !row.is_multiple_of(3));
    let (mut outputs, mut uses) = (vec![M31(1); 1 << log_size], vec![0_usize; 1 << log_size]);
    for row in 0..outputs.len() {
        let [a, b] = inputs(row).map(|wire| outputs[wire]);
        outputs[row] = if adds(row) { a + b } else { a * b };
        inputs(row).into_iter().for_each(|wire| uses[wire] += 1);
    }
    let wire = |k: usize, row: usize| if k < 2 { inputs(row)[k] } else { row };
    let mut fixed: Columns = (0..3).map(|k| column(log_size, |row| wire(k, row).into())).collect();
    fixed.push(column(log_size, |row| usize::from(adds(row)).into()));
    let mut main = vec![column(log_size, |row| uses[row].into())];
    main.extend((0..3).map(|k| column(log_size, |row| outputs[wire(k, row)])));
    for _ in 0..squares {
        outputs.iter_mut().for_each(|value| *value = *value * *value);
        main.push(column(log_size, |row| outputs[row]));
    }
    [fixed, main]
}

/// What a prover on SimdBackend does for the lookups, on all cores: each component's columns and claimed sum.
pub fn interaction_traces(trees: &[Columns]) -> Vec<(Columns, QM31)> {
    let (wires, width) = (wires(), trees[1].len() * FIXED / trees[0].len());
    let generate = |(fixed, main): (&[Column], &[Column])| {
        let at = |columns: &[Column], k: usize, row: usize| columns[k].values.data[row];
        let entry =
            |k: usize, row| -> PackedQM31 { wires.combine(&[at(fixed, k, row), at(main, 1 + k, row)]) };
        let rows = || (0..fixed[0].values.data.len()).into_par_iter();
        let mut logup = LogupTraceGenerator::new(fixed[0].domain.log_size());
        logup.col_from_par_iter(rows().map(|row| {
            let (a, b) = (entry(0, row), entry(1, row));
            (a + b, a * b)
        }));
        logup.col_from_par_iter(rows().map(|row| (-PackedQM31::from(at(main, 0, row)), entry(2, row))));
        logup.finalize_last()
    };
    trees[0].chunks(FIXED).zip(trees[1].chunks(width)).map(generate).collect()
}

/// The sizes differ, and are at least 2^4. With 4 squares, the main and the interaction trace have as many cells.
pub fn statement(log_sizes: &[u32], squares: usize) -> Statement {
    let mut trees = vec![Columns::new(); 3];
    for &log_size in log_sizes {
        trees.iter_mut().zip(circuit(log_size, squares)).for_each(|(tree, columns)| tree.extend(columns));
    }
    let (mut locations, mut components) =
        (TraceLocationAllocator::default(), Vec::<Box<dyn AnyComponent>>::new());
    for (&log_size, (columns, sum)) in log_sizes.iter().zip(interaction_traces(&trees)) {
        trees[2].extend(columns);
        components.push(Box::new(FrameworkComponent::new(&mut locations, Gates { log_size, squares }, sum)));
    }
    Statement { components, trees }
}
