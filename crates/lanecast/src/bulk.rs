use crate::Error;
use crate::queries::{PointOptions, Subject};
use crate::setters::{filter_setters, options_setter, run_setters};
use bytemuck::Zeroable;
use lanecast_bvh::options::QueryOptions;
use lanecast_core::memory;
use lanecast_dispatch::interrupt;
use lanecast_simd::{Isa, OCTET};
use std::fmt;

/// Of long parts, each thread gets so many, and none has more inputs.
const LONG_PARTS: usize = 2;
pub(crate) const LONGEST_PART: usize = 1 << 19;

/// Fills the results from an index on. It checks its own inputs.
type Work<'a, T> = dyn Fn(&QueryOptions<'_>, PointOptions, usize, &mut [T]) -> Result<(), Error>
    + Send
    + Sync
    + 'a;

/// A query that has one result for each of many inputs. Chain the options, then call
/// [`collect`](Self::collect).
///
/// It runs in lanes and across threads, and gives the same bits as the query on each input alone.
/// Every option but the back end and the threads is an error in a query that it does not suit.
#[must_use = "a query does nothing until it is collected"]
pub struct Bulk<'a, T> {
    count: usize,
    /// Fewer inputs take less time than it does to wake a thread for them.
    smallest_part: usize,
    /// The inputs between two looks for an interrupt, which also follow each part.
    piece: usize,
    /// Its inputs share work within a part, so parts are as long as keeps the threads busy.
    has_long_parts: bool,
    work: Box<Work<'a, T>>,
    options: QueryOptions<'a>,
    point_options: PointOptions,
    /// Which of those it takes.
    subject: Subject,
    /// Makes so many default results.
    allocate: fn(usize) -> Result<Vec<T>, Error>,
}

impl<'a, T: Clone + Default + Send> Bulk<'a, T> {
    pub(crate) fn new(
        count: usize,
        smallest_part: usize,
        work: impl Fn(Option<Isa>, usize, &mut [T]) -> Result<(), Error> + Send + Sync + 'a,
    ) -> Self {
        let work = move |options: &QueryOptions<'_>, _, start, results: &mut [T]| {
            work(options.isa(), start, results)
        };
        Self::in_scene(Subject::Shapes, QueryOptions::default(), count, smallest_part, work)
    }

    /// The same for a query on a scene, whose work also gets the options.
    pub(crate) fn in_scene(
        subject: Subject,
        options: QueryOptions<'a>,
        count: usize,
        smallest_part: usize,
        work: impl Fn(&QueryOptions<'_>, PointOptions, usize, &mut [T]) -> Result<(), Error>
        + Send
        + Sync
        + 'a,
    ) -> Self {
        let allocate = |count| memory::collect(std::iter::repeat_n(T::default(), count));
        let work = Box::new(work);
        Self {
            count,
            smallest_part,
            piece: usize::MAX,
            has_long_parts: false,
            work,
            options,
            point_options: PointOptions::default(),
            subject,
            allocate,
        }
    }

    /// For a query on which one input may take milliseconds, so that a part is too long for Ctrl-C.
    pub(crate) fn in_pieces_of(self, piece: usize) -> Self {
        Self { piece, ..self }
    }

    /// For a query whose inputs share work. That must look for interrupts itself.
    pub(crate) fn in_long_parts(self) -> Self {
        Self { has_long_parts: true, ..self }
    }

    /// For results whose default is zero, which the threads that fill them can be the first to touch.
    pub(crate) fn zeroed(self) -> Self
    where
        T: Zeroable,
    {
        Self { allocate: memory::zeroed, ..self }
    }

    run_setters!(options);
    filter_setters!('a, "point or sweep", options);
    options_setter!('a, options);

    /// Searches only this far from each point. One that is farther from every surface gets no closest
    /// point, and a distance of positive infinity, even if it is inside.
    pub fn within(mut self, distance: f32) -> Self {
        self.point_options.within = Some(distance);
        self
    }

    /// Gives a point that is not finite a miss, in place of an error: no closest point, an infinite
    /// distance, and not inside.
    pub fn skip_invalid(mut self) -> Self {
        self.point_options.skips_invalid = true;
        self
    }

    /// Counts a point as inside a mesh if a ray from it crosses that mesh at an odd number of places,
    /// in place of the winding number. Each object is taken by itself, and should be closed.
    pub fn by_parity(mut self) -> Self {
        self.point_options.by_parity = true;
        self
    }

    /// Replaces the contents of `results`, in the order of the inputs.
    ///
    /// # Errors
    /// The first bad input, more than 1,024 threads, a back end that this CPU lacks, or too little
    /// memory. `results` is then empty.
    pub fn collect(self, results: &mut Vec<T>) -> Result<(), Error> {
        self.fill(results).inspect_err(|_| results.clear())
    }

    fn fill(&self, results: &mut Vec<T>) -> Result<(), Error> {
        self.options.check()?;
        self.point_options.check(self.subject, &self.options.filters, self.count)?;
        resize_by(self.allocate, results, self.count)?;
        self.write(results)
    }

    /// Writes a result for each input, once the options have been checked.
    pub(crate) fn write(&self, results: &mut [T]) -> Result<(), Error> {
        let mut length = lanecast_dispatch::part_length(
            self.options.threads,
            self.count,
            OCTET,
            self.smallest_part,
        );
        if self.has_long_parts && self.count > length {
            let threads = lanecast_dispatch::thread_count(self.options.threads);
            let parts = if threads == 1 { 1 } else { LONG_PARTS * threads };
            length = length.max(self.count.div_ceil(parts.max(self.count.div_ceil(LONGEST_PART))));
        }
        let work = |(): &mut (), (part, results): (usize, &mut [T])| {
            for (i, results) in results.chunks_mut(self.piece).enumerate() {
                (self.work)(
                    &self.options,
                    self.point_options,
                    part * length + i * self.piece,
                    results,
                )?;
                interrupt::check()?;
            }
            Ok(0)
        };
        lanecast_dispatch::try_run(
            self.options.threads,
            results.chunks_mut(length).enumerate(),
            || (),
            work,
        )
        .map(drop)
    }
}

impl<T> fmt::Debug for Bulk<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bulk").field("count", &self.count).finish_non_exhaustive()
    }
}

/// Runs `eight` on whole blocks of inputs if there is a back end, and `one` on the rest.
#[inline]
pub(crate) fn in_blocks<I, T>(
    isa: Option<Isa>,
    inputs: &[I],
    results: &mut [T],
    eight: impl Fn(Isa, &[I; OCTET]) -> [T; OCTET],
    one: impl Fn(&I) -> T,
) {
    let mut done = 0;
    if let Some(isa) = isa {
        for (inputs, results) in inputs.as_chunks().0.iter().zip(results.as_chunks_mut().0) {
            *results = eight(isa, inputs);
            done += inputs.len();
        }
    }
    inputs.iter().zip(results).skip(done).for_each(|(input, result)| *result = one(input));
}

/// Sets the length of a column that is about to be overwritten.
#[inline]
pub(crate) fn resize<T: Clone + Default + Zeroable>(
    column: &mut Vec<T>,
    length: usize,
) -> Result<(), Error> {
    // New zeroed memory is first touched by the threads that fill it, not by this one.
    resize_by(memory::zeroed, column, length)
}

#[inline]
fn resize_by<T: Clone + Default>(
    allocate: fn(usize) -> Result<Vec<T>, Error>,
    column: &mut Vec<T>,
    length: usize,
) -> Result<(), Error> {
    if length > column.capacity() {
        *column = Vec::new();
        *column = allocate(length)?;
    } else {
        column.resize(length, T::default());
    }
    Ok(())
}
