//! How much device memory a whole proof takes.

use stwo::core::pcs::PcsConfig;

const WORD: u64 = 4;
const SECURE: u64 = 4 * WORD;
/// For each leaf of a Merkle tree, with the nodes above it.
const TREE: u64 = 64;
/// Programs, tables and queries.
const SMALL_THINGS: u64 = 1 << 20;

/// An estimate, on the high side, of the bytes with which a proof stays wholly on the [current
/// device](crate::current_device).
///
/// `trees` has the log sizes of each tree's columns, before they are extended. `log_degree_bound` is the largest
/// `max_constraint_log_degree_bound` of the components.
pub fn proof_need(
    trees: &[Vec<u32>],
    log_degree_bound: u32,
    config: PcsConfig,
    stores_coefficients: bool,
) -> u64 {
    let log_blowup = config.fri_config.log_blowup_factor;
    let composition = vec![log_degree_bound.saturating_sub(1); 8];
    let leaves = |tree: &Vec<u32>| {
        1_u64
            << config.lifting_log_size.unwrap_or(tree.iter().max().map_or(0, |tallest| tallest + log_blowup))
    };
    let trace = |tree: &Vec<u32>| tree.iter().map(|log_size| WORD << log_size).sum::<u64>();
    let all = || trees.iter().chain([&composition]);
    let (traces, rows) = (all().map(trace).sum::<u64>(), all().map(leaves).max().unwrap_or(0));
    let committed = (traces << log_blowup) + TREE * all().map(leaves).sum::<u64>();

    // Where the blow-up is below the constraints' degree, a component's columns are extended once more.
    let tallest = trees.iter().flatten().max().copied().unwrap_or(0);
    let log_degree = log_degree_bound.saturating_sub(tallest);
    let constraints =
        ((2 * SECURE) << log_degree_bound) + if log_degree > log_blowup { traces << log_degree } else { 0 };
    // The quotients, and FRI's layers, which halve; each with its tree. And weights for two points.
    let opening = 2 * (SECURE + TREE) * rows + if stores_coefficients { 0 } else { 2 * SECURE * rows };
    // OpenCL copies the columns that one operation reads into one buffer.
    let gathers = crate::current_device().device().id.starts_with("opencl");
    let gathered = u64::from(gathers) * (traces << log_blowup.max(log_degree));
    // A trace is held until it is committed, and copied for its lookups.
    let passing = (constraints + gathered).max(opening).max(traces);
    let (coefficients, twiddles) =
        (u64::from(stores_coefficients) * traces, WORD * rows.max(1 << log_degree_bound));
    committed + coefficients + twiddles + passing + SMALL_THINGS
}
