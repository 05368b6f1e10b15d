//! Known answers for the circle FFT. The input of each case is `m31s(log_size, 2^log_size)`.

use quern_circle_oracle::{digest, m31s};
use serde_json::json;
use stwo::core::poly::circle::CanonicCoset;
use stwo::prover::backend::CpuBackend;
use stwo::prover::poly::circle::{CircleCoefficients, CircleEvaluation};
use stwo::prover::poly::BitReversedOrder;

fn main() {
    for log_size in 1..=21 {
        let input = m31s(log_size.into(), 1 << log_size);
        let log_blowup = 1 + log_size % 3 * u32::from(log_size < 19);
        let domain = CanonicCoset::new(log_size).circle_domain();
        let large = CanonicCoset::new(log_size + log_blowup).circle_domain();
        let polynomial = CircleCoefficients::<CpuBackend>::new(input.clone());
        let interpolate = |domain| {
            let evaluation = CircleEvaluation::<CpuBackend, _, BitReversedOrder>::new(domain, input.clone());
            digest(evaluation.interpolate().coeffs.iter().map(|x| x.0))
        };
        let case = json!({
            "log_size": log_size,
            "log_blowup": log_blowup,
            "evaluate": digest(polynomial.evaluate(domain).values.iter().map(|x| x.0)),
            "extend": digest(polynomial.evaluate(large).values.iter().map(|x| x.0)),
            "interpolate": interpolate(domain),
            "interpolate_part": interpolate(large.split(log_blowup).0),
        });
        println!("{}{case}", if log_size == 1 { '[' } else { ',' });
    }
    println!("]");
}
