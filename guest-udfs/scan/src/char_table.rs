use std::cell::OnceCell;

const PAGE: usize = 256;
const PAGES: usize = char::MAX as usize / PAGE + 1;

type Page<T> = Box<[OnceCell<T>; PAGE]>;

/// Remembers a function of a character. Unicode's own tables take a search for each question,
/// while real text repeats few characters.
pub struct CharTable<T> {
    pages: Box<[OnceCell<Page<T>>]>,
    describe: fn(char) -> T,
}

impl<T> CharTable<T> {
    /// A table that calls `describe` at most once for each character.
    pub fn new(describe: fn(char) -> T) -> Self {
        let pages = (0..PAGES).map(|_| OnceCell::new()).collect();
        Self { pages, describe }
    }

    /// What `describe` gives for `c`.
    #[inline(always)]
    pub fn get(&self, c: char) -> &T {
        let page = self.pages[c as usize / PAGE].get();
        match page.and_then(|page| page[c as usize % PAGE].get()) {
            Some(known) => known,
            None => self.learn(c),
        }
    }

    #[cold]
    #[inline(never)]
    fn learn(&self, c: char) -> &T {
        let empty = || Box::new([const { OnceCell::new() }; PAGE]);
        let page = self.pages[c as usize / PAGE].get_or_init(empty);
        page[c as usize % PAGE].get_or_init(|| (self.describe)(c))
    }
}
