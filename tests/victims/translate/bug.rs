// bug [bug]: reads a vector's last byte, or the one after it.
use std::collections::BTreeMap;

fn main() {
    let worker = std::thread::spawn(|| {
        let words: BTreeMap<_, _> = (0..200).map(|i| (format!("{i:x}"), i)).collect();
        words.values().sum::<i32>()
    });
    std::panic::set_hook(Box::new(|_| {}));
    let caught = std::panic::catch_unwind(|| panic!("unwound")).is_err();
    let bytes = std::hint::black_box(vec![1u8; 13]);
    let offset = 11 + std::env::args().count();
    std::hint::black_box(unsafe { *bytes.as_ptr().add(offset) });
    println!("{} {caught}", worker.join().unwrap());
}
