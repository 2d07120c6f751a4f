"""Plant random faults in the source, one at a time, and see whether the tests catch each.

A fault swaps an arithmetic operator, reverses a comparison, or exchanges `and` with `or`. It is
made in this checkout and then undone, so rstyle must be installed from here as editable.
"""

import argparse
import ast
import copy
import random
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
SOURCES = "anova", "command", "datasets", "formulae"
PAIRS = [
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.Eq, ast.NotEq),
    (ast.And, ast.Or),
]
OPPOSITE = dict(PAIRS) | {second: first for first, second in PAIRS}
PYTEST = sys.executable, "-B", "-m", "pytest", "-xq", "--tb=no", "-k", "not notebooks"


class Fault(NamedTuple):
    path: Path
    sound: ast.expr
    faulty: ast.expr

    def planted_in(self, text):
        lines, node = text.encode().splitlines(keepends=True), self.sound
        before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
        after = [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
        return b"".join([*before, f"({ast.unparse(self.faulty)})".encode(), *after]).decode()

    def __str__(self):
        place = f"{self.path.relative_to(ROOT)}:{self.sound.lineno}"
        return f"{place}: {ast.unparse(self.sound)} as {ast.unparse(self.faulty)}"


def with_fault(node):
    """A copy of an operation with the opposite operator, or None."""
    if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in OPPOSITE:
        return ast.Compare(node.left, [OPPOSITE[type(node.ops[0])]()], node.comparators)
    if isinstance(node, ast.BinOp | ast.BoolOp) and type(node.op) in OPPOSITE:
        faulty = copy.copy(node)
        faulty.op = OPPOSITE[type(node.op)]()
        return faulty
    return None


def faults(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    nodes = dict.fromkeys(each for f in functions for line in f.body for each in ast.walk(line))
    # Before Python 3.12, code in an f-string has no reliable position.
    quoted = {each for node in nodes if isinstance(node, ast.JoinedStr) for each in ast.walk(node)}
    for node in nodes:
        if node not in quoted and (faulty := with_fault(node)):
            yield Fault(path, node, faulty)


def tests_fail(*folders):
    try:
        run = subprocess.run([*PYTEST, *folders], cwd=ROOT, capture_output=True, timeout=300)
    except subprocess.TimeoutExpired:
        return True
    return run.returncode != 0


def is_caught(fault):
    text = fault.path.read_text(encoding="utf-8")
    mirrored = ROOT / "tests" / fault.path.relative_to(ROOT)
    nearest = next(folder for folder in mirrored.parents if any(folder.glob("test_*.py")))
    fault.path.write_text(fault.planted_in(text), encoding="utf-8")
    try:
        return tests_fail(nearest) or tests_fail("tests")
    finally:
        fault.path.write_text(text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if tests_fail("tests"):
        raise SystemExit("The tests must pass before a fault is planted.")
    paths = sorted(path for folder in SOURCES for path in (ROOT / folder).rglob("*.py"))
    everywhere = [fault for path in paths for fault in faults(path)]
    missed = 0
    for fault in random.Random(args.seed).sample(everywhere, args.faults):
        if not is_caught(fault):
            missed += 1
            print(f"Missed in {fault}", flush=True)
    print(f"The tests caught {args.faults - missed} of {args.faults} faults.")


if __name__ == "__main__":
    main()
