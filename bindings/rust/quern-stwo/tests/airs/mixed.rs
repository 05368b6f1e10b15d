//! Components of three heights, with preprocessed columns, row offsets and a lookup between two of them. A counter
//! goes up by one from row to row and looks up the low bits of its square in a table.

use num_traits::{One, Zero};
use stwo::core::channel::Blake2sChannel;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::utils::{bit_reverse_index, coset_index_to_circle_domain_index};
use stwo::prover::backend::simd::m31::PackedM31;
use stwo::prover::backend::simd::qm31::PackedQM31;
use stwo_constraint_framework::preprocessed_columns::PreProcessedColumnId;
use stwo_constraint_framework::{
    relation, EvalAtRow, FrameworkComponent, FrameworkEval, LogupTraceGenerator, Relation, RelationEntry,
    TraceLocationAllocator, ORIGINAL_TRACE_IDX,
};

use super::{column, AnyComponent, Columns, Statement};

const LOG_TABLE_SIZE: u32 = 4;
const TABLE_SIZE: usize = 1 << LOG_TABLE_SIZE;

relation!(InTable, 1);

#[derive(Clone, Copy)]
enum Part {
    Counter,
    Table,
    /// Each value is the sum of those two rows back and three rows on, in another column.
    Neighbours,
}

struct Eval {
    part: Part,
    log_size: u32,
    in_table: InTable,
}

fn id(name: &str) -> PreProcessedColumnId {
    PreProcessedColumnId { id: name.into() }
}

impl FrameworkEval for Eval {
    fn log_size(&self) -> u32 {
        self.log_size
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        self.log_size + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        match self.part {
            Part::Counter => {
                let is_first = eval.get_preprocessed_column(id("is_first"));
                let [before, count] = eval.next_interaction_mask(ORIGINAL_TRACE_IDX, [-1, 0]);
                let (low, high) = (eval.next_trace_mask(), eval.next_trace_mask());
                eval.add_constraint(count.clone() - (E::F::one() - is_first) * (before + E::F::one()));
                eval.add_constraint(-(high * M31::from(TABLE_SIZE) + low.clone()) + count.clone() * count);
                eval.add_to_relation(RelationEntry::new(&self.in_table, E::EF::one(), &[low]));
                eval.finalize_logup();
            }
            Part::Table => {
                let (entry, uses) = (eval.get_preprocessed_column(id("table")), eval.next_trace_mask());
                eval.add_to_relation(RelationEntry::new(&self.in_table, -E::EF::from(uses), &[entry]));
                eval.finalize_logup();
            }
            Part::Neighbours => {
                let [back, on] = eval.next_interaction_mask(ORIGINAL_TRACE_IDX, [-2, 3]);
                let sum = eval.next_trace_mask();
                eval.add_constraint((back + on - sum) * QM31::from_u32_unchecked(1, 2, 3, 4));
            }
        }
        eval
    }
}

/// From its values in the order of the trace's steps.
fn in_steps(log_size: u32, value: impl Fn(usize) -> usize) -> Columns {
    let mut rows = vec![M31(0); 1 << log_size];
    for step in 0..rows.len() {
        rows[bit_reverse_index(coset_index_to_circle_domain_index(step, log_size), log_size)] =
            value(step).into();
    }
    vec![column(log_size, |row| rows[row])]
}

fn interaction(
    log_size: u32,
    in_table: &InTable,
    fractions: impl ExactSizeIterator<Item = (PackedM31, PackedM31)>,
) -> (Columns, QM31) {
    let mut logup = LogupTraceGenerator::new(log_size);
    logup.col_from_iter(fractions.map(|(uses, entry)| (PackedQM31::from(uses), in_table.combine(&[entry]))));
    logup.finalize_last()
}

/// The counter has 2^log_size rows, from 2^4 to 2^15.
pub fn statement(log_size: u32) -> Statement {
    let (in_table, log_third) = (InTable::draw(&mut Blake2sChannel::default()), log_size.div_ceil(2) + 2);
    let uses = |entry| (0..1 << log_size).filter(|step| step * step % TABLE_SIZE == entry).count();
    let cubed = |step: usize| (step % (1 << log_third)).pow(3);
    let preprocessed =
        [in_steps(log_size, |step| (step == 0).into()), in_steps(LOG_TABLE_SIZE, |entry| entry)].concat();
    let trace = [
        in_steps(log_size, |step| step),
        in_steps(log_size, |step| step * step % TABLE_SIZE),
        in_steps(log_size, |step| step * step / TABLE_SIZE),
        in_steps(LOG_TABLE_SIZE, uses),
        in_steps(log_third, cubed),
        in_steps(log_third, |step| cubed(step + (1 << log_third) - 2) + cubed(step + 3)),
    ]
    .concat();
    let (looking, looked_up) =
        interaction(log_size, &in_table, trace[1].values.data.iter().map(|&low| (PackedM31::one(), low)));
    let offers =
        trace[3].values.data.iter().zip(&preprocessed[1].values.data).map(|(&uses, &entry)| (-uses, entry));
    let (offering, offered) = interaction(LOG_TABLE_SIZE, &in_table, offers);
    assert!((looked_up + offered).is_zero());

    let mut locations = TraceLocationAllocator::default();
    let parts = [
        (Part::Counter, log_size, looked_up),
        (Part::Table, LOG_TABLE_SIZE, offered),
        (Part::Neighbours, log_third, QM31::zero()),
    ];
    let component = |(part, log_size, sum)| -> Box<dyn AnyComponent> {
        Box::new(FrameworkComponent::new(
            &mut locations,
            Eval { part, log_size, in_table: in_table.clone() },
            sum,
        ))
    };
    Statement {
        components: parts.map(component).into(),
        trees: vec![preprocessed, trace, [looking, offering].concat()],
    }
}
