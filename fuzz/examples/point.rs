//! Pasted curves and points: a curve on the first line, and a point of it on the others.

#![no_main]

use std::sync::LazyLock;

use isowalk::{Field, toolkit::Curve};

// So small that a changed point is often on its curve.
static FIELDS: LazyLock<[Field; 2]> =
    LazyLock::new(|| [Field::fp(&13u8.into()), Field::fp2(&7u8.into())].map(Result::unwrap));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (first, rest) = text.split_once('\n').unwrap_or(("y^2 = x^3 + x", text));
    for field in &*FIELDS {
        let Ok(curve) = Curve::parse(field, first) else { continue };
        assert_eq!(Curve::parse(field, &curve.to_string()).unwrap(), curve);
        let Ok(point) = curve.parse_point(rest) else { continue };
        assert_eq!(curve.parse_point(&point.to_string()).unwrap(), point);
        let isogeny = curve.isogeny(std::slice::from_ref(&point)).unwrap();
        assert!(isogeny.evaluate(&point).unwrap().is_zero());
    }
});
