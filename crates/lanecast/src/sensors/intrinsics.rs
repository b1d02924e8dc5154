//! A calibrated camera's map from pixels to directions.

use crate::{Error, ErrorKind};
use lanecast_core::error;

/// Past this, a direction's squared length could overflow `f32`.
const STEEPEST: f64 = 1e12;

/// The inverse of a camera matrix. Its points are on the plane z = 1 of the camera's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Intrinsics {
    /// The point at the middle of the image.
    pub middle: [f64; 2],
    /// The change in x from one column to the next.
    pub column: f64,
    /// The change from one row to the next.
    pub row: [f64; 2],
}

impl Intrinsics {
    pub fn new(matrix: [[f64; 3]; 3], size: [u32; 2]) -> Result<Self, Error> {
        let refuse = |flaw| {
            Err(error(ErrorKind::InvalidArgument, format!("the camera matrix {matrix:?} {flaw}")))
        };
        if !matrix.as_flattened().iter().all(|x| x.is_finite()) {
            return refuse("is not finite");
        }
        let [[fx, skew, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]] = matrix else {
            return refuse("is not [[fx, skew, cx], [0, fy, cy], [0, 0, 1]]; is it transposed?");
        };
        if fx <= 0.0 || fy <= 0.0 {
            return refuse("must have focal lengths above 0");
        }
        let [width, height] = size.map(f64::from);
        let y = ((height - 1.0) / 2.0 - cy) / fy;
        let x = ((width - 1.0) / 2.0 - cx - skew * y) / fx;
        let own = Self { middle: [x, y], column: 1.0 / fx, row: [-skew / fx / fy, 1.0 / fy] };
        let extents = [x, y, own.column * width, own.row[0] * height, own.row[1] * height];
        if extents.iter().all(|x| x.abs() <= STEEPEST) {
            Ok(own)
        } else {
            refuse("has a field of view too close to 180 degrees")
        }
    }

    /// The point of a pixel that is measured from the middle of the image.
    pub fn point(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.middle[0] + self.column * x + self.row[0] * y, self.middle[1] + self.row[1] * y]
    }
}
