"""Masks the listed terms in a CSV file of comments, with functions from two plugins.

README.md has the command that submits it.
"""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("clean comments").getOrCreate()
spark.read.csv(sys.argv[1], header=True).createTempView("comments")

spark.sql("""
    SELECT id, cleaner(strip(comment)) AS cleaned, camel_case(comment) AS tag
    FROM comments
    ORDER BY int(id)
""").show(truncate=False)

spark.stop()
