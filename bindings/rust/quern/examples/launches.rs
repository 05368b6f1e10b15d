//! Times a small and a large launch of a user's kernel on `QUERN_DEVICE`. Run it with `--release`.

use std::time::Instant;

use quern::kernel::Module;
use quern::{Context, Options, Result};

const SOURCE: &str = r#"
#include "kernels/language.h"
QK_KERNEL(add, u64, 256) {
    QK_BUFFERS((float, y)(const float, x));
    QK_FOR_EACH (i, args) y[i] += x[i];
}"#;

/// Prints the least time of a call, over five rounds that each end with a wait.
fn time(context: &Context, what: &str, calls: u32, mut call: impl FnMut() -> Result<()>) -> Result<()> {
    let mut least = f64::INFINITY;
    for _ in 0..5 {
        let start = Instant::now();
        (0..calls).try_for_each(|_| call())?;
        context.wait()?;
        least = least.min(start.elapsed().as_secs_f64() / f64::from(calls));
    }
    println!("  {what:16}{:12.2} us", 1e6 * least);
    Ok(())
}

fn main() -> Result<()> {
    let context = Context::new(&Options::default())?;
    let add = Module::compile(&context, "add.c", SOURCE)?.kernel("add")?;
    for (count, calls) in [(256, 2000), (1 << 26, 2)] {
        println!("{count} floats on {}", context.device().id);
        let (ones, mut sums) = (vec![1f32; count as usize], vec![0f32; count as usize]);
        let (x, y) = (context.upload_numbers(&ones)?, context.upload_numbers(&sums)?);
        // SAFETY: each item touches its own element, of which both buffers have `count`.
        let launch = || unsafe { add.launch::<u64>(&count).update(&y).read(&x).count(count).run() };
        time(&context, "buffers", calls, launch)?;
        y.read_numbers(&mut sums)?;
        time(&context, "from slices", calls, || {
            x.write_numbers(&ones)?;
            y.write_numbers(&sums)?;
            launch()?;
            y.read_numbers(&mut sums)
        })?;
        assert!(sums.iter().all(|&sum| sum == 10.0 * calls as f32));
    }
    Ok(())
}
