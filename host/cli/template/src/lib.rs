use wasm_udf::udf;

/// _FUNC_(text) gives the text in capitals, with an exclamation mark.
#[udf]
fn shout(text: &str) -> String {
    text.to_uppercase() + "!"
}

wasm_udf::export!(shout);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shouts() {
        assert_eq!(shout("hello"), "HELLO!");
    }
}
