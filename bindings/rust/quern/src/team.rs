//! Several devices on one job: those of one host as a [`Group`], or a cluster's over a [`Transport`].
//!
//! A team's contexts, its ranks, each run the same code. A collective call is one that every rank makes, in the same
//! order, and its error is the same on all. Workloads name theirs `shared`. A context that is in no team acts as a team
//! of one.
//!
//! ```
//! use quern::sim::{Precision, Simulator, NO_CONTROLS};
//!
//! let options = quern::Options { device: Some("cpu,cpu".into()), ..Default::default() };
//! let shots = quern::team::Group::new(&options)?.run(|context| {
//!     let mut sim = Simulator::shared(context, 16, Precision::Complex128)?;
//!     sim.x(15, NO_CONTROLS)?;
//!     sim.sample(1)
//! })?;
//! assert_eq!(shots, [[1 << 15], [1 << 15]]);
//! # Ok::<(), quern::Error>(())
//! ```

mod transport;

use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, MutexGuard, OnceLock};
use std::{ptr, thread};

use quern_sys as sys;
pub use sys::quern_team_info as Team;
pub use transport::{Place, Transport};

use crate::context::Handle;
use crate::error::invalid;
use crate::owned::Owned;
use crate::{Buffer, Context, Error, ErrorKind, Number, Options, Result};

// SAFETY: once its contexts have been handed out, a group is only destroyed.
unsafe impl Send for Owned<sys::quern_group> {}
unsafe impl Sync for Owned<sys::quern_group> {}

/// A context for each of some devices of this host.
pub struct Group {
    contexts: Vec<Context>,
}

impl Group {
    /// `options.device` is `all`, or names with commas between, in which one may recur.
    pub fn new(options: &Options) -> Result<Self> {
        // SAFETY: the call keeps none of the options' strings, and each context is handed out once.
        options.lend(|options| unsafe {
            let group =
                Owned::new(sys::quern_group_destroy, |group| sys::quern_group_create(&options, group));
            let group = Arc::new(group?);
            let context =
                |rank| Context::adopt_raw(sys::quern_group_context(group.raw, rank), Some(group.clone()));
            Ok(Self { contexts: (0..sys::quern_group_size(group.raw)).map(context).collect::<Result<_>>()? })
        })
    }

    /// By rank. Outside [`run`](Self::run) they serve for calls that are not collective.
    pub fn contexts(&self) -> &[Context] {
        &self.contexts
    }

    /// [`Context::run_in_team`] on each context, each on a thread of its own. It gives the results by rank.
    pub fn run<T: Send>(&mut self, job: impl Fn(&Context) -> Result<T> + Sync) -> Result<Vec<T>> {
        // No rank may begin unless all can, or it would wait for the others for ever.
        let all_started = OnceLock::<bool>::new();
        let (job, gate) = (&job, &all_started);
        thread::scope(|scope| {
            let start = |context: &Context| {
                let context = context.clone();
                thread::Builder::new()
                    .spawn_scoped(scope, move || gate.wait().then(|| context.run_in_team(job)))
            };
            let threads: std::io::Result<Vec<_>> = self.contexts.iter().map(start).collect();
            gate.get_or_init(|| threads.is_ok());
            let threads = threads.map_err(|cause| Error {
                kind: ErrorKind::NoMemory,
                message: format!("the host cannot start a thread for each device: {cause}"),
            })?;
            let ends: thread::Result<Vec<_>> = threads.into_iter().map(|thread| thread.join()).collect();
            ends.unwrap_or_else(|cause| panic::resume_unwind(cause)).into_iter().flatten().collect()
        })
    }
}

/// The C library has the context's lock before and after the job. The job's own calls take it for themselves.
struct Run<'a, F, T> {
    context: &'a Context,
    lock: Option<MutexGuard<'a, Handle>>,
    job: Option<F>,
    outcome: thread::Result<Option<T>>,
}

/// # Safety
/// `user` is a `Run` that nothing else is using.
unsafe extern "C" fn run_job<F: FnOnce(&Context) -> Result<T>, T>(
    _: *mut sys::quern_context,
    user: *mut c_void,
) -> sys::quern_status {
    let run = &mut *user.cast::<Run<F, T>>();
    let Some(job) = run.job.take() else { return sys::QUERN_INVALID };
    run.lock = None;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| job(run.context)));
    run.lock = Some(run.context.lock());
    let status = match &outcome {
        Ok(Ok(_)) => sys::QUERN_OK,
        Ok(Err(error)) => error.raise(),
        Err(_) => invalid("the job panicked").raise(),
    };
    run.outcome = outcome.map(Result::ok);
    status
}

impl Context {
    pub fn team(&self) -> Team {
        // SAFETY: the context is live.
        self.locked(|context| unsafe { sys::quern_team_describe(context) })
    }

    /// Collective. The job may return an error, or panic, at any point and on any rank: the others get an error from
    /// their next collective call, and should return it too. So no rank is left waiting.
    pub fn run_in_team<F: FnOnce(&Context) -> Result<T>, T>(&self, job: F) -> Result<T> {
        let lock = self.lock();
        let raw = lock.raw;
        let mut run = Run { context: self, lock: Some(lock), job: Some(job), outcome: Ok(None) };
        // SAFETY: the context is locked whenever the call itself uses it.
        let status =
            unsafe { sys::quern_team_run(raw, Some(run_job::<F, T>), ptr::from_mut(&mut run).cast()) };
        let ended = crate::error::check(status);
        run.lock = None;
        let value = run.outcome.unwrap_or_else(|cause| panic::resume_unwind(cause));
        ended.and_then(|()| value.ok_or_else(|| invalid("the job did not run")))
    }

    /// Collective. Gives every rank's numbers, in the order of the ranks. All give as many.
    pub fn gather<T: Number>(&self, mine: &[T]) -> Result<Vec<T>> {
        let mut all = vec![T::default(); mine.len() * self.team().size as usize];
        // SAFETY: there is room for each rank's bytes, and ranks that give another number of them are refused.
        self.call(|context| unsafe {
            sys::quern_team_gather(
                context,
                all.as_mut_ptr().cast(),
                mine.as_ptr().cast(),
                size_of_val(mine) as u64,
            )
        })?;
        Ok(all)
    }

    /// Collective. Gives every rank the numbers of rank `root`.
    pub fn broadcast<T: Number>(&self, root: u32, numbers: &mut [T]) -> Result<()> {
        let bytes = size_of_val(numbers) as u64;
        // SAFETY: the size is the slice's, and ranks that give another are refused.
        self.call(|context| unsafe {
            sys::quern_team_broadcast(context, root, numbers.as_mut_ptr().cast(), bytes)
        })
    }

    /// Collective. Sends a buffer to one rank, and receives one from a rank that is sending as many words here.
    pub fn exchange(&self, send: Option<(u32, &Buffer)>, receive: Option<(u32, &Buffer)>) -> Result<()> {
        let end = |end: Option<(u32, &Buffer)>| {
            end.map_or(Ok(Default::default()), |(rank, buffer)| self.slice(buffer).map(|slice| (rank, slice)))
        };
        let ((to, sent), (from, received)) = (end(send)?, end(receive)?);
        // SAFETY: the buffers are live and of this context.
        self.call(|context| unsafe { sys::quern_team_exchange(context, to, sent, from, received) })
    }
}
