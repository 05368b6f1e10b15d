//! Groups, and teams over a transport of the host program's.

mod common;

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use common::{context, fixture, kind};
use quern::sim::{Circuit, Simulation};
use quern::team::{Group, Place, Transport};
use quern::uhash::{Hasher, Revision};
use quern::{fflonk, groth16, Context, ErrorKind, Options, Result};

fn on(device: &str) -> Options {
    Options { device: Some(device.into()), ..Default::default() }
}

fn pass_numbers_round(context: &Context) -> Result<()> {
    let (rank, size) = (context.team().rank, context.team().size);
    assert_eq!(context.gather(&[rank])?, (0..size).collect::<Vec<_>>());
    let mut number = [f64::from(rank)];
    context.broadcast(1, &mut number)?;
    assert_eq!(number, [1.0]);
    let (buffer, before) = (context.upload(&[rank; 4])?, (rank + size - 1) % size);
    context.exchange(Some(((rank + 1) % size, &buffer)), Some((before, &buffer)))?;
    assert_eq!(buffer.to_vec()?, [before; 4]);
    Ok(())
}

#[test]
fn a_group_passes_data_and_its_buffers_outlive_it() -> Result<()> {
    let mut group = Group::new(&on("cpu,cpu,cpu"))?;
    let buffers = group
        .run(|context| pass_numbers_round(context).and_then(|()| context.upload(&[context.team().rank])))?;
    drop(group);
    assert_eq!(buffers[2].to_vec()?, [2]);
    Ok(())
}

#[test]
fn shared_work_gives_what_one_device_gives() -> Result<()> {
    let circuit = Circuit::load(fixture("qasm/qiskit2_qft18.qasm"), &Default::default())?;
    let work = |context: &Context| {
        let how = Simulation { seed: Some(1), shared: true, ..Simulation::shots(20) };
        let proof = Hasher::shared(context, Revision::V0_4)?.search(b"header", 0..=99, 3)?;
        Ok((circuit.simulate(context, &how)?.counts, proof))
    };
    let alone = work(&context())?;
    assert_eq!(Group::new(&on("cpu,cpu"))?.run(work)?, [alone.clone(), alone]);
    Ok(())
}

#[test]
fn every_rank_gets_the_same_valid_proofs() -> Result<()> {
    let proofs = Group::new(&on("cpu,cpu"))?.run(|context| {
        let key = groth16::ProvingKey::load_shared(context, &fixture("groth16/product/circuit.zkey"))?;
        let first = key.prove(&fixture("groth16/product/witness.wtns"))?;
        key.verification_key().verify(&first)?;
        let key = fflonk::snarkjs::ProvingKey::load_shared(context, &fixture("fflonk/sums/circuit.zkey"))?;
        let second = key.prove(&fixture("fflonk/sums/witness.wtns"))?;
        key.verification_key().verify(&second)?;
        Ok((first, second))
    })?;
    assert_eq!(proofs[0], proofs[1]);
    Ok(())
}

#[test]
fn one_ranks_error_or_panic_leaves_none_waiting() -> Result<()> {
    let mut group = Group::new(&on("cpu,cpu"))?;
    let fail = |context: &Context| match context.team().rank {
        1 => Err(quern::Error { kind: ErrorKind::Rejected, message: "no".into() }),
        _ => context.gather(&[0u32]),
    };
    let error = group.run(fail).unwrap_err();
    assert_eq!((error.kind, &*error.message), (ErrorKind::Rejected, "no (on rank 1)"));

    let panics = |context: &Context| fail(context).inspect_err(|_| assert_eq!(context.team().rank, 0));
    assert!(panic::catch_unwind(AssertUnwindSafe(|| group.run(panics))).is_err());
    assert_eq!(
        kind(group.run(|context| context.gather(&vec![0u32; context.team().rank as usize]))),
        Some(ErrorKind::Invalid)
    );
    group.run(pass_numbers_round).map(drop)
}

/// Each rank posts its bytes, and reads the others'.
struct Board {
    rank: usize,
    shared: Arc<(Barrier, Mutex<Vec<Vec<u8>>>)>,
}

impl Board {
    fn swap(&self, mine: &[u8]) -> Vec<Vec<u8>> {
        let (barrier, posts) = &*self.shared;
        posts.lock().unwrap()[self.rank] = mine.to_vec();
        barrier.wait();
        let all = posts.lock().unwrap().clone();
        barrier.wait();
        all
    }
}

impl Transport for Board {
    fn gather(&mut self, all: &mut [u8], mine: &[u8]) -> std::result::Result<(), Box<dyn Error>> {
        all.copy_from_slice(&self.swap(mine).concat());
        Ok(())
    }

    fn exchange(
        &mut self,
        _: u32,
        sent: &[u8],
        from: u32,
        received: &mut [u8],
    ) -> std::result::Result<(), Box<dyn Error>> {
        let all = self.swap(sent);
        if !received.is_empty() {
            received.copy_from_slice(&all[from as usize]);
        }
        Ok(())
    }
}

#[test]
fn ranks_join_over_a_transport_of_the_callers() {
    let shared = Arc::new((Barrier::new(3), Mutex::new(vec![Vec::new(); 3])));
    thread::scope(|scope| {
        for rank in 0..3 {
            let board = Board { rank: rank as usize, shared: shared.clone() };
            let place = Place { rank, size: 3, host_rank: 0, host_size: 1 };
            scope.spawn(move || {
                Context::join(&on("cpu"), place, board).unwrap().run_in_team(pass_numbers_round).unwrap()
            });
        }
    });
    assert_eq!(Arc::strong_count(&shared), 1, "each transport is dropped with its context");
}
