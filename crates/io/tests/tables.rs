//! CSV and NPY tables, read and written.

use std::fs;
use std::io::{self, Cursor};

use lanecast_io::{ErrorKind, Layout, TableReader, TableWriter, Value, ValueType};

const SPHERES: [[f32; 4]; 2] = [[1.0, 2.0, 3.0, 0.5], [-4.0, 5.0, 6.0, 1.25]];

fn read<const N: usize>(
    bytes: impl AsRef<[u8]>,
    layout: Layout<N>,
) -> Result<Vec<[f32; N]>, String> {
    TableReader::new(Cursor::new(bytes.as_ref().to_vec()), "table", layout)
        .and_then(TableReader::read_all)
        .map_err(|error| error.to_string())
}

fn npy(descr: &str, fortran: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    let start = [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()];
    start.concat().into_iter().chain(data).collect()
}

#[test]
fn csv_dialects_give_the_same_rows() {
    for text in [
        "1,2,3,0.5\n-4,5,6,1.25",
        "\x0c\n1,2,3,0.5\n\x0c\n-4,5,6,1.25\n,\x0c,\n",
        "\u{feff}x,y,z,r\r\n1, 2, 3, 0.5\r\n\r\n-4, 5, 6, 1.25\r\n,,,\r\n",
        "R;Z;Y;X\r0,5;3;2;1\r1,25;6;5;\u{2212}4\r",
        "1\t2\t3\t0,5\n-4\t5\t6\t1,25\n",
        "  1   2\t3 .5\n# note\n -4 5 6 125e-2 \n",
        "Survey of 3 May 2020,,,\n\nx,y,z,Radius (m),\n1,2,3,0.5,\n-4,5,6,1.25,\n",
        "The 5\" balls\n1,2,3,0.5\n-4,5,6,1.25\n",
        "# r x y z\n0.5,1,2,3\n1.25,-4,5,6\n",
        "# columns are x y z r\n1 2 3 0.5\n-4 5 6 1.25\n",
        ",name,x,y,z,r\n0,\"a, \"\"b\"\"\",1,2,3,\"0.5\"\n1,,-4,5,6,1.25\n",
        "x,y,z,r\n1,2,3,0.5\nx,y,z,r\n-4,5,6,1.25\n",
    ] {
        assert_eq!(read(text, Layout::SPHERES), Ok(SPHERES.to_vec()), "{text:?}");
    }
    let utf16 = "\u{feff}1\t2\t3\t0.5\r\n-4\t5\t6\t1.25".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(read(utf16.collect::<Vec<_>>(), Layout::SPHERES).unwrap(), SPHERES);
}

#[test]
fn broken_or_ambiguous_csv_is_refused_with_its_line() {
    for (text, cause) in [
        ("1,2,3,4\n1,2,3\n", "line 2: 3 columns; a sphere needs 4"),
        ("1,2,oops,4\n1,2,3,4\n", "line 1: \"oops\" is not a number"),
        ("1,2,3,4\n#N/A,2,3,4\n", "line 2: \"#N/A\" is not a number"),
        ("1,2,3,4\n1,,3,4\n", "line 2: y is empty"),
        ("x,y,z,diameter\n1,2,3,4\n", "line 1: \"x,y,z,diameter\" is neither"),
        ("x,y,z,r,X\n1,2,3,4,5\n", "line 1: two columns are named x"),
        ("x,y,z,r\n1,2,3,0,5\n", "line 2: the header has 4 columns, and this row 5"),
        ("# columns: r x y z\n1 2 3 4\n", "line 2: 4 columns; the commented header"),
        ("1;2;3;0,5\n1.234;2;3;4\n", "line 2: at \"1.234\""),
        ("1\t2\t3\t4\n1,234\t2\t3\t4\n", "line 2: \"1,234\" may have"),
        ("just words\n", "line 1"),
    ] {
        let message = read(text, Layout::SPHERES).unwrap_err();
        assert!(message.starts_with(&format!("table, {cause}")), "{message}");
    }
}

#[test]
fn the_ends_of_capsules_and_cylinders_go_by_many_names() {
    let rod = vec![[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.5]];
    for text in [
        "1,2,3,4,5,6,0.5",
        "radius,bx,by,bz,ax,ay,az\n0.5,4,5,6,1,2,3",
        "# x0 y0 z0 x1 y1 z1 r\n1 2 3 4 5 6 0.5",
        "Pipe;Start X;Start Y;Start Z;End X;End Y;End Z;Radius (m)\nP-1;1;2;3;4;5;6;0,5",
    ] {
        assert_eq!(read(text, Layout::CAPSULES).as_ref(), Ok(&rod), "{text:?}");
        assert_eq!(read(text, Layout::CYLINDERS).as_ref(), Ok(&rod), "{text:?}");
    }
    assert_eq!(read("x1,y1,z1,x2,y2,z2,r\n4,5,6,1,2,3,0.5", Layout::CAPSULES), Ok(rod));
    let message = read("ax,ay,az,bx,by,bz,diameter\n1,2,3,4,5,6,1", Layout::CYLINDERS).unwrap_err();
    assert!(message.contains("a cylinder needs ax,ay,az,bx,by,bz,radius"), "{message}");
}

#[test]
fn ray_range_is_optional() {
    let ray = |t_max| vec![[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, t_max]];
    assert_eq!(read("1,2,3,4,5,6", Layout::RAYS), Ok(ray(f32::INFINITY)));
    assert_eq!(read("1,2,3,4,5,6,0,inf", Layout::RAYS), Ok(ray(f32::INFINITY)));
    assert_eq!(read("tmax,ox,oy,oz,dx,dy,dz\n9,1,2,3,4,5,6", Layout::RAYS), Ok(ray(9.0)));
    assert!(read("1,2,3,4,5,6,7", Layout::RAYS).unwrap_err().ends_with("a ray needs 6 or 8"));
}

#[test]
fn table_without_rows_is_valid() {
    for bytes in [vec![], b"x,y,z,r\n".to_vec(), npy("<f4", "False", "(0, 4)", [])] {
        assert_eq!(read(bytes, Layout::SPHERES), Ok(vec![]));
    }
}

#[test]
fn npy_types_and_orders_give_the_same_blocks() {
    const ROWS: i16 = 8200;
    let by_row = || (0..ROWS).flat_map(|row| (0..4).map(move |column| row - column));
    let by_column = || (0..4).flat_map(|column| (0..ROWS).map(move |row| row - column));
    let expected: Vec<f32> = by_row().map(f32::from).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    for bytes in [
        npy("<f4", "False", "(8200, 4)", by_row().flat_map(|x| f32::from(x).to_le_bytes())),
        npy(">f8", "True", "(8200, 4)", by_column().flat_map(|x| f64::from(x).to_be_bytes())),
        npy("<i8", "True", "(8200L, 4L)", by_column().flat_map(|x| i64::from(x).to_le_bytes())),
        npy(">i2", "False", "(8200, 4)", by_row().flat_map(i16::to_be_bytes)),
    ] {
        assert_eq!(read(&bytes, Layout::SPHERES).unwrap().as_flattened(), expected);
        fs::write(&path, bytes).unwrap();
        let mut table = TableReader::open(&path, Layout::SPHERES).unwrap();
        let mut block = Vec::new();
        for part in expected.chunks(4 * 3000).chain([&[][..]]) {
            table.read_block(&mut block, 3000).unwrap();
            assert_eq!(block.as_flattened(), part);
        }
    }
}

#[test]
fn broken_npy_is_refused() {
    for (descr, fortran, shape, cause) in [
        ("<f4", "False", "(4000000000, 4)", "ends before"),
        ("<f8", "True", "(18446744073709551615, 4)", "ends before"),
        ("<f4", "False", "(1, 4)", "more data follows"),
        ("<f4", "False", "(4, 2)", "2 columns"),
        ("<f4", "False", "(1, 2, 4)", "reshape"),
        ("<c8", "False", "(1, 4)", "\"<c8\" is not read"),
    ] {
        let message = read(npy(descr, fortran, shape, [0; 32]), Layout::SPHERES).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn written_floats_read_back_with_the_same_bits() {
    let spread = (0..u32::MAX).step_by(65_521).map(f32::from_bits).filter(|x| !x.is_nan());
    let rows: Vec<_> = spread.map(|x| [x, -0.0, f32::INFINITY, 7.038531e-26]).collect();
    let bits = |rows: &[[f32; 4]]| rows.iter().map(|row| row.map(f32::to_bits)).collect::<Vec<_>>();
    let folder = tempfile::tempdir().unwrap();
    for path in ["a.csv", "a.NPY"].map(|name| folder.path().join(name)) {
        let names = ["x", "y", "z", "r"];
        let mut table = TableWriter::create_plain(&path, &names, ValueType::F32).unwrap();
        rows.iter().for_each(|row| table.write_row(&row.map(Value::F32)).unwrap());
        table.finish().unwrap();
        let back = TableReader::open(&path, Layout::SPHERES).unwrap().read_all().unwrap();
        assert!(bits(&back) == bits(&rows));
    }
}

#[test]
fn text_is_quoted_and_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let (path, columns) =
        (folder.path().join("a.csv"), [("x", ValueType::F64), ("name", ValueType::Text)]);
    for (text, field) in [
        ("left door", "left door"),
        ("", ""),
        ("a,\"b\"\n", "\"a,\"\"b\"\"\n\""),
        ("a;=1", "\"a;=1\""),
        ("=A1", "'=A1"),
        (" -x", "' -x"),
        ("+1,2", "\"'+1,2\""),
        ("@x", "'@x"),
        ("007", "'007"),
        ("1E5", "'1E5"),
        ("3-4", "'3-4"),
        ("12:30", "'12:30"),
        ("50%", "'50%"),
        ("MARCH1", "'MARCH1"),
        ("True", "'True"),
        ("'a", "''a"),
        ("E5", "E5"),
        ("May", "May"),
        ("2x4 beam", "2x4 beam"),
    ] {
        let mut table = TableWriter::create(&path, &columns).unwrap();
        assert!(table.write_row(&[Value::F64(0.0)]).is_err());
        table.write_row_with_text(&[Value::F64(4_000_000.123)], &[text]).unwrap();
        table.finish().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), format!("x,name\n4000000.123,{field}\n"));
    }
    assert!(TableWriter::create(folder.path().join("a.npy"), &columns).is_err());
}

#[test]
fn structured_npy_has_named_packed_fields() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    let columns = [("ray", ValueType::U64), ("hit", ValueType::Bool)];
    let mut table = TableWriter::create(&path, &columns).unwrap();
    table.write_row(&[Value::U64(7), Value::Bool(true)]).unwrap();
    assert!(table.write_row(&[Value::U32(7), Value::Bool(true)]).is_err());
    table.finish().unwrap();
    let bytes = fs::read(path).unwrap();
    assert_eq!(
        bytes[10..128].trim_ascii_end(),
        b"{'descr': [('ray', '<u8'), ('hit', '|b1')], 'fortran_order': False, 'shape': (1,), }"
    );
    assert_eq!(bytes[128..], [7, 0, 0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn unfinished_table_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    fs::write(&path, "old").unwrap();
    let mut table = TableWriter::create(&path, &[("a", ValueType::U32)]).unwrap();
    (0..100_000).for_each(|row| table.write_row(&[Value::U32(row)]).unwrap());
    drop(table);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn rotation_of_a_pose_is_whole_or_absent() {
    for (text, cause) in [
        ("x,y,z,qx,qy,qz,w\n1,2,3,0,0,1,0", "line 1: only 3 of qx,qy,qz,qw"),
        ("x,y,z,qx,qy,qz,qw\n1,2,3,0,0,1,", "line 2: only 3 of qx,qy,qz,qw"),
        ("x,y,z,Yaw (deg)\n1,2,3,90", "line 1: \"Yaw (deg)\" is not read; give qx,qy,qz,qw"),
        ("0.4,0,0.3,3.14,0,1.57,1", "line 1: the quaternion's length is 3.650"),
        ("# x y z roll pitch yaw\n1 2 3 0 0 90", "line 1: \"roll\" is not read"),
    ] {
        let message = read(text, Layout::POSES).unwrap_err();
        assert!(message.starts_with(&format!("table, {cause}")), "{message}");
    }
    let pose = |z, w| [1.0, 2.0, 3.0, 0.0, 0.0, z, w];
    assert!(read("1,2,3,-1,0,0,1\n1,2,3,0,0,0.71,0.71", Layout::POSES).is_ok());
    assert!(read("x,y,z,qx,qy,qz,qw\n1,2,3,0,0,2,2", Layout::POSES).is_ok());
    let angles = [0.0f32, 0.0, 0.0, 0.5, 0.0, 1.5, 1.0].map(f32::to_le_bytes).concat();
    let message = read(npy("<f4", "False", "(1, 7)", angles), Layout::POSES).unwrap_err();
    assert!(message.starts_with("table, row 0: the quaternion"), "{message}");
    let text = "x,y,z,yaw,qw,qx,qy,qz\n1,2,3,180,0,0,0,1\n1,2,3,,,,,";
    assert_eq!(read(text, Layout::POSES), Ok(vec![pose(1.0, 0.0), pose(0.0, 1.0)]));
    assert_eq!(read("# x y z but no yaw\n1 2 3", Layout::POSES), Ok(vec![pose(0.0, 1.0)]));
}

#[test]
fn reader_repeats_its_error_and_skips_no_row() {
    let mut table = TableReader::new(&b"1,2,3,4\n1,2\n1,2,3,4"[..], "a", Layout::SPHERES).unwrap();
    for _ in 0..2 {
        let message = table.read_block(&mut Vec::new(), 9).unwrap_err().to_string();
        assert_eq!(message, "a, line 2: 2 columns; a sphere needs 4");
    }
}

#[test]
fn table_cannot_be_finished_after_a_failed_write() {
    struct FailsOnce(bool);
    impl io::Write for FailsOnce {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            match std::mem::replace(&mut self.0, true) {
                true => Ok(bytes.len()),
                false => Err(io::ErrorKind::StorageFull.into()),
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut table = TableWriter::new(FailsOnce(false), "a", &[("a", ValueType::U32)]).unwrap();
    assert!((0..100_000).any(|row| table.write_row(&[Value::U32(row)]).is_err()));
    assert!(table.write_row(&[Value::U32(0)]).is_err());
    assert_eq!(table.finish().unwrap_err().kind(), ErrorKind::Io(io::ErrorKind::StorageFull));
}

#[test]
fn bad_column_names_are_refused_with_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    for names in [&[][..], &["a b"], &["a", "a"]] {
        let error = TableWriter::create_plain(&path, names, ValueType::U32).unwrap_err();
        assert!(error.to_string().contains("a.npy: columns need"), "{error}");
    }
}

#[test]
fn units_an_index_and_quoted_line_breaks_change_nothing() {
    for text in [
        "x,y,z,r\nmm,mm,mm,mm\n1,2,3,0.5\n-4,5,6,1.25\n",
        "id;x;y;z;r\n;[m];[m];[m];[m]\n7;1;2;3;0,5\nid;x;y;z;r\n;[m];[m];[m];[m]\n8;-4;5;6;1,25\n",
        "x y z r\n- - - ---\n1 2 3 0.5\n-4 5 6 1.25\n",
        ",0,1,2,3\n0,1.0,2.0,3.0,0.5\n1,-4.0,5.0,6.0,1.25\n",
        "\t\t0\t1\t2\t3\na\t0\t1\t2\t3\t0.5\na\t1\t-4\t5\t6\t1.25\n",
        "name,x,y,z,r\n\"left\r\n\r\n# 9,9,9,9\",1,2,3,0.5\n\"a \"\"b\"\"\nc\",-4,5,6,1.25\n",
        "\"x\n(mm)\",\"y\n(mm)\",\"z\n(mm)\",\"r\n(mm)\"\n1,2,3,0.5\n-4,5,6,1.25\n",
        "x;y;z;r;\"the\nnote\"\n1;2;3;0.5;5\" wide\n-4;5;6;1.25;\"two\nlines\"\n",
        "# my two test spheres\n# mm mm mm mm\n# 9,9,9,9\n# all in mm now\n1,2,3,0.5\n-4,5,6,1.25\n",
    ] {
        assert_eq!(read(text, Layout::SPHERES), Ok(SPHERES.to_vec()), "{text:?}");
    }
}

#[test]
fn line_that_may_not_be_a_row_is_refused() {
    for (text, cause) in [
        ("0,1,2,3\n1.0,2.0,3.0,0.5\n", "line 1: this may be a row or pandas' column numbers"),
        (",0,1,2,3\n,1,2,3,0.5\n", "line 1: this may be a row"),
        ("n,x,y,z,r\na,1,1,1,1\nb,3,0,0,1\nTotal:,4,1,1,2\n", "line 4: \"Total:\" marks a row"),
        ("x,y,z,r\n1,1,1,.1\n3,0,0,.1\n5,2,0,.1\n9,3,1,.3\n", "line 5: the last row is the sum"),
        ("x,y,z,r\nN/A,N/A,N/A,N/A\n", "line 2: \"N/A\" is not a number"),
        ("x,y,z,r\n1,2,3,4\nmm,mm,mm,mm\n", "line 3: \"mm\" is not a number"),
        ("n,x,y,z,r\n\"a,1,2,3,4\nb,1,2,3,4\n", "line 2: a quote is not closed"),
        ("n,x,y,z,r\n\"a,1,2,3,4\n\"b,1,2,3,4\n", "line 2: a quote is not closed"),
        ("n,x,y,z,r\n\"a\nb\",1,2,3,4\nc,1,2,3,?\n", "line 4: \"?\" is not a number"),
    ] {
        let message = read(text, Layout::SPHERES).unwrap_err();
        assert!(message.starts_with(&format!("table, {cause}")), "{message}");
    }
    assert_eq!(read("0,1,2,3\n", Layout::SPHERES), Ok(vec![[0.0, 1.0, 2.0, 3.0]]));
    assert_eq!(read("x,y,z\n0,0,0\n1,0,0\n0,1,0\n1,1,0", Layout::POSES).unwrap().len(), 4);
}

#[test]
fn comment_that_names_other_columns_is_refused() {
    for comment in [
        "# cx cy cz sx sy sz",
        "# columns: posX posY posZ width height depth",
        "% east,north,up,length,width,height",
        "# a (m) b (m) c (m) d (m) e (m) f (m)\n# from the survey",
    ] {
        let message = read(format!("{comment}\n0 0 0 1 1 1\n"), Layout::BOXES).unwrap_err();
        assert!(message.starts_with("table, line 1: ") && message.contains("min_x"), "{message}");
    }
    // Two points are a box's corners, but not a ray's origin and direction.
    for comment in ["# x0 y0 z0 x1 y1 z1", "# x1,y1,z1,x2,y2,z2", "# xlo ylo zlo xhi yhi zhi"] {
        let table = format!("{comment}\n0 0 0 1 1 1\n");
        assert_eq!(read(&table, Layout::BOXES), Ok(vec![[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]]));
        assert!(read(&table, Layout::RAYS).is_err());
    }
}

#[test]
fn row_is_never_dropped_in_silence() {
    let rows = [
        "#NV,#NV,#NV",
        "#SPILL!,0,2",
        "#ЗНАЧ!,,",
        "####,1,2",
        ",,",
        "\"\",\"\",\"\"",
        "?,?,?",
        "NA,NA,NA",
    ];
    for delimiter in [",", ";", "\t", "|"] {
        for (row, header, place) in rows.iter().flat_map(|row| {
            ["", "x,y,z\n", "# x,y,z\n"].into_iter().flat_map(move |h| [0, 1].map(|p| (row, h, p)))
        }) {
            let mut lines = vec!["0,0,1", "0,0,3"];
            lines.insert(place, row);
            let text = format!("{header}{}", lines.join("\n")).replace(',', delimiter);
            let message = read(&text, Layout::POINTS).expect_err(&text);
            let line = header.lines().count() + place + 1;
            assert!(message.starts_with(&format!("table, line {line}: ")), "{text:?}: {message}");
        }
    }
    for label in ["#2 bolt", "# 2", "%done", "//share"] {
        let table = |label| format!("tag,x,y,z\nA,0,0,1\n{label},0,0,2\n");
        let message = read(table(label), Layout::POINTS).unwrap_err();
        assert!(message.contains("line 3: ") && message.contains("quote it"), "{message}");
        assert_eq!(read(table(&format!("\"{label}\"")), Layout::POINTS).unwrap().len(), 2);
    }
    let windows = read("x,y,z\n-nan(ind),-nan(ind),-nan(ind)\n0,0,2\n", Layout::POINTS).unwrap();
    assert!(windows[0][0].is_nan() && windows[1] == [0.0, 0.0, 2.0]);
    assert!(read("OFF\n2 0 0\n0 0 1\n0 0 2\n", Layout::POINTS).unwrap_err().contains("OFF"));
}

#[test]
fn comments_between_rows_are_skipped() {
    for comment in ["# frame 12", "#9,9,9", "# 9,9,9", "# a note,,", "// red, green, blue", "#"] {
        for delimiter in [",", " "] {
            let text = format!("x,y,z\n0,0,1\n{comment}\n0,0,3\n").replace(',', delimiter);
            assert_eq!(read(&text, Layout::POINTS).map(|rows| rows.len()), Ok(2), "{text:?}");
        }
    }
}

#[test]
fn columns_must_agree_on_their_unit() {
    for header in [
        "x (m),y (m),z (m),r (mm)",
        "x,y,z,r\nm,m,m,mm",
        "x [m],y,z,r\n,,,[millimetres]",
        "# x,y,z,r\n# m,m,m,mm",
        "x,y,z,r\nm,m,m,m\n1,1,1,1\nx,y,z,r\nmm,mm,mm,mm",
    ] {
        let message = read(format!("{header}\n0,0,0,5\n"), Layout::SPHERES).unwrap_err();
        assert!(message.contains("both m and mm"), "{header}: {message}");
    }
    let text = "X (east; m),Y (north),Z (in metres),r,wall (mm)\n1,2,3,0.5,7\n-4,5,6,1.25,7";
    assert_eq!(read(text, Layout::SPHERES), Ok(SPHERES.to_vec()));
}

#[test]
fn range_under_another_name_is_refused() {
    for name in ["t_mx", "T_mxa", "tmaxx", "t_max_mm", "t_mn", "max_range"] {
        let message = read(format!("ox,oy,oz,dx,dy,dz,{name}\n0,0,5,0,0,-1,1"), Layout::RAYS);
        assert!(message.unwrap_err().contains(&format!("line 1: \"{name}\" is not read")));
    }
    assert!(read("ox,oy,oz,dx,dy,dz,time,year\n0,0,5,0,0,-1,1,2", Layout::RAYS).is_ok());
}

#[test]
fn red_is_no_radius() {
    for header in ["x,y,z,r,g,b", "x,y,z,B,G,R"] {
        let message = read(format!("{header}\n0,0,0,255,0,0"), Layout::SPHERES).unwrap_err();
        assert!(message.contains("colour"), "{message}");
    }
    for header in ["x,y,z,radius,r,g,b", "x,y,z,r,R,G,B", "x,y,z,r,red,green,blue"] {
        let rows = read(format!("{header}\n1,2,3,0.5,255,0,0"), Layout::SPHERES);
        assert_eq!(rows, Ok(vec![SPHERES[0]]));
    }
}

#[test]
fn only_a_row_that_sums_up_is_a_total() {
    let table = |row| format!("n,x,y,z\na,1,2,0\nb,2,2,1\nc,2,5,1\n{row}\nd,7,7,7\n");
    for row in ["Total,5,9,2", "Mean,1.67,3,0.67", "Summe,5.01,9,2"] {
        assert!(read(table(row), Layout::POINTS).unwrap_err().contains("line 5: "), "{row}");
    }
    for row in ["Total,5,9,3", "mean,0,0,0"] {
        assert_eq!(read(table(row), Layout::POINTS).unwrap().len(), 5);
    }
    assert_eq!(read("x,y,z,fit\n1,1,1,mean\n1,1,1,mean", Layout::POINTS).unwrap().len(), 2);
}
