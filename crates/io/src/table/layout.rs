use crate::error::{Result, quote, refuse};

/// What the `N` columns of a table mean.
///
/// A layout keeps its width and order for good. Further columns would come as a new constant.
#[derive(Clone, Copy, Debug)]
pub struct Layout<const N: usize> {
    noun: &'static str,
    /// For each column, its name and then other names that are in use, separated by spaces.
    names: [&'static str; N],
    /// The values of the last columns, where a file leaves them out.
    defaults: &'static [f64],
    /// The last columns make one value, so a file has all of them or none.
    defaults_together: bool,
    /// Headings that give that value in another form. They are refused, or it would silently take
    /// its default.
    other_forms: &'static str,
    /// Any two points in a row mean what its columns do, whatever they are called.
    pub(super) is_two_corners: bool,
    /// It is a scanner's text: further columns need no names, and lines may count the rows.
    pub(super) is_scan: bool,
}

impl Layout<8> {
    /// `ox,oy,oz,dx,dy,dz[,t_min,t_max]`. Without a range, it is 0 to infinity.
    pub const RAYS: Self = Self {
        noun: "ray",
        names: [
            "ox origin_x org_x",
            "oy origin_y org_y",
            "oz origin_z org_z",
            "dx direction_x dir_x",
            "dy direction_y dir_y",
            "dz direction_z dir_z",
            "t_min min_t t_near near",
            "t_max max_t t_far far",
        ],
        defaults: &[0.0, f64::INFINITY],
        defaults_together: false,
        is_two_corners: false,
        is_scan: false,
        other_forms: "min_distance max_distance min_dist max_dist min_range max_range range_min \
                      range_max max_length t_start t_end",
    };
}

impl Layout<3> {
    /// `x,y,z`.
    pub const POINTS: Self = Self {
        noun: "point",
        names: ["x px", "y py", "z pz"],
        defaults: &[],
        defaults_together: false,
        is_two_corners: false,
        is_scan: false,
        other_forms: "",
    };

    /// XYZ and PTS files.
    pub(crate) const SCAN: Self = Self { is_scan: true, ..Self::POINTS };
}

impl Layout<4> {
    /// `x,y,z,r`.
    pub const SPHERES: Self = Self {
        noun: "sphere",
        names: [
            "x cx center_x centre_x",
            "y cy center_y centre_y",
            "z cz center_z centre_z",
            "r radius",
        ],
        defaults: &[],
        defaults_together: false,
        is_two_corners: false,
        is_scan: false,
        other_forms: "",
    };
}

impl Layout<6> {
    /// `min_x,min_y,min_z,max_x,max_y,max_z`.
    pub const BOXES: Self = Self {
        noun: "box",
        names: [
            "min_x x_min",
            "min_y y_min",
            "min_z z_min",
            "max_x x_max",
            "max_y y_max",
            "max_z z_max",
        ],
        defaults: &[],
        defaults_together: false,
        is_two_corners: true,
        is_scan: false,
        other_forms: "",
    };
}

impl Layout<7> {
    /// `x,y,z[,qx,qy,qz,qw]`: a position and a quaternion. Without one, the pose is not turned.
    pub const POSES: Self = Self {
        noun: "pose",
        names: ["x tx px", "y ty py", "z tz pz", "qx", "qy", "qz", "qw"],
        defaults: &[0.0, 0.0, 0.0, 1.0],
        defaults_together: true,
        is_two_corners: false,
        is_scan: false,
        other_forms: "roll pitch yaw heading azimuth omega phi kappa theta psi rotation \
                      rx ry rz rot_x rot_y rot_z \
                      q0 q1 q2 q3 quat_x quat_y quat_z orientation_x orientation_y orientation_z",
    };

    /// `ax,ay,az,bx,by,bz,radius`: the two ends of a segment, and the radius around it.
    pub const CAPSULES: Self = Self {
        noun: "capsule",
        // Ends are numbered 0 and 1, or 1 and 2. Swapping them changes no shape, so 2 stands for 0.
        names: [
            "ax xa x0 x2 p0x p2x start_x x_start from_x",
            "ay ya y0 y2 p0y p2y start_y y_start from_y",
            "az za z0 z2 p0z p2z start_z z_start from_z",
            "bx xb x1 p1x end_x x_end to_x",
            "by yb y1 p1y end_y y_end to_y",
            "bz zb z1 p1z end_z z_end to_z",
            "radius r",
        ],
        defaults: &[],
        defaults_together: false,
        is_two_corners: false,
        is_scan: false,
        other_forms: "",
    };

    /// `ax,ay,az,bx,by,bz,radius`: the centres of the two caps, and the radius.
    pub const CYLINDERS: Self = Self { noun: "cylinder", ..Self::CAPSULES };
}

impl<const N: usize> Layout<N> {
    pub(super) fn required(&self) -> usize {
        N - self.defaults.len()
    }

    pub(super) fn name(&self, column: usize) -> &'static str {
        self.names[column].split(' ').next().unwrap_or_default()
    }

    /// A row that has the defaults, and zeros before them.
    pub(super) fn blank_row(&self) -> [f64; N] {
        let mut row = [0.0; N];
        row[self.required()..].copy_from_slice(self.defaults);
        row
    }

    /// The column that a heading names, whatever its case, punctuation and unit: `Min X (mm)`.
    pub(super) fn column(&self, heading: &[u8]) -> Option<usize> {
        self.names.iter().position(|names| is_named(heading, names))
    }

    /// The column for each heading, if they name every one that is needed.
    pub(super) fn columns(&self, headings: &[&[u8]]) -> Result<Option<Vec<Option<usize>>>> {
        let mut columns = Vec::from_iter(headings.iter().map(|heading| self.column(heading)));
        if !(0..self.required()).all(|column| columns.contains(&Some(column))) {
            return Ok(None);
        }
        if let Some((red, Some(radius))) = red(headings).map(|red| (red, columns[red])) {
            columns[red] = None;
            if !columns.contains(&Some(radius)) {
                refuse!("r, g and b are a colour; a {} needs a column named radius", self.noun);
            }
        }
        let count = |column| columns.iter().filter(|&&named| named == Some(column)).count();
        if let Some(column) = (0..N).find(|&column| count(column) > 1) {
            refuse!("two columns are named {}", self.name(column));
        }
        // An optional value must not take its default although the file gives one.
        let missing = (self.required()..N).filter(|&column| count(column) == 0);
        let given = self.defaults.len() - missing.clone().count();
        for (heading, _) in headings.iter().zip(&columns).filter(|(_, column)| column.is_none()) {
            if let Some(column) = missing.clone().find(|&c| is_misspelt(heading, self.name(c))) {
                refuse!(
                    "{} is not read; name it {}, or remove it",
                    quote(heading),
                    self.name(column)
                );
            } else if given == 0 && is_named(heading, self.other_forms) {
                refuse!("{} is not read; give {} instead", quote(heading), self.optional_names());
            }
        }
        self.check_optional(given).map(|()| Some(columns))
    }

    /// Checks how many of the optional columns a header or a row has.
    #[inline]
    pub(super) fn check_optional(&self, given: usize) -> Result<()> {
        if self.defaults_together && given != 0 && given != self.defaults.len() {
            refuse!("only {given} of {}; give all or none", self.optional_names());
        }
        Ok(())
    }

    /// Checks a row whose columns have no names. Angles and a gripper also make seven numbers.
    #[inline]
    pub(super) fn check_unnamed(&self, row: &[f64; N]) -> Result<()> {
        let last = &row[self.required()..];
        // `-1,0,0,1` is a short way to type a quarter turn.
        if self.defaults_together && !last.iter().all(|x| [-1.0, 0.0, 1.0].contains(x)) {
            let length = last.iter().map(|x| x * x).sum::<f64>().sqrt();
            if (length - 1.0).abs() > 0.01 {
                let names = self.optional_names();
                refuse!(
                    "the quaternion's length is {length:.3}; make it 1, or name {names} in a header"
                );
            }
        }
        Ok(())
    }

    fn optional_names(&self) -> String {
        Vec::from_iter((self.required()..N).map(|column| self.name(column))).join(",")
    }

    /// Checks the width of a table whose columns have no names.
    pub(super) fn check_width(&self, width: usize) -> Result<()> {
        let (noun, required) = (self.noun, self.required());
        let columns = if width == 1 { "column" } else { "columns" };
        match width {
            _ if width == required || width == N || self.is_scan && width > N => Ok(()),
            _ if required == N => refuse!("{width} {columns}; a {noun} needs {N}"),
            _ => refuse!("{width} {columns}; a {noun} needs {required} or {N}"),
        }
    }

    pub(super) fn describe(&self) -> String {
        let names: Vec<_> = (0..self.required()).map(|column| self.name(column)).collect();
        format!("a {} needs {}", self.noun, names.join(","))
    }
}

/// The letters and digits of a name, without its case and bracketed unit.
fn key(name: &[u8]) -> impl Iterator<Item = u8> {
    let name = name.iter().take_while(|byte| !b"([".contains(byte));
    name.filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase)
}

pub(super) fn is_named(heading: &[u8], names: &str) -> bool {
    names.split_ascii_whitespace().any(|name| key(name.as_bytes()).eq(key(heading)))
}

/// Whether a heading is one slip from a name, or begins with it. Short names are near too many.
fn is_misspelt(heading: &[u8], name: &str) -> bool {
    let [heading, name] = [heading, name.as_bytes()]
        .map(|text| String::from_iter(key(text).take(16).map(char::from)));
    name.len() >= 4 && (heading.starts_with(&name) || strsim::osa_distance(&heading, &name) == 1)
}

/// Where the `r` of a colour is: the one nearest to `g`, if there is a `b` too.
fn red(headings: &[&[u8]]) -> Option<usize> {
    let named = |names| (0..headings.len()).filter(move |&i| is_named(headings[i], names));
    let green = named("b blue").next().and(named("g green").next())?;
    named("r").min_by_key(|red| red.abs_diff(green)).filter(|_| named("red").next().is_none())
}
