// bug [bug]: reads a vector's last byte, or the one after it.
use std::collections::BTreeMap;

fn main() {
    let worker = std::thread::spawn(|| {
        let words: BTreeMap<_, _> = (0..200).map(|i| (format!("{i:x}"), i)).collect();
        words.values().sum::<i32>()
    });
    std::panic::set_hook(Box::new(|_| {}));
    let caught = std::panic::catch_unwind(|| panic!("unwound")).is_err();
<<<<<<< Updated upstream
    let bytes = vec![1u8; 12 + usize::from(caught)];
    let offset = 11 + std::env::args().count();
    unsafe { bytes.as_ptr().add(offset).read_volatile() };
=======
    let bytes = vec![1u8; 13];
    // Debian 12's rustc has no black_box.
    let start = unsafe { std::ptr::read_volatile(&bytes.as_ptr()) };
    let offset = 11 + std::env::args().count();
    unsafe { start.add(offset).read_volatile() };
>>>>>>> Stashed changes
    println!("{} {caught}", worker.join().unwrap());
}
