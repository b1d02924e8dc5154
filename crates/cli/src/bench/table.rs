//! A report as text.

use std::fmt;

use super::report::{Earlier, Report};
use super::row::Row;
use crate::session::grouped;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "lanecast   {}", self.lanecast)?;
        writeln!(f, "CPU        {}, {}", self.cpu, threads(self.threads))?;
        writeln!(f, "back ends  {}", self.backends.join(", "))?;
        writeln!(f, "scene      {}\n", self.scene)?;
        self.write_rows(f)?;
        writeln!(f)?;
        self.write_scores(f)?;
        write!(f, "checksum   {}", self.checksum)?;
        self.compared_with.iter().try_for_each(|earlier| self.write_earlier(f, earlier))?;
        match self.noisy {
            Some(true) => write!(
                f,
                "\n\nThe machine was too noisy to trust this run. Close other programs, and run it again."
            ),
            None if !self.scores.is_empty() => {
                write!(f, "\n\nThere were too few rounds to tell whether the machine was noisy.")
            }
            _ => Ok(()),
        }
    }
}

impl Report {
    fn write_rows(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:26}{:9}{:>7}{:>10}{:16}{:>7}{:>9}{:>9}",
            "work", "back end", "threads", "median", "", "spread", "gain", "scaling"
        )?;
        writeln!(f, "{}", if self.compared_with.is_some() { "  new/old" } else { "" })?;
        for row @ Row { name, backend, threads, unit, median, .. } in &self.rows {
            let (rate, unit, spread) = (median / 1e6, format!(" M {unit}/s"), spread(row));
            let [gain, scaling, ratio] = [row.gain(&self.rows), row.scaling(&self.rows), row.ratio]
                .map(|ratio| ratio.map(times).unwrap_or_default());
            let line = format!(
                "{name:26}{backend:9}{threads:7}{rate:10.2}{unit:16}{spread:>7}{gain:>9}{scaling:>9}{ratio:>9}"
            );
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }

    fn write_scores(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for score in &self.scores {
            let points = grouped(score.median.round() as u64);
            write!(f, "score      {points} {} on {}", spread(score), threads(score.threads))?;
            if let Some(scaling) = score.scaling(&self.scores) {
                write!(f, ", {} that of one", times(scaling))?;
            }
            if let Some(ratio) = score.ratio {
                write!(f, "; new/old {}", times(ratio))?;
            }
            writeln!(f)?;
        }
        let gains = self.gains.iter().map(|each| format!("{} {}", each.backend, times(each.gain)));
        match Vec::from_iter(gains).join(", ") {
            gains if gains.is_empty() => Ok(()),
            gains => writeln!(f, "gain       {gains} over scalar code"),
        }
    }

    fn write_earlier(&self, f: &mut fmt::Formatter<'_>, earlier: &Earlier) -> fmt::Result {
        let Earlier { cpu, lanecast, scene, checksum, noisy } = earlier;
        let verdict = match *checksum == self.checksum {
            true => "its checksum is the same",
            false if *lanecast == self.lanecast => "its checksum is DIFFERENT",
            false => "another version has another checksum",
        };
        write!(f, "\nold run    lanecast {lanecast} on {cpu}, scene {scene}; {verdict}")?;
        if *noisy == Some(true) {
            write!(f, "; it was noisy")?;
        }
        if self.rows.iter().any(|row| row.ratio.is_none()) {
            write!(f, "\n           A row has no ratio if that run did not do the same work.")?;
        }
        Ok(())
    }
}

pub fn threads(count: usize) -> String {
    format!("{count} thread{}", if count == 1 { "" } else { "s" })
}

fn spread(row: &Row) -> String {
    format!("±{:.1}%", 100.0 * row.spread())
}

fn times(ratio: f64) -> String {
    format!("{ratio:.2}x")
}
