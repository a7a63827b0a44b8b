//! Scalar functions of lists, maps and structs.

use wasm_udf::{Entries, List, Map, Struct, udf};

/// _FUNC_(list) returns its argument.
#[udf]
fn cf_list(list: Vec<Option<i64>>) -> Vec<Option<i64>> {
    list
}

/// _FUNC_(list) adds the items. A NULL item is an error.
#[udf]
fn cf_list_sum(list: &[i64]) -> i64 {
    list.iter().sum()
}

/// _FUNC_(text) splits at commas.
#[udf]
fn cf_split(text: &str) -> Vec<&str> {
    text.split(',').collect()
}

/// _FUNC_(map) returns its argument.
#[udf]
fn cf_map<'a>(map: Map<'a, &'a str, Option<i64>>) -> Map<'a, &'a str, Option<i64>> {
    map
}

#[derive(Struct)]
pub struct Person<'a> {
    name: Option<&'a str>,
    age: Option<i32>,
}

/// _FUNC_(person) returns its argument, a `struct<name:text,age:int>`.
#[udf]
fn cf_struct(person: Person<'_>) -> Person<'_> {
    person
}

/// _FUNC_(name, age) makes a struct, also of NULLs.
#[udf]
fn cf_person(name: Option<&str>, age: Option<i32>) -> Person<'_> {
    Person { name, age }
}

#[derive(Struct)]
pub struct Team<'a> {
    people: Option<List<'a, Option<Person<'a>>>>,
    scores: Option<Entries<String, Option<Vec<Option<f64>>>>>,
}

/// _FUNC_(teams) returns its argument, a list of structs that hold a list and a map.
#[udf]
fn cf_deep(teams: Vec<Option<Team<'_>>>) -> Vec<Option<Team<'_>>> {
    teams
}
