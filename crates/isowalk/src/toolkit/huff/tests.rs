//! Every Huff curve over tiny prime fields, against Weierstrass arithmetic on plain integers.

use super::HuffCurve;
use crate::{Element, Field};

/// y^2 = x^3 + a2·x^2 + a4·x over Fp.
#[derive(Clone, Copy)]
struct Plain {
    p: i64,
    a2: i64,
    a4: i64,
}

impl Plain {
    fn div(self, a: i64, b: i64) -> i64 {
        (0..self.p).find(|q| (q * b - a) % self.p == 0).unwrap()
    }

    fn sum(self, [x1, y1, z1]: [i64; 3], [x2, y2, z2]: [i64; 3]) -> [i64; 3] {
        let slope = match (z1 * z2, x1 == x2, (y1 + y2) % self.p) {
            (0, ..) => return if z1 == 0 { [x2, y2, z2] } else { [x1, y1, z1] },
            (_, true, 0) => return [0, 1, 0],
            (_, true, twice) => self.div(3 * x1 * x1 + 2 * self.a2 * x1 + self.a4, twice),
            _ => self.div(y2 - y1, x2 - x1),
        };
        let x = slope * slope - self.a2 - x1 - x2;
        [x, slope * (x1 - x) - y1, 1].map(|c| c.rem_euclid(self.p))
    }

    fn j(self) -> i64 {
        let Self { a2, a4, .. } = self;
        self.div(256 * (a2 * a2 - 3 * a4).pow(3), a4 * a4 * (a2 * a2 - 4 * a4))
    }
}

fn int(element: &Element) -> i64 {
    i64::try_from(&element.coordinates_vartime()[0]).unwrap()
}

fn ints<const K: usize>(elements: &[Element; K]) -> [i64; K] {
    elements.each_ref().map(int)
}

struct Case {
    curve: HuffCurve,
    plain: Plain,
    points: Vec<[Element; 3]>,
}

/// Calls `check` with each curve that is not singular, and all of its points.
fn for_each_curve(p: i64, mut check: impl FnMut(Case, &dyn Fn(i64) -> Element)) {
    let field = Field::fp(&p.unsigned_abs().into()).unwrap();
    let element = |n: i64| field.element(&[n.rem_euclid(p).unsigned_abs().into()]).unwrap();
    for (a, b, general) in (0..2 * p * p).map(|n| (n % p, n / p % p, n >= p * p)) {
        let make = if general { HuffCurve::general } else { HuffCurve::new };
        let (u, v) = if general { (a, b) } else { (a * a, b * b) };
        let curve = make(&element(a), &element(b));
        assert_eq!(curve.is_err(), u * v * (u - v) % p == 0);
        let Ok(curve) = curve else { continue };
        let (m, n) = if general { (1, 1) } else { (a, b) };
        let on_curve = |&[x, y, z]: &[i64; 3]| {
            (x * (a * y * y - m * z * z) - y * (b * x * x - n * z * z)) % p == 0
        };
        let plane = (0..p * p)
            .map(|i| [i % p, i / p, 1])
            .chain((0..p).map(|x| [x, 1, 0]))
            .chain([[1, 0, 0]]);
        let points = plane.filter(on_curve).map(|point| point.map(element)).collect();
        check(Case { curve, plain: Plain { p, a2: (u + v) % p, a4: u * v % p }, points }, &element);
    }
}

#[test]
fn the_group_law_is_that_of_the_weierstrass_form() {
    for (p, stride) in [(7, 1), (13, 7)] {
        for_each_curve(p, |Case { curve, plain, points }, _| {
            assert_eq!(ints(curve.curve().unwrap().coefficients()), [plain.a2, plain.a4, 0]);
            assert_eq!(int(&curve.j_invariant().unwrap()), plain.j());
            let image = |point| ints(&curve.point_to_curve(point).unwrap().projective());
            let affine = (0..p * p).map(|i| (i % p, i / p));
            let count =
                affine.filter(|(x, y)| (y * y - x * (x * x + plain.a2 * x + plain.a4)) % p == 0);
            assert_eq!(points.len(), count.count() + 1);
            let pairs = points.iter().flat_map(|a| points.iter().map(move |b| (a, b)));
            for (a, b) in pairs.step_by(stride) {
                let sum = curve.point_to_curve(&curve.add(a, b).unwrap()).unwrap();
                assert_eq!(ints(&sum.projective()), plain.sum(image(a), image(b)));
            }
            for point in &points {
                assert_eq!(ints(&curve.add(point, &curve.neg(point).unwrap()).unwrap()), [0, 0, 1]);
            }
        });
    }
}

#[test]
fn each_map_lands_on_its_curve_and_comes_back() {
    for p in [11, 13] {
        for_each_curve(p, |Case { curve, plain, points }, _| {
            let model = curve.curve().unwrap();
            assert_eq!(HuffCurve::from_curve(&model).unwrap().curve().unwrap(), model);
            for point in &points {
                let there = curve.point_to_curve(point).unwrap();
                assert_eq!(curve.point_from_curve(&there).unwrap(), *point);
            }
            let is_square = |c| (1..p).any(|root| root * root % p == c);
            let has_forms =
                !curve.is_general() || ints(curve.coefficients()).into_iter().all(is_square);
            assert_eq!([curve.montgomery().is_ok(), curve.edwards().is_ok()], [has_forms; 2]);
            let (Ok(montgomery), Ok(edwards)) = (curve.montgomery(), curve.edwards()) else {
                return;
            };
            let ([a, b], d) = (ints(&montgomery), int(&edwards));
            assert_eq!(Plain { p, a2: a, a4: 1 }.j(), plain.j());
            assert_eq!(
                HuffCurve::from_montgomery(&montgomery[0]).unwrap().montgomery().unwrap()[0],
                montgomery[0]
            );
            assert_eq!(HuffCurve::from_edwards(&edwards).unwrap().edwards().unwrap(), edwards);
            let mut at_infinity = 0;
            for point in &points {
                let there = curve.point_to_montgomery(point).unwrap();
                let ([u, v, z], [x, y, finite]) = (ints(&there), ints(point));
                assert_eq!((b * v * v * z - u * (u * u + a * u * z + z * z)) % p, 0);
                assert!(curve.is_general() || z * finite == 0 || u * x * y % p == 1);
                assert_eq!(curve.point_from_montgomery(&there).unwrap(), *point);
                let Ok(there) = curve.point_to_edwards(point) else {
                    at_infinity += 1;
                    continue;
                };
                let [x, y] = ints(&there);
                assert_eq!((x * x + y * y - 1 - d * x * x * y * y) % p, 0);
                assert_eq!(curve.point_from_edwards(&there).unwrap(), *point);
            }
            // d is a square, so both pairs of points at infinity are rational.
            assert_eq!(at_infinity, 4);
        });
    }
}

#[test]
fn the_two_isogeny_is_velus_with_the_kernel_at_the_origin() {
    for_each_curve(13, |Case { curve, plain, points }, element| {
        let Plain { p, a2, a4 } = plain;
        for [x, y, _] in points.iter().map(ints).filter(|[x, y, z]| x * y * z != 0) {
            let result = curve.two_isogeny(&[element(x * y), element(1)]);
            let Ok((codomain, image)) = result else { return assert!(curve.is_general()) };
            // The quotient is y^2 = x^3 - 2·a2·x^2 + (a2^2 - 4·a4)·x, where U goes to U + a2 + a4/U.
            // Scaling x by -1 turns it into the Weierstrass form of the codomain, whose U is a'·b'/w.
            let ([a, b], [w, z]) = (ints(curve.coefficients()), ints(&image));
            assert_eq!(
                ints(codomain.curve().unwrap().coefficients()),
                [2 * a2, a2 * a2 - 4 * a4, 0].map(|c| c.rem_euclid(p))
            );
            let u = plain.div(a * b, x * y);
            assert_eq!(((b * b - a * a) * z + (u + a2 + plain.div(a4, u)) * w) % p, 0);
        }
    });
}

#[test]
fn bad_requests_name_their_cause() {
    let (field, other) = (Field::fp(&13u8.into()).unwrap(), Field::fp(&11u8.into()).unwrap());
    let element = |n: u8| field.element(&[n.into()]).unwrap();
    let curve = HuffCurve::from_c(&element(2)).unwrap();
    let errors = [
        (curve.neg(&[1, 2, 1].map(element)).err(), "not on the curve"),
        (curve.neg(&[0, 0, 0].map(element)).err(), "not on the curve"),
        (curve.point_from_edwards(&[0, 2].map(element)).err(), "not on the curve"),
        (curve.point_from_montgomery(&[1, 0, 1].map(element)).err(), "not on the curve"),
        (HuffCurve::new(&element(2), &other.element(&[]).unwrap()).err(), "Fp(13) and Fp(11)"),
        (HuffCurve::from_montgomery(&element(3)).err(), "A^2 - 4 to be a square"),
        (HuffCurve::from_montgomery(&element(2)).err(), "singular"),
        (HuffCurve::from_edwards(&element(1)).err(), "singular"),
    ];
    for (error, message) in errors {
        assert!(error.as_ref().unwrap().to_string().contains(message), "{error:?}");
    }
}
