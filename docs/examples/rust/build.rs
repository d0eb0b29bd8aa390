//! Compiles the C half. A project with dependencies would use the `cc` crate.
use std::{env, process::Command};

fn run(command: &mut Command) {
    assert!(command.status().expect("cannot start").success());
}

fn main() {
    let out = env::var("OUT_DIR").expect("Cargo sets OUT_DIR");
    let object = format!("{out}/shout.o");
    let mut compiler = Command::new("cc");

    if env::var_os("CARGO_FEATURE_OVERFLOW").is_some() {
        compiler.arg("-DOVERFLOW");
    }
    run(compiler.args(["-g", "-fPIC", "-c", "src/shout.c", "-o", &object]));
    run(Command::new("ar").args(["rcs", &format!("{out}/libshout.a"), &object]));
    println!("cargo:rustc-link-search={out}");
    println!("cargo:rustc-link-lib=static=shout");
    println!("cargo:rerun-if-changed=src/shout.c");
}
