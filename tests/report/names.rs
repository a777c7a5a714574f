// Functions whose symbols use most of Rust's mangling. It is compiled, but never run.
use std::collections::HashMap;
use std::fmt::Debug;

fn show(value: impl Debug) {
    println!("{value:?}");
}

mod größe {
    #[inline(never)]
    pub fn 大きさ<T: ?Sized>() -> usize {
        std::any::type_name::<T>().len()
    }
}

#[inline(never)]
fn constants<const N: i32, const B: bool, const C: char>() -> i32 {
    N + B as i32 + C as i32
}

fn main() {
    use größe::大きさ as size;
    show(size::<(u8,)>() + size::<[(i64, &mut str); 3]>() + size::<*const [f32]>());
    show(size::<for<'a> unsafe extern "C" fn(&'a u8, *mut ()) -> &'a u128>());
    show(size::<dyn Iterator<Item = Box<dyn Fn(usize) -> bool + Send>>>());
    show(constants::<-7, true, 'x'>());
    let mut map: HashMap<String, Box<dyn Debug>> = HashMap::new();
    map.extend(std::env::args().map(|word| (word, Box::new(1) as _)));
    show(map);
}
