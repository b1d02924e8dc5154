//! How the program ends when it is stopped or runs out of memory.
#![cfg(unix)]

#[expect(dead_code, reason = "these tests start the program in their own ways")]
mod common;

use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::Folder;

/// A child inherits the signals that the test runner ignores.
fn handle(command: &mut Command, signal: i32, handler: libc::sighandler_t) {
    let set = move || {
        // SAFETY: the handler is the default, or none.
        unsafe { libc::signal(signal, handler) };
        Ok(())
    };
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe { command.pre_exec(set) };
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let folder = Folder::new();
    let mut command = folder.command("cast square.obj --rays - --out hits.csv");
    handle(&mut command, libc::SIGHUP, libc::SIG_IGN);
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the program is reading when this returns.
    let mut input = child.stdin.take().unwrap();
    input.write_all("0,0,5,0,0,-1\n".repeat(20_000).as_bytes()).unwrap();
    Command::new("sh").args(["-c", &format!("kill -1 {}", child.id())]).status().unwrap();
    drop(input);
    assert!(child.wait().unwrap().success() && folder.path("hits.csv").exists());
}

#[test]
fn a_signal_leaves_the_old_output_and_no_temporary_file() {
    for signal in [1, 2, 15] {
        let folder = Folder::new();
        folder.write("cloud.ply", "old");
        let count = || std::fs::read_dir(folder.path("")).unwrap().count();
        let (before, start) = (count(), Instant::now());
        let mut command = folder.command("scan square.obj --poses - --out cloud.ply");
        handle(&mut command, signal, libc::SIG_DFL);
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let _open_input = child.stdin.take();
        while count() == before && start.elapsed() < Duration::from_secs(60) {
            std::thread::sleep(Duration::from_millis(5));
        }
        assert_eq!(count(), before + 1);
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!((count(), folder.read("cloud.ply")), (before, b"old".to_vec()));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_table_that_outgrows_memory_ends_with_status_1() {
    let script = "ulimit -v 400000; yes 1,2,3,4 | \"$0\" pairs --threads 1 --spheres -";
    let output = Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_lanecast")]).output();
    let output = output.unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert_eq!(output.stderr, b"error: standard input: out of memory\n");
}
