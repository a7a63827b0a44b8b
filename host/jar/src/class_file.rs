//! Writes the class file (Java Virtual Machine Specification, chapter 4) that `javac` would for:
//!
//! ```java
//! @Description(name = "strip", value = "...", extended = "...")
//! @UDFType(deterministic = true)
//! public final class Strip extends wasmudf.hive.ScalarFunction {
//!   public Strip() { super("SHA-256", "strip"); }
//! }
//! ```
//!
//! A plugin's text goes only into constants, so it cannot become code.

use wasm_udf_host::{Function, FunctionKind};

use crate::Help;

const JAVA_8: u16 = 52;
const PUBLIC: u16 = 0x0001;
const FINAL: u16 = 0x0010;
const SUPER: u16 = 0x0020;

// Tags of constants.
const UTF8: u8 = 1;
const INTEGER: u8 = 3;
const CLASS: u8 = 7;
const STRING: u8 = 8;
const METHOD: u8 = 10;
const NAME_AND_TYPE: u8 = 12;

// Instructions.
const ALOAD_0: u8 = 0x2a;
const LDC_W: u8 = 0x13;
const INVOKESPECIAL: u8 = 0xb7;
const RETURN: u8 = 0xb1;

/// A constant holds 65,535 bytes, and Java's own form of UTF-8 takes up to twice as many.
const MAX_TEXT_BYTES: usize = u16::MAX as usize / 2;

/// `path` is the class's name with `/` for each dot.
pub fn generate(path: &str, function: &Function) -> Vec<u8> {
    let mut pool = Pool::default();
    let class = pool.class(path);
    let parent = pool.class(match function.kind() {
        FunctionKind::Scalar => "wasmudf/hive/ScalarFunction",
        FunctionKind::Table => "wasmudf/hive/TableFunction",
        FunctionKind::Aggregate => "wasmudf/hive/AggregateFunction",
    });
    let (interfaces, fields, methods, attributes) = (0, 0, 1, 1);
    let body = [
        words(&[
            PUBLIC | FINAL | SUPER,
            class,
            parent,
            interfaces,
            fields,
            methods,
        ]),
        constructor(&mut pool, parent, function),
        words(&[attributes]),
        annotations(&mut pool, function),
    ];
    [
        words(&[0xcafe, 0xbabe, 0, JAVA_8, pool.count + 1]),
        pool.bytes,
        body.concat(),
    ]
    .concat()
}

fn constructor(pool: &mut Pool, parent: u16, function: &Function) -> Vec<u8> {
    let name = pool.text("<init>");
    let parent_type = pool.text("(Ljava/lang/String;Ljava/lang/String;)V");
    let parent_signature = pool.add(NAME_AND_TYPE, &words(&[name, parent_type]));
    let parent_constructor = pool.add(METHOD, &words(&[parent, parent_signature]));
    let instructions = [
        vec![ALOAD_0],
        tagged(LDC_W, pool.string(function.plugin_sha256())),
        tagged(LDC_W, pool.string(function.name())),
        tagged(INVOKESPECIAL, parent_constructor),
        vec![RETURN],
    ];
    let (stack, locals, handlers, attributes) = (3, 1, 0, 0);
    let code = [
        words(&[stack, locals]),
        sized(&instructions.concat()),
        words(&[handlers, attributes]),
    ];
    [
        words(&[PUBLIC, name, pool.text("()V"), 1, pool.text("Code")]),
        sized(&code.concat()),
    ]
    .concat()
}

fn annotations(pool: &mut Pool, function: &Function) -> Vec<u8> {
    let help = Help::of(function);
    let texts = [
        ("name", function.name()),
        ("value", &help.summary),
        ("extended", &help.details),
    ];
    let mut content = words(&[
        2,
        pool.text("Lorg/apache/hadoop/hive/ql/exec/Description;"),
        texts.len() as u16,
    ]);
    for (element, text) in texts {
        content.extend(words(&[pool.text(element)]));
        content.extend(tagged(b's', pool.text(text)));
    }
    content.extend(words(&[
        pool.text("Lorg/apache/hadoop/hive/ql/udf/UDFType;"),
        1,
        pool.text("deterministic"),
    ]));
    content.extend(tagged(
        b'Z',
        pool.add(INTEGER, &u32::from(!function.is_volatile()).to_be_bytes()),
    ));
    [
        words(&[pool.text("RuntimeVisibleAnnotations")]),
        sized(&content),
    ]
    .concat()
}

fn words(values: &[u16]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_be_bytes())
        .collect()
}

fn tagged(tag: u8, constant: u16) -> Vec<u8> {
    [vec![tag], words(&[constant])].concat()
}

fn sized(content: &[u8]) -> Vec<u8> {
    [&(content.len() as u32).to_be_bytes(), content].concat()
}

/// The constants, which are numbered from 1.
#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    count: u16,
}

impl Pool {
    fn add(&mut self, tag: u8, content: &[u8]) -> u16 {
        self.bytes.push(tag);
        self.bytes.extend(content);
        self.count += 1;
        self.count
    }

    fn text(&mut self, text: &str) -> u16 {
        let encoded = simd_cesu8::mutf8::encode(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)]);
        self.add(UTF8, &[&words(&[encoded.len() as u16]), &*encoded].concat())
    }

    fn class(&mut self, path: &str) -> u16 {
        let name = self.text(path);
        self.add(CLASS, &words(&[name]))
    }

    fn string(&mut self, text: &str) -> u16 {
        let content = self.text(text);
        self.add(STRING, &words(&[content]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_fits_a_constant() {
        for piece in ["\0", "a", "é", "😀"] {
            let mut pool = Pool::default();
            pool.text(&piece.repeat(70_000));
            let (header, content) = pool.bytes.split_at(3);
            assert_eq!(
                usize::from(u16::from_be_bytes([header[1], header[2]])),
                content.len()
            );
            assert!(
                content.iter().all(|byte| (1..0xf0).contains(byte)),
                "not Java's UTF-8: {piece:?}"
            );
        }
    }
}
