//! Checks what `describe` returned, and groups it into functions.

use std::collections::{HashMap, HashSet};

use super::{data_type, wire};
use crate::text::{clipped, is_one_printable_line, printable};
use crate::{FunctionKind, Parameter, Signature, Source, Type};

pub(crate) const MAX_BYTES: u64 = 4 << 20;
const MAX_OVERLOADS: usize = 4096;
const MAX_PARAMETERS: usize = 128;
const MAX_FIXED_FILES: usize = 16;
const MAX_ALIASES: usize = 16;
const MAX_NAME_BYTES: usize = 255;

pub(crate) struct Manifest {
    pub name: String,
    pub version: String,
    pub functions: Vec<Declaration>,
}

/// The overloads that share a name.
pub(crate) struct Declaration {
    pub name: String,
    pub aliases: Vec<String>,
    pub kind: FunctionKind,
    pub overloads: Vec<Signature>,
}

type Checked<T> = Result<T, String>;

pub(crate) fn read(manifest: wire::Manifest) -> Checked<Manifest> {
    if let Some(feature) = manifest.requires.first() {
        return Err(format!(
            "it requires {}, which this host lacks; upgrade wasm-udf",
            quoted(feature)
        ));
    }
    let is_plugin_name =
        |name: &str| is_word(name, |c| c.is_ascii_alphanumeric() || "_-".contains(c));
    check_name(
        "plugin name",
        &manifest.name,
        is_plugin_name,
        "ASCII letters, digits, _ and -",
    )?;
    check_name("version", &manifest.version, is_label, "one short line")?;
    at_most(MAX_OVERLOADS, manifest.functions.len(), "functions")?;

    let mut functions: Vec<Declaration> = Vec::new();
    let mut positions = HashMap::new();
    for (index, mut function) in manifest.functions.into_iter().enumerate() {
        check_name(
            "function name",
            &function.name,
            is_identifier,
            "ASCII letters, digits and _",
        )?;
        function.name.make_ascii_lowercase();
        let name = function.name.clone();
        let position = *positions.entry(name.clone()).or_insert_with(|| {
            let kind = function.kind.into();
            functions.push(Declaration {
                name: name.clone(),
                aliases: vec![],
                kind,
                overloads: vec![],
            });
            functions.len() - 1
        });
        (functions[position].add(function, index as u32))
            .map_err(|fault| format!("in `{name}`, {fault}"))?;
    }
    for (position, function) in functions.iter().enumerate() {
        for alias in &function.aliases {
            if *positions
                .entry(alias.to_ascii_lowercase())
                .or_insert(position)
                != position
            {
                return Err(format!("the name `{alias}` belongs to two functions"));
            }
        }
    }
    Ok(Manifest {
        name: manifest.name,
        version: manifest.version,
        functions,
    })
}

impl Declaration {
    fn add(&mut self, mut function: wire::Function, index: u32) -> Checked<()> {
        let kind = FunctionKind::from(function.kind);
        if kind != self.kind {
            return Err(format!(
                "one overload is {} and another {kind}; give them two names",
                self.kind
            ));
        }
        for alias in std::mem::take(&mut function.aliases) {
            check_name("alias", &alias, is_alias, "names joined by dots")?;
            if !self.aliases.contains(&alias) {
                self.aliases.push(alias);
                at_most(MAX_ALIASES, self.aliases.len(), "aliases")?;
            }
        }
        let signature = read_signature(function, index)?;
        if self
            .overloads
            .iter()
            .any(|other| takes_the_same(other, &signature))
        {
            return Err(format!(
                "two overloads take the same arguments: {signature}"
            ));
        }
        self.overloads.push(signature);
        Ok(())
    }
}

fn takes_the_same(one: &Signature, other: &Signature) -> bool {
    fn types(signature: &Signature) -> impl Iterator<Item = &Type> {
        signature
            .parameters
            .iter()
            .map(|parameter| &parameter.data_type)
    }
    one.variadic == other.variadic && types(one).eq(types(other))
}

fn read_signature(function: wire::Function, index: u32) -> Checked<Signature> {
    at_most(MAX_PARAMETERS, function.parameters.len(), "parameters")?;
    at_most(MAX_FIXED_FILES, function.files.len(), "side files")?;
    let mut files = HashSet::new();
    for file in &function.files {
        let is_new_plain_name = |name: &str| is_file_name(name) && files.insert(file);
        check_name(
            "side file",
            file,
            is_new_plain_name,
            "a plain name, given once",
        )?;
    }
    let returns = data_type::read(&function.returns, &is_label)?;
    let column_name = &function.returns[0].name;
    check_name("column name", column_name, is_label, "one short line")?;
    let signature = Signature {
        column_name: if column_name.is_empty() {
            &function.name
        } else {
            column_name
        }
        .clone(),
        name: function.name,
        parameters: function
            .parameters
            .into_iter()
            .map(read_parameter)
            .collect::<Checked<_>>()?,
        variadic: function.variadic,
        returns,
        volatile: function.volatile,
        files: function.files,
        summary: printable(&function.summary).replace('\n', " "),
        details: printable(&function.details).into_owned(),
        index,
    };

    let has_default = |parameter: &Parameter| parameter.default.is_some();
    let optional = &signature.parameters[signature
        .parameters
        .iter()
        .take_while(|p| !has_default(p))
        .count()..];
    if !optional.iter().all(has_default) {
        return Err("a parameter without a default follows one that has one".into());
    }
    if signature.variadic && (signature.repeated().is_none() || !optional.is_empty()) {
        return Err(
            "a variadic function needs a column parameter, and can have no defaults".into(),
        );
    }
    Ok(signature)
}

fn read_parameter(parameter: wire::Parameter) -> Checked<Parameter> {
    let is_parameter_name = |name: &str| is_word(name, |c| c.is_alphanumeric() || c == '_');
    check_name(
        "parameter name",
        &parameter.name,
        is_parameter_name,
        "letters, digits and _",
    )?;
    let data_type = data_type::read(&parameter.data_type, &is_label)?;
    let source = match parameter.source {
        wire::Source::Column => Source::Column,
        wire::Source::Constant => Source::Constant,
        wire::Source::File if data_type == Type::Text => Source::File,
        wire::Source::File => {
            return Err(format!(
                "the file parameter `{}` is not text",
                parameter.name
            ));
        }
    };
    let default = parameter
        .default
        .map(|text| printable(&clipped(&text, MAX_NAME_BYTES)).replace('\n', " "));
    Ok(Parameter {
        name: parameter.name,
        data_type,
        source,
        takes_null: parameter.takes_null,
        default,
    })
}

pub(crate) fn is_identifier(name: &str) -> bool {
    is_word(name, |c| c.is_ascii_alphanumeric() || c == '_')
        && !name.starts_with(|c: char| c.is_ascii_digit())
}

pub(crate) fn is_label(text: &str) -> bool {
    text.len() <= MAX_NAME_BYTES && is_one_printable_line(text)
}

fn is_alias(alias: &str) -> bool {
    // `$` names a nested Java class.
    is_label(alias)
        && alias
            .split('.')
            .all(|part| is_identifier(&part.replace('$', "_")))
}

fn is_file_name(name: &str) -> bool {
    is_label(name) && !name.contains(['/', '\\']) && !matches!(name, "" | "." | "..")
}

fn is_word(name: &str, allowed: impl Fn(char) -> bool) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(allowed)
}

fn check_name(
    what: &str,
    name: &str,
    is_valid: impl FnOnce(&str) -> bool,
    rule: &str,
) -> Checked<()> {
    if is_valid(name) {
        return Ok(());
    }
    Err(format!(
        "the {what} {} is not allowed; use {rule}, up to {MAX_NAME_BYTES} bytes",
        quoted(name)
    ))
}

fn at_most(limit: usize, count: usize, what: &str) -> Checked<()> {
    if count > limit {
        return Err(format!("there are more than {limit} {what}"));
    }
    Ok(())
}

fn quoted(text: &str) -> String {
    format!("{:?}", clipped(text, 64))
}

impl From<wire::FunctionKind> for FunctionKind {
    fn from(kind: wire::FunctionKind) -> Self {
        match kind {
            wire::FunctionKind::Scalar => Self::Scalar,
            wire::FunctionKind::Table => Self::Table,
            wire::FunctionKind::Aggregate => Self::Aggregate,
        }
    }
}
