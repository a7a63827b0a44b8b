-- A permanent function lives in the warehouse, with its own copy of the plugin.
DROP FUNCTION IF EXISTS camel_case;
CREATE FUNCTION camel_case AS 'com.sample.app.CamelCaseConverter' USING JAR 'target/plugins/text.wasm';
SHOW FUNCTIONS LIKE 'camel*';

CREATE TABLE titles (id INT, title STRING)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
  TBLPROPERTIES ('skip.header.line.count' = '1');
LOAD DATA INPATH 'examples/data/titles.csv' INTO TABLE titles;

-- Write the results outside the warehouse, and read them back where they lie.
INSERT OVERWRITE LOCAL DIRECTORY 'target/examples/camel_case'
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
  SELECT id, camel_case(title) FROM titles;
CREATE EXTERNAL TABLE names (id INT, name STRING)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
  LOCATION 'target/examples/camel_case';
SHOW TABLES 'titles|names';
SELECT title, name FROM titles JOIN names ON titles.id = names.id ORDER BY titles.id;

-- Dropping an external table leaves its files.
DROP TABLE names;
dfs -ls target/examples/camel_case;

DROP TABLE titles;
DROP FUNCTION camel_case;
