//! Known answers for the calls on QM31. tests/circle/test_{field,point,fri,quotient}.c draw the same inputs.

use quern_circle_oracle::{digest, m31s, qm31s};
use serde_json::{json, Value};
use stwo::core::circle::{CirclePoint, Coset, SECURE_FIELD_CIRCLE_GEN};
use stwo::core::fields::cm31::CM31;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::fields::Field;
use stwo::core::pcs::quotients::{ColumnSampleBatch, NumeratorData};
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::poly::line::LineDomain;
use stwo::prover::backend::CpuBackend as B;
use stwo::prover::fri::FriOps;
use stwo::prover::line::LineEvaluation;
use stwo::prover::poly::circle::{CircleCoefficients, CircleEvaluation, PolyOps, SecureEvaluation};
use stwo::prover::poly::BitReversedOrder;
use stwo::prover::secure_column::SecureColumnByCoords;
use stwo::prover::{AccumulationOps, QuotientOps};

const LOG_SIZES: std::ops::RangeInclusive<u32> = 1..=15;

fn words(value: QM31) -> [u32; 4] {
    value.to_m31_array().map(|x| x.0)
}

/// A point of the circle that is no special one.
fn point(number: u32) -> CirclePoint<QM31> {
    SECURE_FIELD_CIRCLE_GEN.mul(0x9E37_79B9_7F4A_7C15 + u128::from(number))
}

/// Coordinate c is `m31s(seed + c, rows)`.
fn secure(seed: u64, rows: usize) -> SecureColumnByCoords<B> {
    SecureColumnByCoords { columns: [0, 1, 2, 3].map(|c| m31s(seed + c, rows)) }
}

fn digest_columns(column: &SecureColumnByCoords<B>) -> String {
    digest(column.columns.iter().flatten().map(|x| x.0))
}

fn evaluation(seed: u64, log_size: u32) -> CircleEvaluation<B, M31, BitReversedOrder> {
    CircleEvaluation::new(CanonicCoset::new(log_size).circle_domain(), m31s(seed, 1 << log_size))
}

fn arithmetic<F: Field, const N: usize>(from: fn(&[M31]) -> F, to: fn(F) -> [u32; N]) -> Value {
    let draw = |seed, count: usize| m31s(seed, N * count).chunks(N).map(from).collect::<Vec<_>>();
    let (a, b, factor) = (draw(1, 1001), draw(2, 1001), draw(3, 1)[0]);
    let each = |f: &dyn Fn(F, F) -> F| digest(a.iter().zip(&b).flat_map(|(&x, &y)| to(f(x, y))));
    json!({
        "words": N,
        "add": each(&|x, y| x + y),
        "subtract": each(&|x, y| x - y),
        "multiply": each(&|x, y| x * y),
        "scale": each(&|x, _| x * factor),
        "invert": each(&|x, _| x.inverse()),
    })
}

fn at_point(log_size: u32) -> Value {
    let weights = B::barycentric_weights(CanonicCoset::new(log_size), point(0));
    json!({
        "log_size": log_size,
        "value": words(B::eval_at_point(&CircleCoefficients::new(m31s(1, 1 << log_size)), point(0))),
        "weights": digest(weights.iter().flat_map(|&w| words(w))),
        "weighted": words(B::barycentric_eval_at_point(&evaluation(1, log_size), &weights)),
    })
}

/// Folds by 1 to 6 steps, and by all, as Stwo's FRI prover takes them.
fn fri(log_size: u32) -> Value {
    let alpha = qm31s(9, 1)[0];
    let twiddles = B::precompute_twiddles(Coset::half_odds(log_size));
    let line = LineEvaluation::new(LineDomain::new(Coset::half_odds(log_size)), secure(1, 1 << log_size));
    let circle = SecureEvaluation::new(CanonicCoset::new(log_size).circle_domain(), line.values.clone());
    let first = B::fold_circle_into_line(&circle, alpha, &twiddles);
    let folds = (1..=log_size).filter(|&steps| steps <= 6 || steps == log_size).map(|steps| {
        let rest = || B::fold_line(&first, alpha * alpha, &twiddles, steps - 1);
        let of_circle = if steps == 1 { first.clone() } else { rest() };
        let of_line = B::fold_line(&line, alpha, &twiddles, steps);
        json!([steps, digest_columns(&of_line.values), digest_columns(&of_circle.values)])
    });
    let (rest, lambda) = B::decompose(&circle);
    json!({
        "log_size": log_size,
        "folds": folds.collect::<Vec<_>>(),
        "rest": digest_columns(&rest.values),
        "lambda": words(lambda),
    })
}

/// Three groups of 19 columns, with 2, 2^(log_rows / 2 + 1) and 2^log_rows rows before the blow-up. Each has
/// all its columns sampled at point 0, and the last three at point 1.
fn quotients(log_rows: u32) -> Value {
    let log_blowup = log_rows % 3;
    let log_sizes = [1, log_rows / 2 + 1, log_rows];
    let numbers = qm31s(9, 2 * 19);
    let batch = |number, first| ColumnSampleBatch {
        point: point(number),
        cols_vals_randpows: (first..19)
            .map(|k| NumeratorData {
                column_index: k,
                sample_value: numbers[2 * k],
                random_coeff: numbers[2 * k + 1],
            })
            .collect(),
    };
    let mut numerators = vec![];
    for log_size in log_sizes {
        let columns: Vec<_> = (0..19).map(|k| evaluation(k, log_size + log_blowup)).collect();
        let columns: Vec<_> = columns.iter().collect();
        B::accumulate_numerators(&columns, &[batch(0, 0), batch(1, 16)], &mut numerators, log_blowup);
    }
    let last = &numerators[5];
    let (numerator, linear_term) =
        (digest_columns(&last.partial_numerators_acc), words(last.first_linear_term_acc));
    let twiddles = B::precompute_twiddles(CanonicCoset::new(log_rows + log_blowup).half_coset());
    let quotient = B::compute_quotients_and_combine(numerators, log_rows + log_blowup, log_blowup, &twiddles);
    let sum = B::lift_and_accumulate(log_sizes.map(|log_size| secure(1, 1 << log_size)).to_vec());
    json!({
        "log_rows": log_rows,
        "numerator": numerator,
        "linear_term": linear_term,
        "quotient": digest_columns(&quotient.values),
        "lifted_sum": sum.as_ref().map(digest_columns),
    })
}

fn print_list(name: &str, cases: impl IntoIterator<Item = Value>) {
    let lines: Vec<_> = cases.into_iter().map(|case| case.to_string()).collect();
    println!("\"{name}\":[\n{}],", lines.join(",\n"));
}

fn main() {
    println!("{{");
    print_list("points", [0, 1].map(|number| json!([words(point(number).x), words(point(number).y)])));
    let fields = [
        arithmetic(|c| c[0], |x| [x.0]),
        arithmetic(|c| CM31(c[0], c[1]), |z| [z.0 .0, z.1 .0]),
        arithmetic(|c| QM31::from_m31(c[0], c[1], c[2], c[3]), words),
    ];
    print_list("fields", fields);
    print_list("at_point", LOG_SIZES.map(at_point));
    print_list("fri", LOG_SIZES.map(fri));
    print_list("quotients", LOG_SIZES.map(quotients));
    let powers = B::generate_secure_powers(qm31s(9, 1)[0], 40_001);
    println!("\"powers\":\"{}\"}}", digest(powers.into_iter().flat_map(words)));
}
