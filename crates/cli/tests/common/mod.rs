//! Runs the program in a scratch folder.

use std::path::PathBuf;
use std::process::Command;

pub struct Folder(tempfile::TempDir);

pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// Has a unit square at z = 0, a sphere beside it and a box beyond that.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("square.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
        folder.write("spheres.csv", "x,y,z,r\n3,0,0,0.5\n");
        folder.write("boxes.csv", "5,-1,-1,6,1,0.25\n");
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanecast"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// Runs the program, which must end with `status`.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}: {stderr}");
        Outcome { stdout, stderr }
    }
}
