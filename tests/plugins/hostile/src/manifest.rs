use crate::wasm_udf::plugin::types::*;

const ESCAPE: &str = "\x1b]0;owned\x07";

pub fn describe(lie: Option<&str>) -> Manifest {
    let mut manifest = Manifest {
        name: "hostile".into(),
        version: "1".into(),
        functions: vec![
            function("scalar", FunctionKind::Scalar, Kind::Variable(0)),
            function("table", FunctionKind::Table, Kind::Variable(0)),
            function("aggregate", FunctionKind::Aggregate, Kind::Variable(0)),
            function("declared_text", FunctionKind::Scalar, Kind::Text),
        ],
        requires: vec![],
        properties: vec![("from-the-future".into(), "ignored".into())],
    };
    let first = manifest.functions[0].clone();
    let function = &mut manifest.functions[0];
    match lie.unwrap_or_default() {
        "huge" => function.details = "x".repeat(8 << 20),
        "deep" => function.returns = [vec![field(Kind::List); 5000], plain(Kind::Text)].concat(),
        "quote" => function.name = "f'); DROP TABLE t; --".into(),
        "escape" => function.name = ESCAPE.into(),
        "alias" => function.aliases = vec!["table".into()],
        "file" => function.files = vec!["../secret".into()],
        "member" => {
            function.returns = vec![
                field(Kind::Struct(1)),
                Field {
                    name: ESCAPE.into(),
                    ..field(Kind::Text)
                },
            ]
        }
        "docs" => (function.summary, function.details) = (format!("{ESCAPE}\nmore"), ESCAPE.into()),
        "path" => manifest.name = "../../elsewhere".into(),
        "duplicate" => manifest.functions.push(Function {
            name: "SCALAR".into(),
            ..first
        }),
        "many" => manifest.functions.extend((0..5000).map(|n| Function {
            name: format!("f{n}"),
            parameters: vec![],
            ..first.clone()
        })),
        "requires" => manifest.requires = vec!["teleport".into()],
        _ => {}
    }
    manifest
}

pub fn plain(kind: Kind) -> DataType {
    vec![field(kind)]
}

fn field(kind: Kind) -> Field {
    Field {
        name: String::new(),
        kind,
        properties: vec![],
    }
}

fn function(name: &str, kind: FunctionKind, returns: Kind) -> Function {
    let parameter = |name: &str, source| Parameter {
        name: name.into(),
        data_type: plain(Kind::Text),
        source,
        takes_null: true,
        default: None,
        properties: vec![],
    };
    Function {
        name: name.into(),
        aliases: vec![],
        kind,
        parameters: vec![
            parameter("text", Source::Column),
            parameter("script", Source::Constant),
        ],
        variadic: false,
        returns: plain(returns),
        volatile: false,
        files: vec![],
        summary: String::new(),
        details: String::new(),
        properties: vec![],
    }
}
