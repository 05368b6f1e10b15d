//! Known answers for multilinear polynomials and GKR. For `n` variables the values are `qm31s(n, 2^n)`, the
//! numerators are drawn with the seed `n + 100`, and `qm31s(n + 200, n + 1)` is a factor and then the point y.

use std::borrow::Cow;

use quern_circle_oracle::{digest, m31s, qm31s};
use serde_json::{json, Value};
use stwo::core::fields::qm31::QM31;
use stwo::core::fields::FieldExpOps;
use stwo::prover::backend::CpuBackend;
use stwo::prover::lookups::gkr_prover::{EqEvals, GkrMultivariatePolyOracle, GkrOps, Layer};
use stwo::prover::lookups::mle::Mle;
use stwo::prover::lookups::utils::eq;

fn words(values: &[QM31]) -> Vec<u32> {
    values.iter().flat_map(|x| x.to_m31_array()).map(|x| x.0).collect()
}

fn next_layer(layer: &Layer<CpuBackend>) -> Option<String> {
    layer.next_layer().map(|next| match next {
        Layer::GrandProduct(values) => digest(words(&values)),
        Layer::LogUpGeneric { numerators, denominators } => {
            digest([words(&denominators), words(&numerators)].concat())
        }
        _ => unreachable!("no other kind follows a layer"),
    })
}

/// Stwo gives the round's polynomial r, which is the sum at t times eq(t, y[0]) / eq(0, y[0]). The table is that
/// of y[1..], scaled by 1 - y[0].
fn round_sums(layer: &Layer<CpuBackend>, y: &[QM31], lambda: QM31) -> Vec<u32> {
    let oracle = GkrMultivariatePolyOracle {
        eq_evals: Cow::Owned(EqEvals::generate(y)),
        input_layer: layer.clone(),
        eq_fixed_var_correction: 1.into(),
        lambda,
    };
    let r = CpuBackend::sum_as_poly_in_first_variable(&oracle, 0.into());
    let weight = |t: QM31| eq(&[t], &y[..1]);
    words(&[0, 2].map(QM31::from).map(|t| r.eval_at_point(t) * weight(0.into()) * weight(t).inverse()))
}

fn case(n: usize) -> Value {
    let seed = n as u64;
    let values = Mle::<CpuBackend, _>::new(qm31s(seed, 1 << n));
    let base = Mle::<CpuBackend, _>::new(m31s(seed + 100, 1 << n));
    let numbers = qm31s(seed + 200, n + 1);
    let (factor, y) = (numbers[0], &numbers[1..]);
    let layers = [
        Layer::GrandProduct(values.clone()),
        Layer::LogUpGeneric { numerators: Mle::new(qm31s(seed + 100, 1 << n)), denominators: values.clone() },
        Layer::LogUpMultiplicities { numerators: base.clone(), denominators: values.clone() },
        Layer::LogUpSingles { denominators: values.clone() },
    ];
    json!({
        "variables": n,
        "eq": digest(words(&CpuBackend::gen_eq_evals(y, factor))),
        "fold": (n > 0).then(|| digest(words(&values.fix_first_variable(factor)))),
        "fold_base": (n > 0).then(|| digest(words(&base.fix_first_variable(factor)))),
        "next": layers.each_ref().map(next_layer),
        "sums": (n > 1).then(|| layers.each_ref().map(|layer| digest(round_sums(layer, &y[..n - 1], factor)))),
    })
}

fn main() {
    for n in 0..=17 {
        println!("{}{}", if n == 0 { '[' } else { ',' }, case(n));
    }
    println!("]");
}
