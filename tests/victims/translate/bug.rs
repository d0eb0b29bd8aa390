// bug [bug]: reads a vector's last byte, or the one after it.
use std::collections::BTreeMap;

fn main() {
    let worker = std::thread::spawn(|| {
        let words: BTreeMap<_, _> = (0..200).map(|i| (format!("{i:x}"), i)).collect();
        words.values().sum::<i32>()
    });
    std::panic::set_hook(Box::new(|_| {}));
    let caught = std::panic::catch_unwind(|| panic!("unwound")).is_err();
    let bytes = vec![1u8; 12 + usize::from(caught)];
    let offset = 11 + std::env::args().count();
    unsafe { bytes.as_ptr().add(offset).read_volatile() };
    println!("{} {caught}", worker.join().unwrap());
}
