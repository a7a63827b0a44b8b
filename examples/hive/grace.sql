-- Lift marks of 31 and 32 to the pass mark. Only the ADD JAR line differs from the Hive script.
ADD JAR target/plugins/grace.wasm;
LIST JARS;
CREATE TEMPORARY FUNCTION grace AS 'com.sushil.Give1OR2GraceMarks';
DESCRIBE FUNCTION grace;

CREATE TABLE marks (roll STRING, student STRING, marks INT)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
  STORED AS TEXTFILE
  TBLPROPERTIES ('skip.header.line.count' = '1');
LOAD DATA LOCAL INPATH 'examples/data/marks.csv' OVERWRITE INTO TABLE marks;

SET hive.cli.print.header = true;
SELECT student, marks, grace(marks) FROM marks ORDER BY roll;

-- A table can be overwritten from a query on itself.
INSERT OVERWRITE TABLE marks SELECT roll, student, grace(marks) FROM marks;
SELECT count(*) AS passed FROM marks WHERE marks >= 33;

DROP TABLE marks;
DROP TEMPORARY FUNCTION grace;
