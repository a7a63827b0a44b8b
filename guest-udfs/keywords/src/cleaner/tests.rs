use super::*;

const TERMS: &str = "darn\nheck\nass\nmen\ntaxi\ntax\nfail\ndon\nson of a gun\ngun dog\ns.o.b.\n\
                     69\nr&r\ncafé\nstraße\nчёрт\nοδός\nsık\n笨蛋\n💩\nextraordinary\n\"oh, bother\"";

/// Masks `row` in a column where the rows before and after it would join up with its words.
fn masked(masker: &mut Masker, row: &str) -> String {
    let column = format!("skipped, x{row}x");
    let offsets = [7, 10, 10, column.len() - 1, column.len()].map(|offset| offset as u32);
    let mut hidden = vec![false; column.len()];
    masker.find(&column, &offsets, |found| hidden[found].fill(true));
    hide(row, &hidden[10..])
}

fn hide(text: &str, hidden: &[bool]) -> String {
    text.char_indices()
        .map(|(at, c)| if hidden[at] { '*' } else { c })
        .collect()
}

/// Brackets mark what must be masked.
#[track_caller]
fn check(examples: &[&str]) {
    let mut masker = Masker::new(TERMS).unwrap();
    for example in examples {
        let parts = example
            .split(['[', ']'])
            .zip([false, true].into_iter().cycle());
        let hide = |part: &str| "*".repeat(part.chars().count());
        let expected: String = parts
            .map(|(part, hidden)| if hidden { hide(part) } else { part.into() })
            .collect();
        // Every offset, so that each example meets the edges of the sieve's windows.
        for padding in (0..70).map(|length| "\n".repeat(length)) {
            let text = padding.clone() + &example.replace(['[', ']'], "");
            assert_eq!(masked(&mut masker, &text), padding + &expected, "{example}");
        }
    }
}

#[test]
fn whole_words_match_in_any_case() {
    check(&[
        "",
        "[darn]",
        "fix this [DaRn] thing",
        "[darn] [darn],[heck]",
        "[EXTRAORDINARY]",
    ]);
    check(&[
        "[ЧЁРТ]!",
        "[ΟΔΌΣ]",
        "[STRASSE] [Straße] [STRAẞE]",
        "[SIK] [sık] sik",
        "[ｄａｒｎ]",
    ]);
    check(&["[CAFÉ] [cafe\u{301}] cafe", "darń darn\u{301}"]);
}

#[test]
fn parts_of_other_words_do_not_match() {
    check(&[
        "darning",
        "classic",
        "check",
        "undarn",
        "darn2",
        "extraordinaryy",
        "édarn",
        "чёртов",
    ]);
    check(&[
        "cl@ssic cl@ss cl4ss",
        "darn!ng darn1ng",
        "$heck",
        "darn@",
        "darn\u{ad}ing",
        "fall",
    ]);
}

#[test]
fn nothing_matches_across_words() {
    check(&[
        "radar network",
        "dar n",
        "d arn",
        "da rn",
        "d a rn",
        "as s",
        "a ss",
        "me n",
        "he ck",
    ]);
    check(&[
        "my son. Of a gun I know nothing",
        "sonof a gun",
        "d, a, r, n",
    ]);
}

#[test]
fn punctuation_stays() {
    check(&[
        "[darn]!",
        "[darn]!!!what",
        "([darn])",
        "'[darn]'",
        "@[darn]",
        "[darn]-it",
        "a_[darn]",
    ]);
    check(&[
        "[darn]|[heck]+[darn]",
        "[tax]!",
        "❤️[darn]",
        "“[darn]”",
        "[darn]²",
        "[darn]—[heck]",
    ]);
}

#[test]
fn an_apostrophe_joins_a_word_unless_a_clitic_follows() {
    check(&[
        "don't don’t",
        "o'heck",
        "[darn]'s [DARN]’S",
        "[darn]'d",
        "darn'sy",
    ]);
}

#[test]
fn look_alikes_match_but_numbers_do_not() {
    check(&["[d4rn] [d@rn] [h3ck] [h€ck]", "[a$$] [@ss] [a55]"]);
    check(&["[fa1l] [fai1] [f4!|]", "[da\u{200d}rn]"]);
    check(&[
        "455",
        "4 5 5",
        "4.55",
        "@55",
        "45s",
        "took 4.5 s",
        "[69] 169 gg",
    ]);
}

#[test]
fn spelled_out_terms_match() {
    check(&[
        "[d a r n]",
        "[D.A.R.N].",
        "[d. a. r. n]. it",
        "[d-4-r-n]",
        "[d a.r n]",
        "[ч ё р т]",
    ]);
    check(&[
        "[d a r n]  [h e c k]",
        "[d.a.r.n] [h.e.c.k]",
        "[d a r n] !",
        "[c a f e\u{301}]",
    ]);
}

#[test]
fn parts_of_spelled_out_words_do_not_match() {
    check(&[
        "d a r n i n g",
        "c.l.a.s.s.i.c",
        "c h e c k it",
        "d a r n ! n g",
        "d a.r n-e d",
    ]);
    check(&[
        "a m e n",
        "\"a m e n!\"",
        "say a.m.e.n now",
        "[t a x i]",
        "m e n 0",
        "it's o b",
    ]);
}

#[test]
fn one_letter_words_may_stand_beside_a_spelled_out_term() {
    check(&[
        "what a [d a r n] mess",
        "a [d a r n] mess",
        "oh, a [d a r n]",
        "x [d.a.r.n] y",
    ]);
    check(&[
        "[d a r n] I forgot",
        "[d a r n] I'm late",
        "it's [d a r n] hot",
        "[d a r n] 2 times",
    ]);
    check(&["am I a [d a r n] fool"]);
}

#[test]
fn phrases_match_and_may_overlap() {
    check(&[
        "you [son of a gun]!",
        "[Son  of\na GUN]",
        "[son-of-a-gun]",
        "son of a gunner",
    ]);
    check(&[
        "[s.o.n o.f a g.u.n]",
        "[s o n o f a g u n]",
        "[son of a g u n]",
        "[Oh, bother]",
    ]);
    check(&["[son of a gun dog]"]);
}

#[test]
fn terms_need_not_be_plain_words() {
    check(&[
        "[S.O.B]. [s o b]",
        "sob",
        "s o b e r",
        "[R&R] r&rs",
        "a[💩]b",
        "你是[笨蛋]吗",
        "这[darn]东西",
    ]);
}

#[test]
fn a_file_may_be_untidy() {
    let mut masker =
        Masker::new("\n  Darn \r\n\r\n\"heck\",,\r\u{feff}drat;\ndarn\n\"1,000 curses\"").unwrap();
    assert_eq!(
        masked(&mut masker, "darn heck drat 1,000 curses"),
        "**** **** **** ************"
    );
    assert_eq!(
        masked(&mut Masker::new("").unwrap(), "darn é 4"),
        "darn é 4"
    );
}

#[test]
fn a_doubtful_line_is_named() {
    for line in [
        "darn,heck",
        "darn, heck",
        "darn; 1",
        "darn|heck",
        "\"darn\", \"heck\"",
        "darn\t3",
        "\"a\";\"b\"",
        "---",
        &"x".repeat(201),
    ] {
        let error = Masker::new(&format!("gosh\r\n\r\n{line}")).err().unwrap();
        assert!(error.starts_with("line 3 "), "{error}");
    }
}

#[test]
fn the_sieve_hides_no_match() {
    let words =
        "darn\nass\nmen\namen\nssa\nextraord\nextraordinary\ni\n69\nчёрт\nsık\nsik\ncafé\nb.o.b.";
    let others =
        "d a r n s m e 4 ! @ ' . , - é I SIK \u{301} \u{ad} 好 € ｄarn d_a_r_n a·s·s a.m.e.n 😀";
    let mut random = fastrand::Rng::with_seed(2);
    for terms in [TERMS, words] {
        let mut masker = Masker::new(terms).unwrap();
        let pieces: Vec<_> = terms
            .lines()
            .chain(others.split(' '))
            .chain([
                "a s s",
                "m e n",
                "D A R N",
                "d.a.r.n",
                "e x t r a o r d",
                "s s a",
            ])
            .collect();
        let mut matches = 0;
        for _ in 0..40 {
            let (mut text, mut offsets, mut expected) = (String::new(), vec![0], Vec::new());
            for _ in 0..random.usize(1..300) {
                let count = random.usize(..12);
                let piece = |_| {
                    [
                        pieces[random.usize(..pieces.len())],
                        ["", " ", " "][random.usize(..3)],
                    ]
                };
                let row: String = (0..count).flat_map(piece).collect();
                let mut hidden = vec![false; row.len()];
                for (start, _) in row.char_indices() {
                    if let Some(end) = masker.longest_match(&row, start) {
                        hidden[start..end].fill(true);
                        matches += 1;
                    }
                }
                expected.push(hide(&row, &hidden));
                text += &row;
                offsets.push(text.len() as u32);
            }
            let mut out = ColumnWriter::default();
            masker.mask(&text, &offsets, &mut out);
            assert_eq!(out.rows().count(), expected.len());
            for ((ours, expected), ends) in out.rows().zip(&expected).zip(offsets.windows(2)) {
                let row = &text[ends[0] as usize..ends[1] as usize];
                assert_eq!(ours, Some(&**expected), "{row:?}");
            }
        }
        assert!(matches > 3000);
    }
}
