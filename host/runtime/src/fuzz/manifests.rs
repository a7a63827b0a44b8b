use arrow_array::new_null_array;
use rand::RngExt;
use rand::rngs::SmallRng;

use super::{any_type, damage, fuzz, pick};
use crate::contract::wire::{self, FieldResult, FunctionKind, Kind, Source};
use crate::contract::{data_type, manifest};
use crate::{Type, printable};

const ODD_NAMES: [&str; 12] = [
    "", "1st", "a b", "a'b", "a\"b", "..", "../a", "a\\b", "\x1b[2J", "a\nb", "\u{202e}", "F0",
];

#[test]
fn an_accepted_manifest_is_safe_to_print_splice_and_use() {
    fuzz(|random| {
        let functions = (0..random.random_range(1..4))
            .map(|_| function(random))
            .collect();
        let (name, version) = (name(random, "p"), name(random, "1."));
        let Ok(read) = manifest::read(wire::Manifest {
            name,
            version,
            functions,
            requires: vec![],
            properties: vec![],
        }) else {
            return false;
        };
        let is_bare = |name: &str| {
            !name.is_empty()
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        };
        assert!(is_bare(&read.name));
        for (position, function) in read.functions.iter().enumerate() {
            assert!(
                is_bare(&function.name)
                    && function
                        .aliases
                        .iter()
                        .flat_map(|alias| alias.split('.'))
                        .all(is_bare)
            );
            assert!(
                read.functions[..position]
                    .iter()
                    .all(|other| !other.name.eq_ignore_ascii_case(&function.name))
            );
            for signature in &function.overloads {
                let line = format!(
                    "{} {signature} {} {}",
                    read.version, signature.summary, signature.column_name
                );
                assert!(
                    printable(&line) == line
                        && !line.contains('\n')
                        && printable(&signature.details) == signature.details
                );
                assert!(
                    signature
                        .files
                        .iter()
                        .all(|file| std::path::Path::new(file).file_name() == Some(file.as_ref()))
                );
                assert!((0..6).all(|count| {
                    signature
                        .parameters_for(count)
                        .is_none_or(|given| given.len() == count)
                }));
                for data_type in signature
                    .parameters
                    .iter()
                    .map(|parameter| &parameter.data_type)
                    .chain([&signature.returns])
                {
                    let concrete = data_type.fill(&|_| Type::Text);
                    new_null_array(&concrete.to_arrow(), 2)
                        .to_data()
                        .validate_full()
                        .unwrap();
                    assert_eq!(Type::from_arrow(&concrete.to_arrow()).unwrap(), concrete);
                }
            }
        }
        true
    });
}

fn name(random: &mut SmallRng, stem: &str) -> String {
    match random.random_range(0..100) {
        0 => stem.repeat(300),
        1..4 => pick(random, &ODD_NAMES).into(),
        _ => format!("{stem}{}", random.random_range(0..6)),
    }
}

fn function(random: &mut SmallRng) -> wire::Function {
    let parameter = |random: &mut SmallRng| wire::Parameter {
        name: name(random, "x"),
        data_type: fields(random),
        source: if random.random_ratio(1, 8) {
            pick(random, &[Source::Constant, Source::File])
        } else {
            Source::Column
        },
        takes_null: random.random(),
        default: random
            .random_ratio(1, 8)
            .then(|| pick(random, &ODD_NAMES).into()),
        properties: vec![],
    };
    wire::Function {
        name: name(random, "f"),
        aliases: (0..random.random_range(0..2))
            .map(|_| name(random, "com.A"))
            .collect(),
        kind: pick(
            random,
            &[
                FunctionKind::Scalar,
                FunctionKind::Table,
                FunctionKind::Aggregate,
            ],
        ),
        parameters: (0..random.random_range(0..3))
            .map(|_| parameter(random))
            .collect(),
        variadic: random.random_ratio(1, 8),
        returns: fields(random),
        volatile: random.random(),
        files: (0..random.random_range(0..2))
            .map(|_| name(random, "file"))
            .collect(),
        summary: pick(random, &ODD_NAMES).into(),
        details: pick(random, &ODD_NAMES).into(),
        properties: vec![],
    }
}

fn fields(random: &mut SmallRng) -> Vec<FieldResult> {
    let field = |name: &str, kind| FieldResult {
        name: name.into(),
        kind,
        properties: vec![],
    };
    let sound = any_type(random, 2);
    let mut fields: Vec<_> = data_type::write(&sound)
        .iter()
        .map(|sent| field(sent.name, sent.kind))
        .collect();
    if random.random_ratio(1, 6) {
        let decimal = Kind::Decimal(wire::Decimal {
            precision: random.random_range(0..45),
            scale: random.random_range(0..45),
        });
        let count = pick(random, &[0, 1, 2, u32::MAX]);
        let kind = pick(
            random,
            &[
                decimal,
                Kind::List,
                Kind::Map,
                Kind::Struct(count),
                Kind::Variable(count as u8),
            ],
        );
        let odd = field(pick(random, &ODD_NAMES), kind);
        damage(random, &mut fields, odd);
    }
    fields
}
