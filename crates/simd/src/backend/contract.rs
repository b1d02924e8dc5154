//! What every back end must do, checked against plain numbers.

use crate::{Floats, Floats8, Isa, Lanes, Mask, OCTET, Simd, Simd8, vectorize};

const RAMP: [f32; 16] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

fn list(lanes: impl Floats) -> Vec<f32> {
    lanes.to_array().as_ref().to_vec()
}

fn any_width<S: Simd>(s: S) {
    let each = |value: &dyn Fn(usize) -> f32| Vec::from_iter((0..S::WIDTH).map(value));
    let (nan, one, ramp) = (s.splat(f32::NAN), s.splat(1.0), s.load_from(&RAMP));
    assert_eq!([list(nan.min(one)), list(nan.max(one))], [list(one), list(one)]);
    assert!(list(one.min(nan)).iter().chain(&list(one.max(nan))).all(|x| x.is_nan()));
    assert_eq!((nan.lt(one) | nan.le(one) | nan.eq(nan)).bits(), 0);
    assert_eq!([(-s.splat(0.0)).sign_bits(), (-s.splat64(0.0)).sign_bits()], [S::ALL; 2]);
    assert_eq!((ramp.least(), ramp.greatest()), (0.0, RAMP[S::WIDTH - 1]));
    assert_eq!(list(s.narrow((-s.widen(ramp * ramp)).abs().sqrt())), list(ramp));
    assert_eq!(
        list(ramp.mul_add(ramp, ramp.mul_sub(one, one))),
        each(&|i| (i * i + i) as f32 - 1.0)
    );

    for bits in (0..1000).map(|i| (i * 40_503) & S::ALL).chain([S::ALL]) {
        let (mask, has) = (s.mask(bits), |lane: usize| bits >> lane & 1 != 0);
        assert_eq!([mask.bits(), (!mask).bits()], [bits, !bits & S::ALL]);
        assert_eq!(mask.and_not(s.mask(0x5a5a)).bits(), bits & !0x5a5a);
        assert_eq!(ramp.nan_where(mask).eq(ramp).bits(), !bits & S::ALL);
        assert_eq!(list(mask.select(ramp, one)), each(&|i| if has(i) { RAMP[i] } else { 1.0 }));
        assert_eq!(list(ramp.zero_unless(mask)), each(&|i| if has(i) { RAMP[i] } else { 0.0 }));

        let (kept, mut written) =
            (Vec::from_iter((0..S::WIDTH).filter(|&i| has(i)).map(|i| RAMP[i])), RAMP);
        s.compress_into(ramp, bits, &mut written);
        assert_eq!(written[..kept.len()], kept);

        let (signed, zero) = (s.widen(mask.select(-one, one)), s.splat64(0.0));
        assert_eq!(
            [signed.lt(zero).bits(), signed.sign_bits(), (!zero.le(signed)).bits()],
            [bits; 3]
        );
        let chosen = signed.lt(zero).select(s.widen(ramp), zero);
        assert_eq!(chosen.eq(s.widen(ramp).zero_unless(signed.lt(zero))).bits(), S::ALL);
        assert_eq!(list(s.narrow(chosen)), list(ramp.zero_unless(mask)));
    }

    let indices =
        s.load_from(&RAMP.map(|x| f32::from_bits((5 * x as u32 + 3) << 4))).shift_right(4);
    assert_eq!(list(ramp.permute(indices)), each(&|i| RAMP[(5 * i + 3) % S::WIDTH]));
    let vees = std::array::from_fn(|i| {
        (ramp - s.splat((2 * i % S::WIDTH) as f32)).abs() + s.splat(RAMP[i])
    });
    assert_eq!(list(s.least_of_each(vees)), RAMP[..OCTET]);

    let joined = s.join(|i| s.eight().load_from(&RAMP[OCTET * i..]));
    assert_eq!(list(joined), list(ramp));
    (0..S::OCTETS).for_each(|i| assert_eq!(list(s.octet(ramp, i)), RAMP[OCTET * i..][..OCTET]));

    let rows = std::array::from_fn(|row| ramp + s.splat(100.0 * row as f32));
    for (column, lanes) in S::F::transpose(rows).into_iter().enumerate() {
        assert_eq!(list(lanes), each(&|i| (100 * (i % OCTET) + i / OCTET * OCTET + column) as f32));
    }
}

fn eight_lanes<S: Simd8>(s: S) {
    let ramp = s.load_from(&RAMP);
    assert_eq!(ramp.swap_halves().to_integers(), [4, 5, 6, 7, 0, 1, 2, 3]);
    let indices =
        s.load(&[0x70, 0x20, 0x21, 0, 0x10, 0x30, 0xc0, 0x50].map(f32::from_bits)).shift_right(4);
    assert_eq!(ramp.permute(indices).to_integers(), [7, 2, 2, 0, 1, 3, 4, 5]);
    assert_eq!(S::F::permute_mask(s.mask(0b1000_0100), indices), 0b111);
    for bits in 0..=S::ALL {
        let kept = Vec::from_iter((0..OCTET).filter(|&i| bits >> i & 1 != 0).map(|i| RAMP[i]));
        assert_eq!(list(s.compress(ramp, bits))[..kept.len()], kept);
    }
    let (signed, two) = (ramp - s.splat(3.0), s.splat(2.0));
    assert_eq!(list(signed.quick_max(two)), list(signed.max(two)));
    assert_eq!(list(signed.quick_min(two)), list(signed.min(two)));
    assert_eq!([two.quick_le(signed), s.splat(0.0).quick_le(signed)], [0b1110_0000, 0b1111_1000]);
    assert_eq!(s.store64(s.load64(&[0.1; OCTET]) + s.widen(ramp))[7], 7.1);
}

#[test]
fn every_back_end_keeps_the_lane_contract() {
    assert_eq!(Isa::available().count() + 1, lanecast_core::Backend::available().len());
    for isa in Isa::available() {
        vectorize!(isa => |s| {
            any_width(s);
            any_width(s.wide());
            eight_lanes(s);
        });
    }
}
