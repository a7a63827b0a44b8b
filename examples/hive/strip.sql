-- One name brings both overloads: strip(text) and strip(text, chars).
ADD PLUGIN target/plugins/text.wasm;
CREATE TEMPORARY FUNCTION strip AS 'com.scb.dss.udf.UDFStrip';
DESC FUNCTION EXTENDED strip;

/* The delimiter is a space, so spaces in values need the escape. */
CREATE TABLE products (code STRING COMMENT 'padded with zeros', `name` STRING)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY ' ' ESCAPED BY '\\';
INSERT INTO products VALUES ("000120", "  kettle  "), ("004500", "\ttea pot\n"), ("000007", NULL);;
DESCRIBE products;

SELECT strip(code, '0'), concat('[', strip(`name`), ']') FROM products ORDER BY code;

DROP TABLE products;
