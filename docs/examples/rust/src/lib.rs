//! A safe wrapper of a C function.
use std::ffi::{c_void, CStr, CString};
use std::os::raw::c_char;

extern "C" {
    fn shout(text: *const c_char) -> *mut c_char;
    fn free(block: *mut c_void);
}

pub fn exclaim(text: &str) -> Option<String> {
    let text = CString::new(text).ok()?;

    // SAFETY: shout() reads a string, and returns one from malloc() that is ours, or null.
    unsafe {
        let result = shout(text.as_ptr());
        let copy = CStr::from_ptr(result.as_ref()?).to_string_lossy().into_owned();

        if !cfg!(feature = "leak") {
            free(result.cast());
        }
        Some(copy)
    }
}

#[test]
fn adds_a_mark() {
    assert!(exclaim("hello").expect("no memory").starts_with("hello"));
}
