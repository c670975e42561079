//! Windows, where each child runs in a job of its own. No process can leave its job, and the
//! system ends the job when we exit, however we do.

#![expect(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, ptr};

use tokio::process::{Child, Command};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Security::{TOKEN_DUPLICATE, TOKEN_IMPERSONATE, TOKEN_QUERY};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::Environment::{CreateEnvironmentBlock, DestroyEnvironmentBlock};
use windows_sys::Win32::System::JobObjects::{self as jobs, JOBOBJECTINFOCLASS};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, GetCurrentProcess, OpenProcessToken, OpenThread,
    ResumeThread, THREAD_SUSPEND_RESUME,
};

use super::{Listener, Signal, System, ports};

/// Processor time is counted in ticks of 16 ms, so a job is busy until its count has stood still
/// for longer.
const IDLE_AFTER: Duration = Duration::from_millis(50);

pub(crate) struct Windows;

/// A job object. Closing its handle ends all of its processes.
struct Job {
    handle: OwnedHandle,
    /// What its processes had used when it was last read.
    processor_time: i64,
    /// When that count was last seen to change.
    worked_at: Instant,
}

/// The jobs, by the id of the child that each was made for.
fn jobs_by_pid() -> MutexGuard<'static, BTreeMap<u32, Job>> {
    static JOBS: Mutex<BTreeMap<u32, Job>> = Mutex::new(BTreeMap::new());
    JOBS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl System for Windows {
    /// It starts suspended, so that it is in the job before it can start another.
    fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let job = Job::new()?;
        let child = command
            .creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW)
            .kill_on_drop(true)
            .spawn()?;
        let pid = child.id().ok_or(io::ErrorKind::NotFound)?;
        let process = child.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: both handles are open for as long as `job` and `child` live.
        succeeded(unsafe { jobs::AssignProcessToJobObject(job.handle.as_raw_handle(), process) })?;
        resume(pid)?;
        jobs_by_pid().insert(pid, job);
        Ok(child)
    }

    /// Windows has no way to ask a process to stop, and agents end it outright too.
    fn signal(&self, pid: u32, _: Signal) {
        if let Some(job) = jobs_by_pid().get(&pid) {
            // SAFETY: the handle is open while the job is borrowed.
            unsafe { jobs::TerminateJobObject(job.handle.as_raw_handle(), 1) };
        }
    }

    fn end_strays(&self, ended: u32, _: &BTreeSet<u32>) {
        jobs_by_pid().remove(&ended);
    }

    fn is_busy(&self, pid: u32) -> bool {
        jobs_by_pid().get_mut(&pid).is_some_and(Job::is_busy)
    }

    fn listening_ports(&self, pid: u32) -> Vec<u16> {
        let members = jobs_by_pid().get(&pid).map(Job::members);
        ports::held_by(&members.unwrap_or_default())
    }

    fn listeners(&self, port: u16) -> Option<Vec<Listener>> {
        ports::listeners(port)
    }

    fn listening_addresses(&self) -> Vec<std::net::SocketAddr> {
        ports::addresses()
    }

    fn account_variables(&self) -> Vec<(String, String)> {
        let block = account_block().unwrap_or_default();
        block
            .split('\0')
            .filter_map(|line| line.split_once('='))
            .filter(|(name, _)| !name.is_empty())
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for its list.
#[derive(Default)]
#[repr(C)]
struct Members {
    _assigned: u32,
    listed: u32,
    pids: [usize; 32],
}

impl Job {
    fn new() -> io::Result<Self> {
        let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // A crash must not wait for someone to close a dialog.
        limits.BasicLimitInformation.LimitFlags = jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | jobs::JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let class = jobs::JobObjectExtendedLimitInformation;
        let size = size_of_val(&limits) as u32;
        // SAFETY: the new handle is ours alone, and `limits` has the type and the size that its
        // class asks for.
        unsafe {
            let handle = owned(jobs::CreateJobObjectW(ptr::null(), ptr::null()))?;
            succeeded(jobs::SetInformationJobObject(
                handle.as_raw_handle(),
                class,
                (&raw const limits).cast(),
                size,
            ))?;
            Ok(Self {
                handle,
                processor_time: 0,
                worked_at: Instant::now(),
            })
        }
    }

    fn is_busy(&mut self) -> bool {
        // SAFETY: that is the type of this class.
        let account: jobs::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION =
            unsafe { self.query(jobs::JobObjectBasicAccountingInformation) };
        let processor_time = account.TotalUserTime + account.TotalKernelTime;
        if processor_time != self.processor_time {
            self.processor_time = processor_time;
            self.worked_at = Instant::now();
        }
        self.worked_at.elapsed() < IDLE_AFTER
    }

    fn members(&self) -> BTreeSet<u32> {
        // SAFETY: `Members` has the layout of this class. A longer list is cut to fit.
        let members: Members = unsafe { self.query(jobs::JobObjectBasicProcessIdList) };
        members
            .pids
            .iter()
            .take(members.listed as usize)
            .map(|&pid| pid as u32)
            .collect()
    }

    /// # Safety
    /// `T` must be the plain structure that `class` is answered with.
    unsafe fn query<T: Default>(&self, class: JOBOBJECTINFOCLASS) -> T {
        let mut answer = T::default();
        let job = self.handle.as_raw_handle();
        // SAFETY: the handle is open, and no more than the size of `answer` is written to it.
        unsafe {
            jobs::QueryInformationJobObject(
                job,
                class,
                (&raw mut answer).cast(),
                size_of::<T>() as u32,
                ptr::null_mut(),
            )
        };
        answer
    }
}

/// What a newly opened terminal would get, as `NAME=value` with a zero after each.
fn account_block() -> io::Result<String> {
    let mut token = ptr::null_mut();
    let mut block = ptr::null_mut();
    let access = TOKEN_QUERY | TOKEN_DUPLICATE | TOKEN_IMPERSONATE;
    // SAFETY: the token is ours alone. The block ends in two zeros, is read no further, and is
    // freed once copied.
    unsafe {
        succeeded(OpenProcessToken(GetCurrentProcess(), access, &mut token))?;
        let token = owned(token)?;
        succeeded(CreateEnvironmentBlock(&mut block, token.as_raw_handle(), 0))?;
        let unit_at = |index: usize| *block.cast::<u16>().add(index);
        let units: Vec<u16> = (0..)
            .take_while(|&index| unit_at(index) != 0 || unit_at(index + 1) != 0)
            .map(unit_at)
            .collect();
        DestroyEnvironmentBlock(block);
        Ok(String::from_utf16_lossy(&units))
    }
}

/// Lets a suspended child run. The standard library does not hand out its first thread, so that is
/// looked up.
fn resume(pid: u32) -> io::Result<()> {
    let mut thread = THREADENTRY32 {
        dwSize: size_of::<THREADENTRY32>() as u32,
        ..THREADENTRY32::default()
    };
    // SAFETY: each new handle is ours alone, and `thread` states its own size.
    unsafe {
        let threads = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        succeeded(Thread32First(threads.as_raw_handle(), &mut thread))?;
        while thread.th32OwnerProcessID != pid {
            succeeded(Thread32Next(threads.as_raw_handle(), &mut thread))?;
        }
        let first = owned(OpenThread(THREAD_SUSPEND_RESUME, 0, thread.th32ThreadID))?;
        if ResumeThread(first.as_raw_handle()) == u32::MAX {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// # Safety
/// `handle` must come straight from a call that makes a new one.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and the caller has given it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Turns the `BOOL` that a system call returns into a result.
fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}
