//! Users' kernels, on `QUERN_DEVICE`.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use quern::kernel::{tune, Comparison, Kernel, Module};
use quern::{Context, ErrorKind, Options, Pressure, Result};
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};

const SOURCE: &str = include_str!("../../../../tests/kernel/for_bindings.c");

#[repr(C)]
#[derive(Clone, Copy)]
struct Args {
    count: u64,
    a: f32,
}

fn context(options: Options) -> Context {
    Context::new(&options).unwrap()
}

fn kernel(context: &Context, name: &str) -> Kernel {
    Module::compile(context, "for_bindings.c", SOURCE).unwrap().kernel(name).unwrap()
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("it succeeded");
    assert!(error.kind == kind && error.message.contains(words), "{error:?}");
}

fn check_saxpy(context: &Context, count: u64) -> Result<()> {
    let values: Vec<f32> = (0..count).map(|i| i as f32).collect();
    let (x, y) = (context.upload_numbers(&values)?, context.upload_numbers(&values)?);
    unsafe {
        kernel(context, "saxpy").launch(&Args { count, a: 2.0 }).update(&y).read(&x).count(count).run()?
    };
    drop(x);
    assert!(y.to_numbers::<f32>()?.into_iter().eq(values.iter().map(|value| 3.0 * value)));
    Ok(())
}

#[test]
fn a_kernel_runs_at_any_size() {
    let context = context(Options::default());
    for count in [0, 1, 257, 100_003] {
        check_saxpy(&context, count).unwrap();
    }
}

#[test]
fn a_table_and_shared_memory() -> Result<()> {
    let context = context(Options::default());
    let (out, keys) = (context.buffer(4)?, context.upload(&[2, 0, 1, 2])?);
    unsafe {
        kernel(&context, "look_up")
            .launch(&4u32)
            .write(&out)
            .read(&keys)
            .table(&[10u32, 20, 30])
            .count(4)
            .run()?;
        kernel(&context, "reverse").launch(&1u32).update(&out).groups(2).items(2).shared_bytes(8).run()?;
    }
    assert_eq!(out.to_vec()?, [11, 31, 31, 21]);
    Ok(())
}

#[test]
fn mistakes_are_refused() -> Result<()> {
    let (context, other) = (context(Options::default()), context(Options::default()));
    let (saxpy, args) = (kernel(&context, "saxpy"), Args { count: 4, a: 2.0 });
    let (x, y, foreign) = (context.buffer(4)?, context.buffer(4)?, other.buffer(4)?);
    let start = saxpy.launch(&args).count(4).update(&y);
    for (launch, words) in [
        (start.clone(), "2 buffers"),
        (start.clone().read(&y), "overlap"),
        (start.clone().write(&x), "const"),
        (start.clone().read(&foreign), "another context"),
        ((0..8).fold(start, |launch, _| launch.read(&x)), "at most 8"),
        (saxpy.launch(&4u32).update(&y).read(&x).count(4), "16 bytes"),
    ] {
        assert_fails(unsafe { launch.run() }, ErrorKind::Invalid, words);
    }
    assert_fails(context.buffer(3)?.to_numbers::<f64>(), ErrorKind::Invalid, "not as many");
    Ok(())
}

#[test]
fn a_complaint_has_the_users_name_and_line() {
    let context = context(Options::default());
    let text = "#include \"kernels/language.h\"\n#include \"own.h\"\nQK_KERNEL(k, u32, 1) {\nQK_BUFFERS((u32, out));\nout[0] = SEVEN;\n}";
    let compile = |header| Module::compile_with_headers(&context, "mine.c", text, &[("own.h", header)]);
    let complaint = compile("").err().unwrap().message;
    assert!(complaint.contains("mine.c:5") || complaint.contains("mine.c(5)"), "{complaint}");
    assert_fails(compile("#define SEVEN 7").unwrap().kernel("j"), ErrorKind::Invalid, "no kernel j");
    assert_fails(compile("\0"), ErrorKind::Invalid, "zero byte");
}

#[test]
fn guard_words_catch_an_overrun() -> Result<()> {
    let context = Context::with_guards(&Options::default())?;
    let (overrun, out) = (kernel(&context, "overrun"), context.buffer(4)?);
    assert_fails(
        unsafe { overrun.launch(&4u32).update(&out).count(4).run() },
        ErrorKind::Mismatch,
        "outside",
    );
    Ok(())
}

#[test]
fn the_cross_check_passes_a_right_kernel_and_catches_a_wrong_one() -> Result<()> {
    let checked = context(Options { cross_check: Some("cpu:baseline".into()), ..Options::default() });
    check_saxpy(&checked, 1000)?;
    let written_on = |context: Context| -> Result<Vec<u32>> {
        let out = context.buffer(9)?;
        unsafe {
            kernel(&context, "unportable")
                .launch(&9u32)
                .write(&out)
                .compared(Comparison::Uncompared)
                .count(9)
                .run()?
        };
        out.to_vec()
    };
    if written_on(checked.clone())?
        == written_on(context(Options { device: Some("cpu:baseline".into()), ..Options::default() }))?
    {
        println!("skipped: the two devices have one width of lanes");
        return Ok(());
    }
    let (wrong, out) = (kernel(&checked, "unportable"), checked.buffer(9)?);
    assert_fails(unsafe { wrong.launch(&9u32).write(&out).count(9).run() }, ErrorKind::Mismatch, "");
    Ok(())
}

#[test]
fn buffers_past_the_budget_fall_back_or_fail() {
    let options = Options { memory_limit: Some(1 << 20), ..Options::default() };
    let capped = context(options.clone());
    if !capped.device().id.starts_with("cpu") {
        check_saxpy(&capped, 1 << 20).unwrap();
        assert!(capped.fallback().unwrap().contains("ran on the CPU"));
    }
    let strict = context(Options { on_pressure: Pressure::Fail, ..options });
    assert_fails(check_saxpy(&strict, 1 << 20), ErrorKind::NoMemory, "limit");
}

#[test]
fn the_tuner_changes_no_buffer_and_catches_launches_that_differ() -> Result<()> {
    let context = context(Options::default());
    let (saxpy, wrong, args) =
        (kernel(&context, "saxpy"), kernel(&context, "unportable"), Args { count: 99, a: 2.0 });
    let (x, y) = (context.upload_numbers(&[1f32; 99])?, context.upload_numbers(&[1f32; 99])?);
    let launches = [32, 64].map(|items| saxpy.launch(&args).update(&y).read(&x).count(99).items(items));
    unsafe { launches[tune(&launches)?].run()? };
    assert_eq!(y.to_numbers::<f32>()?, [3.0; 99]);
    let launches = [32, 64].map(|items| wrong.launch(&99u32).write(&y).count(99).items(items));
    assert_fails(unsafe { tune(&launches) }, ErrorKind::Mismatch, "");
    Ok(())
}

/// Writes down spans as `"outer"("inner"())`.
struct Recorder(Arc<Mutex<String>>);

impl tracing::Subscriber for Recorder {
    fn enabled(&self, _: &tracing::Metadata) -> bool {
        true
    }
    fn new_span(&self, span: &Attributes) -> Id {
        span.record(&mut |_: &Field, value: &dyn Debug| {
            self.0.lock().unwrap().push_str(&format!("{value:?}"))
        });
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &tracing::Event) {}
    fn enter(&self, _: &Id) {
        self.0.lock().unwrap().push('(');
    }
    fn exit(&self, _: &Id) {
        self.0.lock().unwrap().push(')');
    }
}

#[test]
fn operations_are_spans() {
    let (context, text) = (context(Options::default()), Arc::<Mutex<String>>::default());
    // While there is only one subscriber, tracing lets the first thread that meets a span decide for all.
    let _second = tracing::Dispatch::new(Recorder(Arc::default()));
    tracing::subscriber::with_default(Recorder(text.clone()), || check_saxpy(&context, 4)).unwrap();
    let text = text.lock().unwrap();
    for span in [r#""quern_buffer_write"()"#, r#""quern_module_compile"("#, r#""saxpy"("#] {
        assert!(text.contains(span), "{text}");
    }
    assert!(text.ends_with(r#")"quern_buffer_read"()"#), "{text}");
}

#[test]
fn a_device_tells_its_limits() {
    let device = context(Options { device: Some("cpu".into()), ..Options::default() }).device();
    assert_eq!((device.uuid, device.pci_address, device.wave_width), (None, None, 1));
    assert!(device.largest_group >= 1024 && device.shared_bytes >= 65536);
}
