//! How the program ends when it is stopped or runs out of memory.
#![cfg(unix)]

#[expect(dead_code, reason = "these tests start the program in their own ways")]
mod common;

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::Folder;

#[test]
fn a_signal_leaves_the_old_output_and_no_temporary_file() {
    for signal in [2, 15] {
        let folder = Folder::new();
        folder.write("cloud.ply", "old");
        let count = || std::fs::read_dir(folder.path("")).unwrap().count();
        let (before, start) = (count(), Instant::now());
        let mut command = folder.command("scan square.obj --poses - --out cloud.ply");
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
