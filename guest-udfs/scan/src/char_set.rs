use crate::word_at;

const UNKNOWN: u8 = 0;
const OUT: u8 = 2;
const IN: u8 = 3;

/// Remembers which characters of two or three bytes pass a test, and asks about many with no branch
/// on their length. Longer ones count as members.
#[derive(Default)]
pub struct CharSet(Option<Box<[u8; 1 << 16]>>);

impl CharSet {
    /// Those bits of `first_bytes` at which a member starts in `text`. Each bit marks the first byte
    /// of a character beyond ASCII.
    #[inline(never)]
    pub fn members(
        &mut self,
        text: &[u8],
        mut first_bytes: u64,
        test: &dyn Fn(char) -> bool,
    ) -> u64 {
        let known = self.0.get_or_insert_with(|| {
            vec![UNKNOWN; 1 << 16]
                .try_into()
                .expect("the length is right")
        });
        let mut padded = [0; 72];
        let text = text.first_chunk().unwrap_or_else(|| {
            padded[..text.len()].copy_from_slice(text);
            &padded
        });
        let text: &[u8; 72] = text;
        let mut members = 0;
        while first_bytes != 0 {
            let at = first_bytes.trailing_zeros();
            let bytes = word_at(&text[at as usize..][..8], 0) as u32;
            let two = (bytes & 0x1f) << 6 | bytes >> 8 & 0x3f;
            let three = two << 6 | bytes >> 16 & 0x3f;
            let code = std::hint::select_unpredictable(bytes & 0x20 == 0, two, three);
            let verdict = match known.get_mut(code as usize) {
                Some(&mut UNKNOWN) => learn(&mut known[code as usize], code, test),
                Some(&mut verdict) => verdict,
                None => IN,
            };
            members |= u64::from(verdict & 1) << at;
            first_bytes &= first_bytes - 1;
        }
        members
    }
}

#[cold]
#[inline(never)]
fn learn(verdict: &mut u8, code: u32, test: &dyn Fn(char) -> bool) -> u8 {
    *verdict = if char::from_u32(code).is_some_and(test) {
        IN
    } else {
        OUT
    };
    *verdict
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_those_that_pass_and_the_longest() {
        let mut set = CharSet::default();
        for c in ('\u{80}'..'\u{11000}').chain('\u{80}'..'\u{900}') {
            let test = |c: char| (c as u32).is_multiple_of(3);
            let found = set.members(format!("ab{c}").as_bytes(), 0b100, &test);
            assert_eq!(found, u64::from(test(c) || c.len_utf8() == 4) << 2, "{c:?}");
        }
    }
}
