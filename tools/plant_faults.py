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
    text = path.read_text(encoding="utf-8")
    functions = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef))
    for node in (each for f in functions for line in f.body for each in ast.walk(line)):
        if faulty := with_fault(node):
            sound = ast.get_source_segment(text, node)
            if text.count(sound) == 1 and '"' not in sound:
                yield path, sound, f"({ast.unparse(faulty)})"


def is_caught(path, sound, faulty):
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace(sound, faulty), encoding="utf-8")
    try:
        command = [sys.executable, "-B", "-m", "pytest", "-xq", "-k", "not notebooks"]
        return subprocess.run(command, cwd=ROOT, capture_output=True, timeout=600).returncode != 0
    except subprocess.TimeoutExpired:
        return True
    finally:
        path.write_text(text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    paths = (path for folder in SOURCES for path in (ROOT / folder).rglob("*.py"))
    everywhere = sorted({fault for path in paths for fault in faults(path)})
    missed = 0
    for path, sound, faulty in random.Random(args.seed).sample(everywhere, args.faults):
        if not is_caught(path, sound, faulty):
            missed += 1
            print(f"Missed in {path.relative_to(ROOT)}: {sound} as {faulty}", flush=True)
    print(f"The tests caught {args.faults - missed} of {args.faults} faults.")


if __name__ == "__main__":
    main()
