//! A batch through instances. A tile goes to each as a packet, and other rays are interleaved.

mod packet;
mod seams;
mod task;
mod wavefront;

pub(crate) use seams::near_seams;
pub(crate) use task::Task;
