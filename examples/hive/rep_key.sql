-- rep_key joins four results with $. Written into a table delimited by $, they become its columns.
ADD JAR target/plugins/keywords.wasm;
ADD FILE examples/data/keywords.txt;
LIST FILES;
CREATE TEMPORARY FUNCTION rep_key AS 'hive.ReplaceKeyword';

CREATE TABLE records (line STRING);
LOAD DATA LOCAL INPATH 'examples/data/records.txt' INTO TABLE records;

CREATE TABLE replaced (original STRING, changed STRING, fields STRING, deletions INT)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '$';
INSERT OVERWRITE DIRECTORY '${hiveconf:hive.metastore.warehouse.dir}/replaced/'
  SELECT rep_key(line, 'keywords.txt') FROM records;

SET hive.cli.print.header = true;
SELECT * FROM replaced ORDER BY deletions;

DROP TABLE records;
DROP TABLE replaced;
