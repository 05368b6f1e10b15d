//! Wide Fibonacci: along each row, a value is the sum of the squares of the two before it.

use num_traits::Zero;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::prover::backend::simd::column::BaseColumn;
use stwo::prover::poly::circle::CircleEvaluation;
use stwo_constraint_framework::{EvalAtRow, FrameworkComponent, FrameworkEval, TraceLocationAllocator};

use super::{column, Statement};

struct Fibonacci {
    log_size: u32,
    width: usize,
}

impl FrameworkEval for Fibonacci {
    fn log_size(&self) -> u32 {
        self.log_size
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        self.log_size + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        let (mut a, mut b) = (eval.next_trace_mask(), eval.next_trace_mask());
        for _ in 2..self.width {
            let c = eval.next_trace_mask();
            eval.add_constraint(c.clone() - (a.clone() * a + b.clone() * b.clone()));
            (a, b) = (b, c);
        }
        eval
    }
}

pub fn statement(log_size: u32, width: usize) -> Statement {
    let mut trace = vec![column(log_size, |_| M31(1)), column(log_size, M31::from)];
    for k in 2..width {
        let pairs = trace[k - 2].values.data.iter().zip(&trace[k - 1].values.data);
        let values =
            BaseColumn { data: pairs.map(|(&a, &b)| a * a + b * b).collect(), length: 1 << log_size };
        trace.push(CircleEvaluation::new(trace[0].domain, values));
    }
    let component = FrameworkComponent::new(
        &mut TraceLocationAllocator::default(),
        Fibonacci { log_size, width },
        QM31::zero(),
    );
    Statement { components: vec![Box::new(component)], trees: vec![Vec::new(), trace] }
}
