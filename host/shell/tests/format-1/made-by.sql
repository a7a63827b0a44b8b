CREATE FUNCTION grace AS 'com.sushil.Give1OR2GraceMarks' USING JAR 'target/plugins/grace.wasm', FILE 'examples/data/keywords.txt';
CREATE TABLE marks (student STRING COMMENT 'first name', marks INT, notes MAP<STRING,ARRAY<DATE>>) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY ';' MAP KEYS TERMINATED BY '=' NULL DEFINED AS '?' TBLPROPERTIES ('skip.header.line.count'='1');
INSERT INTO marks SELECT 'Asha, B', 31, map('absent', array('2026-01-02', '2026-01-03'));
INSERT INTO marks (student) VALUES ('Chen');
CREATE TABLE prices (price DECIMAL(9,2), at TIMESTAMP, item STRUCT<code:BINARY,sold:BOOLEAN>) STORED AS PARQUET;
INSERT INTO prices SELECT 1.25, '2026-01-02 03:04:05.678', named_struct('code', 'a', 'sold', true);
CREATE EXTERNAL TABLE raw (n INT) LOCATION '${hiveconf:hive.metastore.warehouse.dir}/files/raw' TBLPROPERTIES ('malformed.fields'='null');
INSERT OVERWRITE DIRECTORY '${hiveconf:hive.metastore.warehouse.dir}/files/raw' VALUES ('1'), ('x');
