"""The GIL, all cores, Ctrl-C and `fork`."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
import wasm_udf

ROWS = 100_000

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def interrupt_once(has_begun):
    """Sends Ctrl-C from a Python thread, which can run only if the call has released the GIL."""

    def wait_and_send():
        while not has_begun():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=wait_and_send, daemon=True).start()


@pytest.fixture(autouse=True)
def default_handler():
    # A shell starts a background job with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("name", "arguments", "instances"),
    [
        ("cf_loop", [-1], 1),
        ("cf_refuse", [1, "loop"], 1),
        # Four instances at once show that four threads are at work.
        ("cf_loop", [pa.repeat(-1, ROWS)], 4),
        # The calling thread has most likely finished its share, and is only waiting.
        ("cf_loop", [pa.array([1] * ROWS + [-1])], 1),
    ],
    ids=["one value", "initialize", "every thread", "last piece"],
)
def test_ctrl_c_stops_an_endless_loop(plugin_path, name, arguments, instances):
    plugin = wasm_udf.load(plugin_path, threads=4, timeout=60)
    started = time.monotonic()
    interrupt_once(
        lambda: plugin[name].stats().instances >= instances and time.monotonic() > started + 0.2
    )
    with pytest.raises(KeyboardInterrupt) as raised:
        plugin[name](*arguments)
    assert raised.value.__context__ is None
    assert time.monotonic() < started + 30
    assert plugin.cf_loop(1) == 1


def test_python_threads_share_a_plugin(cf):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(cf.cf_add, range(200), range(200))) == list(range(0, 400, 2))


def test_a_forked_child_calls_loads_and_keeps_the_limits(plugin_path):
    plugin = wasm_udf.load(plugin_path, threads=4, timeout=1)
    column = pa.repeat(1, ROWS)
    assert plugin.cf_checked_sum(column).as_py() == ROWS
    # A custom section of its own makes it miss the compile cache.
    uncached = (plugin_path.parents[1] / "plugins/grace.wasm").read_bytes() + b"\0\x0a\1x"

    def child():
        assert plugin.cf_checked_sum(column).as_py() == ROWS
        assert wasm_udf.load(uncached + os.urandom(8)).grace(31) == 33
        with pytest.raises(wasm_udf.TimeLimitError):
            plugin.cf_loop(-1)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(120)
    assert process.exitcode == 0
