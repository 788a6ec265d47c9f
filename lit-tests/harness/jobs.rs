//! Reads the jobs that clang lists under `-###`, for the oracle tests.

use std::process::Command;

/// A program and its arguments.
pub type Job = Vec<String>;

pub fn listed_by(command: &mut Command) -> Vec<Job> {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&output.stderr);
    let job_lines = text.lines().filter(|line| line.starts_with(" \""));
    job_lines.map(|line| shlex::split(line).unwrap()).collect()
}

/// The word after each use of an option.
pub fn values(job: &[String], option: &str) -> Vec<String> {
    let uses = job.windows(2).filter(|pair| pair[0] == option);
    uses.map(|pair| pair[1].clone()).collect()
}

/// The processor that a pass compiles for. Clang 24 names a GPU only in the triple.
pub fn processor(job: &Job) -> Option<String> {
    let in_triple = || {
        let triple = values(job, "-triple").pop()?;
        let (version, _) = triple.strip_prefix("amdgpu")?.split_once('-')?;
        Some(format!("gfx{}", version.replace('.', "")))
    };
    values(job, "-target-cpu").pop().or_else(in_triple)
}
