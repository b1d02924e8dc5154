//! The memory of another process. Only Linux tells; elsewhere it counts as zero.

/// The most bytes that a process has had in memory, if it is still running.
pub fn peak(process: u32) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(1024 * line.trim().strip_suffix(" kB")?.parse::<usize>().ok()?)
}

/// Brings a child's peak down to what it has now, and gives that.
pub fn reset_peak(child: u32) -> usize {
    _ = std::fs::write(format!("/proc/{child}/clear_refs"), "5");
    peak(child).unwrap_or(0)
}
