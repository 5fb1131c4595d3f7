//! Values as people paste them.

use isowalk::{Design, SeededRng, parse_integer};

use super::*;

#[test]
fn every_form_of_an_element() {
    let field = fp2(431);
    let forms: [(&[&str], [u32; 2]); 8] = [
        (
            &["3*i + 5", "3 i + 5", "0x5 + 0x3*u", "[5, 3]", "(5, 3)", "5+i*3", "3I+5", "2+3+3·i"],
            [5, 3],
        ),
        (&["430*i", "-i", "−i", "- 1*i", "0 + -i", "(2^4*3^3-2)*i", "[0, -1]"], [0, 430]),
        (&["i + 1", "1 - -i", "((i + 1))", "x+1", "\ti +\n1\r\n"], [1, 1]),
        (&["(329*i+423)", "329i + 423"], [423, 329]),
        (&["149*z2 + 34", "149 z2 + 34"], [34, 149]),
        (&["0x3a", "58", "[58]", "0X3a"], [58, 0]),
        (&["0x3*a", "0x3 a", "0x3i"], [0, 3]),
        (&["0", "431", "i - i"], [0, 0]),
    ];
    for (texts, coordinates) in forms {
        for text in texts {
            let found = field.parse_vartime(text).unwrap().coordinates_vartime();
            assert_eq!(found, coordinates.map(n), "{text}");
        }
    }
    let malformed =
        ["", "+", "3 +", "i*i", "i^2", "3 4", "1e5", "p-1", "0x", "i + u", "(i", "[1, 2, 3]"];
    for text in malformed.into_iter().chain(["2*(i+1)", "1 : 2", "é", "[1,]", "1/2", ")(", "i/2"])
    {
        refused(field.parse_vartime(text), "is no element of Fp2(431, x^2+1)");
    }
    refused(field.parse_vartime("1,000"), "a list needs brackets");
    refused(fp(431).parse_vartime("3*i"), "Fp has no generator");
    refused(field.parse_vartime("9^9^9*i"), "past the limit");
    refused(field.parse_vartime(&format!("{}1{}", "(".repeat(99), ")".repeat(99))), "64 levels");
    refused(field.parse_vartime(&"1+".repeat(1 << 16)), "64 KiB");
}

#[test]
fn every_form_of_a_point() {
    let curve = montgomery(&fp2(431), "329*i + 423");
    let printed = "(100*i + 248 : 304*i + 199 : 1)";
    let others =
        ["(100*i + 248, 304*i + 199)", "[100*i + 248, 304*i + 199]", "[[248, 100], [199, 304]]"];
    for text in others.into_iter().chain([printed, "(200*i + 65 : 177*i + 398 : 2)"]) {
        assert_eq!(curve.parse_point(text).unwrap().to_string(), printed);
    }
    for text in ["(0 : 1 : 0)", "[0]", "(0, 5, 0)"] {
        assert_eq!(curve.parse_point(text).unwrap().to_string(), "(0 : 1 : 0)");
    }
    for text in ["", "(1)", "(0 : 0)", "(1, 2, 3, 4)", "(1, y)", "(0, 0"] {
        refused(curve.parse_point(text), "is no point");
    }
    refused(curve.parse_point("(0 : 0 : 0)"), "the only point with Z = 0");
}

#[test]
fn a_point_from_another_modulus_says_so() {
    let sage = Design::default().fp2(&n(431), Some(&"x^2 + 430*x + 7".parse().unwrap())).unwrap();
    let point = montgomery(&sage, "6").random_point(&mut SeededRng::new(b"", "")).unwrap();
    refused(montgomery(&fp2(431), "6").parse_point(&point.to_string()), "its modulus may differ");
}

#[test]
fn the_sentence_for_a_curve() {
    let sentences = [
        (fp2(431), "y^2 = x^3 + (329*i+423)*x^2 + x over Finite Field in i of size 431^2"),
        (fp2(431), "y^2 = x^3 + 5*i*x^2 + i*x + (i+1) over Finite Field in i of size 431^2"),
        (fp(419), "y^2 = x^3 + x over Finite Field of size 419"),
        (fp(419), "y^2 = x^3 + x^2 + 418*x + 1 over Finite Field of size 419"),
    ];
    for (field, rest) in sentences {
        let sentence = format!("Elliptic Curve defined by {rest}");
        assert_eq!(Curve::parse(&field, &sentence).unwrap().to_string(), sentence);
        refused(Curve::parse(&fp(431), &sentence), "unlike Fp(431)");
    }
    let field = fp2(431);
    for text in
        ["y² = x³ − 6x² + x", "y^2=x+x**3+425*x^2 over GF(431^2)", "y^2 = x^3\n - 0x6*x^2 + x"]
    {
        assert_eq!(Curve::parse(&field, text).unwrap(), montgomery(&field, "-6"));
    }
    let malformed =
        ["", "y^2 + y = x^3", "y^2 = 2*x^3 + x", "y^2 = x^3 + x*x", "y^2 = x^4 + x^3 + 1"];
    for text in
        malformed.into_iter().chain(["y^2 = x^3 + (x+1)", "y^2 = x^3 + x over Rational Field"])
    {
        refused(Curve::parse(&field, text), "is no curve");
    }
}

#[test]
fn printed_values_parse_back() {
    let large = Field::fp2(&parse_integer("2^216*3^137-1").unwrap()).unwrap();
    let mut rng = SeededRng::new(b"printed", "");
    for field in [fp(5), fp2(5), fp2(7), fp2(433), large] {
        for _ in 0..100 {
            let [a2, a4, a6] = [0; 3].map(|_| field.random_element_vartime(&mut rng).unwrap());
            assert_eq!(field.parse_vartime(&a2.to_string_vartime()).unwrap(), a2);
            let Ok(curve) = Curve::new(&a2, &a4, &a6) else { continue };
            assert_eq!(Curve::parse(&field, &curve.to_string()).unwrap(), curve);
            let point = curve.random_point(&mut rng).unwrap();
            assert_eq!(curve.parse_point(&point.to_string()).unwrap(), point);
        }
    }
}
