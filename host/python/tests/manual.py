"""Runs the examples of docs/python.md in the current folder, with whatever package is installed."""

import doctest
import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]

if __name__ == "__main__":
    shutil.copy(ROOT / "target/plugins/text.wasm", ".")
    page = (ROOT / "docs/python.md").read_text()
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, {}, "docs/python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    sys.exit(failed > 0 or attempted == 0)
