-- The function keeps its own copy of terms.txt, so later sessions need neither file.
CREATE FUNCTION cleaner AS 'com.dataflowdeveloper.deprofaner.ProfanityRemover'
  USING JAR 'target/plugins/keywords.wasm', FILE 'examples/data/terms.txt';

-- A quoted path reads a CSV file, quotes and all.
CREATE TABLE cleaned STORED AS PARQUET AS
  SELECT CAST(id AS INT) AS id, cleaner(comment) AS comment FROM 'examples/data/comments.csv';
INSERT INTO TABLE cleaned SELECT max(id) + 1, cleaner('d r a t, spaced out') FROM cleaned;
SELECT * FROM cleaned ORDER BY id;

SELECT count(*) FROM cleaned LATERAL VIEW explode(split(comment, ' ')) words AS word
  WHERE word LIKE '*%';

DROP TABLE cleaned;
DROP FUNCTION cleaner;
