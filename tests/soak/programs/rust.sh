# shellcheck shell=sh
need cargo
mkdir src
printf '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
cat >src/main.rs <<'END'
use std::{collections::HashMap, panic, process::Command, sync::mpsc, thread};

fn main() {
    let (sender, receiver) = mpsc::channel();
    for n in 0..4 {
        let sender = sender.clone();
        thread::spawn(move || sender.send((0..5000).map(|i| (i * n, i.to_string())).collect()));
    }
    drop(sender);
    let maps: Vec<HashMap<i32, String>> = receiver.iter().collect();
    panic::set_hook(Box::new(|_| ()));
    let caught = panic::catch_unwind(|| maps[9].len()).is_err();
    println!("{} {caught} {:?}", maps.len(), Command::new("true").status());
}
END
cargo run -q --offline
