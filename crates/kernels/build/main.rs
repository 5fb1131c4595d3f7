//! Writes the `adx` back end: one set of assembly routines for each limb count.

mod asm;
mod fused;
mod inline;
mod linear;
mod polynomials;
mod products;
mod rows;

use std::{env, fs, path::Path};

const MAX_LIMBS: usize = 32;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    let mut source = String::new();
    let mut table = String::new();
    for n in 1..=MAX_LIMBS {
        let routines = [linear::routines(n), products::routines(n)].concat();
        let fields: String =
            routines.iter().map(|r| format!("{}: {}, ", r.name, r.symbol())).collect();
        let short = n <= fused::MAX_LIMBS;
        let golden = Vec::from_iter(short.then(|| products::golden(n)));
        let fused = (0..n).filter(|_| short).map(|z| fused::subroutines(n, z));
        let fused: Vec<_> = fused.collect();
        let names = |all: &[asm::Routine]| {
            format!("[{}]", Vec::from_iter(all.iter().map(asm::Routine::symbol)).join(", "))
        };
        table += &format!(
            "Entry {{ routines: Routines {{ {fields}golden: {} }}, fused: &[{}], \
             reduce_any: reduce_any_{n}, reduce_friendly: reduce_friendly_{n} }},\n",
            golden.first().map_or("None".into(), |pair| format!("Some({})", names(pair))),
            fused.iter().map(|all| names(all)).collect::<Vec<_>>().join(", "),
        );
        let all = [routines, golden.concat(), rows::subroutines(n), fused.concat()].concat();
        source.extend(all.iter().map(asm::Routine::to_rust));
    }
    source += &format!("static TABLE: [Entry; {MAX_LIMBS}] = [\n{table}];\n");
    let out = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("inline.rs"), inline::source())?;
    fs::write(Path::new(&out).join("polynomials.rs"), polynomials::source())?;
    fs::write(Path::new(&out).join("adx.rs"), source)
}
