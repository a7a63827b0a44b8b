"""What is particular to Polars expressions. The conformance suite has the rest."""

import datetime as dt
import pickle

import polars as pl
import pytest
import wasm_udf

FRAME = pl.DataFrame({"k": [1, 2, 1], "n": [1, 10, 3], "text": [" a", "b ", None]})

both_engines = pytest.mark.parametrize("engine", ["in-memory", "streaming"])


def test_the_schema_is_known_without_running(cf):
    query = FRAME.lazy().select(cf.cf_panic(-pl.col("n")), cf.cf_parse(pl.col("text"), "double"))
    assert query.collect_schema() == {"n": pl.Int64, "text": pl.Float64}


@both_engines
def test_a_reused_expression_or_plan_starts_afresh(cf, engine):
    counted = cf.cf_counter(pl.col("n"))
    query = FRAME.head(1).lazy().select(a=counted, b=counted)
    query.collect_schema()
    for again in (query, query, query.select(pl.all()), query.select(pl.all())):
        assert again.collect(engine=engine).rows() == [(1, 1)]


@both_engines
def test_a_volatile_call_is_not_shared(cf, engine):
    random = cf.cf_random.expr()
    rows = FRAME.lazy().select(a=random, b=random).collect(engine=engine).rows()
    assert len({value for row in rows for value in row}) == 6


@both_engines
def test_excluded_rows_are_not_evaluated(cf, engine):
    n, risky = pl.col("n"), cf.cf_panic(pl.col("n"))
    frame = pl.LazyFrame({"n": [*range(1, 1000), -1]})
    for query in [
        frame.select(pl.when(n > 0).then(risky)),
        frame.select(pl.when(n < 0).then(0).otherwise(risky)),
        frame.select(pl.when(n < 0).then(0).when(risky > 0).then(n + 1).otherwise(1) - 1).filter(
            pl.first() > 0
        ),
        frame.filter(n > 0).filter(risky > 0),
        frame.join(frame.head(999), on="n").filter(risky > 0),
    ]:
        assert query.collect(engine=engine).to_series().sum() == sum(range(1000))


@both_engines
def test_aggregates_work_wherever_polars_own_do(cf, engine):
    def results(mean):
        frame, n = FRAME.lazy(), pl.col("n")
        queries = [
            frame.group_by("k")
            .agg(mean(n), b=mean(n.filter(n > 5)), c=mean(n - n.min()) + 1)
            .sort("k"),
            frame.select(mean(n).over("k")),
            frame.with_columns(n - mean(n)),
            frame.head(0).group_by("k").agg(mean(n)),
            frame.select(pl.concat_list("k", "n").list.agg(mean(pl.element()))),
        ]
        return [query.collect(engine=engine).to_dict(as_series=False) for query in queries]

    assert results(cf.cf_mean) == results(pl.Expr.mean)


@both_engines
def test_many_groups_keep_their_rows_in_order(cf, engine):
    frame = pl.select(n=pl.int_range(200_000)).with_columns(k=pl.col("n") % 70_000).lazy()
    result = frame.group_by("k").agg("n", ours=cf.cf_collect(pl.col("n"))).collect(engine=engine)
    assert result["ours"].equals(result["n"])


def test_arguments_may_be_selectors_aggregates_and_series(cf):
    assert FRAME.select(cf.cf_scale(pl.col("k", "n"), 2)).row(0, named=True) == {"k": 2, "n": 2}
    assert FRAME.select(cf.cf_add(pl.col("n"), pl.len()))["n"].to_list() == [4, 13, 6]
    assert FRAME.select(cf.cf_add(pl.col("n"), FRAME["k"]))["n"].to_list() == [2, 12, 4]
    assert FRAME.select(cf.cf_count.expr(1)).item() == 3
    assert FRAME.select(cf.cf_or_else(pl.lit(None), pl.col("k")))["k"].to_list() == [1, 2, 1]
    nested = cf.cf_concat(cf.cf_trim(pl.col("text")), cf.cf_trim(pl.lit(" ! ")))
    assert FRAME.select(nested)["text"].to_list() == ["a!", "b!", None]


def test_a_duration_is_an_interval(cf):
    assert pl.select(cf.cf_type_of(pl.lit(dt.timedelta(days=1)))).item() == "interval"


@both_engines
def test_errors_keep_their_type(cf, engine):
    with pytest.raises(wasm_udf.FunctionError, match="is negative"):
        FRAME.lazy().select(cf.cf_fail(-pl.col("n"))).collect(engine=engine)


def test_an_expression_pickles(cf):
    expression = pickle.loads(pickle.dumps(cf.cf_scale(pl.col("n"), 2)))
    assert FRAME.select(expression)["n"].to_list() == [2, 20, 6]
