//! Starting and ending processes. Windows groups them in jobs, which a child may be unable to leave.

use std::{
    env,
    ffi::OsString,
    io,
    os::windows::{
        ffi::OsStrExt,
        io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle},
    },
    path::{Path, PathBuf},
    process,
    ptr::{null, null_mut},
};

use windows_sys::Win32::{
    Foundation::FILETIME,
    System::{
        JobObjects::{
            AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob,
            JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
            JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
            SetInformationJobObject, TerminateJobObject,
        },
        Threading::{
            CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
            CREATE_UNICODE_ENVIRONMENT, CreateProcessW, GetCurrentProcess, GetProcessTimes,
            INFINITE, OpenProcess, PROCESS_INFORMATION, PROCESS_QUERY_LIMITED_INFORMATION,
            PROCESS_SET_QUOTA, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE, STARTF_USESTDHANDLES,
            STARTUPINFOW, WaitForSingleObject,
        },
    },
};

use super::{check, wide};

/// The id of the process that a broker in a job must not outlive. It is the one that spawns the
/// broker, unless that was itself given another.
pub const LAUNCHER_VARIABLE: &str = "THINKING_PARTNER_LAUNCHER";
/// What can be started, in the order in which a shell tries them.
const PROGRAM_EXTENSIONS: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

/// Starts a program with no window and no inherited handle, which `Command` cannot promise.
/// The arguments must need no quoting.
pub fn spawn_detached(
    program: &Path,
    args: &[&str],
    directory: &Path,
    mut environment: Vec<(OsString, OsString)>,
) -> io::Result<()> {
    let launcher = env::var_os(LAUNCHER_VARIABLE).unwrap_or(process::id().to_string().into());
    environment.push((LAUNCHER_VARIABLE.into(), launcher));
    environment.sort_by_key(|(name, _)| name.to_ascii_uppercase());
    let mut block = Vec::new();
    for (name, value) in &environment {
        block.extend(name.encode_wide().chain([u16::from(b'=')]).chain(value.encode_wide()));
        block.push(0);
    }
    block.push(0);
    let mut line = OsString::from("\"");
    line.extend([program.as_os_str(), format!("\" {}", args.join(" ")).as_ref()]);
    let (program, directory, line) = (wide(program)?, wide(directory)?, wide(line)?);

    let create = |flags| {
        let flags =
            flags | CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT;
        // Null standard handles are asked for by name. Left to a default, they may be ours.
        let startup = STARTUPINFOW {
            cb: size_of::<STARTUPINFOW>() as u32,
            dwFlags: STARTF_USESTDHANDLES,
            ..Default::default()
        };
        let mut started = PROCESS_INFORMATION::default();
        let mut line = line.clone().into_vec_with_nul();
        // SAFETY: every pointer is to a terminated buffer that outlives the call, and the two
        // handles that it returns are ours to close.
        unsafe {
            check(CreateProcessW(
                program.as_ptr(),
                line.as_mut_ptr(),
                null(),
                null(),
                0,
                flags,
                block.as_ptr().cast(),
                directory.as_ptr(),
                &startup,
                &mut started,
            ))?;
            drop(OwnedHandle::from_raw_handle(started.hProcess));
            drop(OwnedHandle::from_raw_handle(started.hThread));
        }
        Ok(())
    };
    // Some clients run in a job that forbids leaving it. See `wait_for_launcher_in_job`.
    create(CREATE_BREAKAWAY_FROM_JOB).or_else(|_: io::Error| create(0))
}

/// In a spawned broker that is still in a job, blocks until its launcher has ended and returns
/// true. Otherwise returns false at once.
///
/// A packaged app cannot restart while anything in its job lives. Jobs nest, and a spawn that
/// leaves only the inner one reports success, so the broker has to look for itself.
pub fn wait_for_launcher_in_job() -> bool {
    let launcher = env::var(LAUNCHER_VARIABLE).ok().and_then(|id| id.parse().ok());
    let Some(launcher) = launcher else { return false };
    let mut is_in_job = 0;
    // SAFETY: the call writes one flag, and a null job stands for any.
    unsafe { IsProcessInJob(GetCurrentProcess(), null_mut(), &mut is_in_job) };
    if is_in_job == 0 {
        return false;
    }
    let access = PROCESS_SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION;
    // SAFETY: the handle is new and ours to close, and it stays open while it is used.
    unsafe {
        // A launcher that cannot be opened has ended, and a younger one has only taken its id.
        if let Ok(launcher) = owned(OpenProcess(access, 0, launcher))
            && start_time(launcher.as_raw_handle()) <= start_time(GetCurrentProcess())
        {
            WaitForSingleObject(launcher.as_raw_handle(), INFINITE);
        }
    }
    true
}

fn start_time(process: RawHandle) -> (u32, u32) {
    let [mut started, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the call writes only these four times, and fails on a handle that is not valid.
    unsafe { GetProcessTimes(process, &mut started, &mut ended, &mut kernel, &mut user) };
    (started.dwHighDateTime, started.dwLowDateTime)
}

/// The file that a shell would run for `program`. `Command` tries only `.exe`, and npm installs
/// its commands as `.cmd`. The working directory is never searched for a bare name.
pub fn find_program(program: PathBuf) -> PathBuf {
    let places = if program.components().count() > 1 {
        vec![program.clone()]
    } else {
        let path = env::var_os("PATH").unwrap_or_default();
        let directories = env::split_paths(&path).filter(|directory| directory.is_absolute());
        directories.map(|directory| directory.join(&program)).collect()
    };
    let with_extensions = |place: PathBuf| {
        PROGRAM_EXTENSIONS.map(|extension| {
            let mut file = place.clone();
            file.as_mut_os_string().push(extension);
            file
        })
    };
    places.into_iter().flat_map(with_extensions).find(|file| file.is_file()).unwrap_or(program)
}

/// A child and what it starts from now on. Dropping it ends them all.
pub struct ProcessGroup(OwnedHandle);

impl ProcessGroup {
    /// The child must not have been waited for.
    pub fn of(child: u32) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // A broker that the child starts may leave, as it would leave a Unix process group.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        // SAFETY: both handles are new and ours to close, and the limits have the stated size.
        unsafe {
            let job = owned(CreateJobObjectW(null(), null()))?;
            check(SetInformationJobObject(
                job.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            ))?;
            let child = owned(OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, 0, child))?;
            check(AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()))?;
            Ok(Self(job))
        }
    }

    pub fn end(&self) {
        // SAFETY: the handle is open, and the call touches no memory of ours.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// # Safety
/// `handle` is what a call has just returned: null, or open with no other owner.
unsafe fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    if handle.is_null() {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the caller vouches for it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
