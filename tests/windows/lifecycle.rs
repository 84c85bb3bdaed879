//! The broker's start and end: its pipe, and the jobs that clients run in.

use std::{
    fs,
    io::Read,
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    process::Stdio,
    ptr::null,
};

use protocol::os::LAUNCHER_VARIABLE;
use serde_json::json;
use windows_sys::Win32::System::{
    JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
        SetInformationJobObject,
    },
    Threading::{OpenProcess, PROCESS_SET_QUOTA, PROCESS_TERMINATE},
};

use crate::support::{Client, Sandbox, assert_contains, each, wait_until};

/// The limits of a packaged app's job, which no child can leave.
const NO_BREAKAWAY: u32 = 0;

fn log(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.data.join("broker.log")).unwrap()
}

/// A client in one new job for each set of limits, the outermost first.
fn client_in_jobs(sandbox: &Sandbox, limits: &[u32]) -> (Client, Vec<OwnedHandle>) {
    let mut client = Client::spawn(sandbox.shim_command().env_remove(LAUNCHER_VARIABLE));
    let jobs = limits.iter().map(|&flags| put_in_job(client.pid(), flags)).collect();
    client.greet("claude-ai", crate::support::LATEST, json!({}));
    (client, jobs)
}

fn put_in_job(pid: u32, flags: u32) -> OwnedHandle {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = flags;
    // SAFETY: both handles are new and checked, and the limits have the stated size.
    unsafe {
        let job = CreateJobObjectW(null(), null());
        let process = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, 0, pid);
        assert!(!job.is_null() && !process.is_null());
        let process = OwnedHandle::from_raw_handle(process);
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        assert_ne!(SetInformationJobObject(job, class, (&raw const limits).cast(), size), 0);
        assert_ne!(AssignProcessToJobObject(job, process.as_raw_handle()), 0);
        OwnedHandle::from_raw_handle(job)
    }
}

#[test]
fn a_broker_that_cannot_leave_its_clients_job_ends_with_that_client_and_others_lose_nothing() {
    // In the second case the spawn leaves the inner job, and so seems to succeed.
    for limits in [&[NO_BREAKAWAY][..], &[NO_BREAKAWAY, JOB_OBJECT_LIMIT_BREAKAWAY_OK]] {
        let sandbox = Sandbox::new();
        let (mut packaged, _jobs) = client_in_jobs(&sandbox, limits);
        packaged.decide("Before");
        let mut other = sandbox.desktop();
        other.decide("Meanwhile");
        let pid = sandbox.broker_pid();
        assert!(pid.is_some());

        drop(packaged);
        wait_until("the broker has left", || sandbox.broker_pid() != pid);
        assert_contains(&log(&sandbox), "the client whose job it is in has left");
        other.decide("Afterwards");
        assert_eq!(sandbox.export().len(), 3);
    }
}

#[test]
#[ignore = "needs to be in no job itself, and Cargo on Windows puts it in one"]
fn a_broker_that_has_left_its_clients_job_outlives_that_client() {
    let sandbox = Sandbox::new();
    sandbox.configure("[broker]\nidle_seconds = 1");
    let (mut client, _jobs) = client_in_jobs(&sandbox, &[JOB_OBJECT_LIMIT_BREAKAWAY_OK]);
    client.decide("One");
    drop(client);
    wait_until("the broker has left", || sandbox.broker_pid().is_none());
    assert_contains(&log(&sandbox), "no client has been connected for a while");
}

#[test]
fn shims_that_start_together_share_one_broker() {
    let sandbox = Sandbox::new();
    let mut clients: Vec<_> = (0..8).map(|_| sandbox.desktop()).collect();
    let ask = |client: &mut Client| client.begin("log_question", json!({"question": "Who?"}));
    let calls: Vec<_> = clients.iter_mut().map(ask).collect();
    clients.iter_mut().zip(calls).for_each(|(client, call)| drop(client.finish(call).unwrap()));
    assert_eq!(each(&sandbox.status()["clients"], "name").len(), 8);
    assert_eq!(log(&sandbox).matches(" serves ").count(), 1);
    assert_contains(&sandbox.broker(&["run"]).failure(), "already running");
}

#[test]
fn a_stale_or_deleted_pipe_name_needs_no_cleaning_up() {
    let sandbox = Sandbox::new();
    sandbox.desktop().decide("One");
    sandbox.kill_broker();
    let mut staying = sandbox.desktop();
    staying.decide("Two");
    let pid = sandbox.broker_pid();
    fs::remove_file(sandbox.data.join("broker.pipe")).unwrap();
    assert_eq!(sandbox.desktop().search("one two").len(), 2);
    assert_eq!(sandbox.broker_pid(), pid);
}

#[test]
fn the_broker_holds_neither_the_output_nor_the_directory_of_its_launcher() {
    let sandbox = Sandbox::new();
    sandbox.configure("[broker]\nidle_seconds = 600");
    let directory = sandbox.directory("worktree");
    let mut command = sandbox.broker_command(&["log"]);
    let mut launcher = command.current_dir(&directory).stdout(Stdio::piped()).spawn().unwrap();
    // This ends only when no process holds the pipe.
    launcher.stdout.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
    assert!(launcher.wait().unwrap().success());
    fs::remove_dir(directory).unwrap();
    assert!(sandbox.broker_pid().is_some());
}
