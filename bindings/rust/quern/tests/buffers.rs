//! Contexts, buffers and errors, on the device that QUERN_DEVICE names.

use quern::{Context, ErrorKind, Options, Pressure};

fn context() -> Context {
    Context::new(&Options::default()).unwrap()
}

#[test]
fn parts_share_words_and_outlive_their_context_handle() {
    let whole = context().upload(&[1, 2, 3, 4, 5, 6]).unwrap();
    let (front, back, weak) = (whole.part(0..2), whole.part(4..6), whole.downgrade());
    front.copy_from(&back).unwrap();
    back.clear().unwrap();
    assert_eq!(whole.to_vec().unwrap(), [5, 6, 3, 4, 0, 0]);
    drop((whole, front, back));
    assert!(weak.upgrade().is_none());
}

#[test]
fn errors_have_a_kind_and_a_cause() {
    let absent =
        Context::new(&Options { device: Some("cuda:99".into()), ..Options::default() }).err().unwrap();
    assert_eq!(absent.kind, ErrorKind::Device);
    assert!(absent.to_string().contains("cuda:99"));

    let options = Options { memory_limit: Some(4096), on_pressure: Pressure::Fail, ..Options::default() };
    let small = Context::new(&options).unwrap();
    assert_eq!(small.buffer(1025).err().unwrap().kind, ErrorKind::NoMemory);
    let (ours, theirs) = (small.buffer(1024).unwrap(), context().buffer(1024).unwrap());
    let stats = small.memory().unwrap();
    assert_eq!((stats.limit, stats.in_use, stats.peak, stats.available), (4096, 4096, 4096, 0));
    assert!(ours.copy_from(&theirs).unwrap_err().message.contains("another context"));
    assert_eq!(ours.write(&[0]).unwrap_err().kind, ErrorKind::Invalid);
}

#[test]
fn threads_share_a_context() {
    let context = context();
    std::thread::scope(|scope| {
        for constant in 0..4 {
            let context = &context;
            scope.spawn(move || {
                for _ in 0..50 {
                    let (polynomial, values) =
                        (context.upload(&[constant]).unwrap(), context.buffer(64).unwrap());
                    context.evaluate(&[&values], &[&polynomial]).unwrap();
                    assert_eq!(values.to_vec().unwrap(), [constant; 64]);
                }
            });
        }
    });
}
