"""Runs the packages of tests/fflonk/outside. The program's first argument is their folder, after `npm ci`."""

import re
import subprocess
import sys
from pathlib import Path

TOOLS = Path(sys.argv.pop(1)).resolve()


def node(script, *words):
    command = ["node", TOOLS / script, *map(str, words)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def snarkjs(*words):
    return node("node_modules/snarkjs/build/cli.cjs", *words)


def accepted_by_contract(source, calldata, change_word=None):
    """The Solidity verifier's answer to what `calldata` printed, or to that with one word changed."""
    words = [int(word, 16) ^ (k == change_word) for k, word in enumerate(re.findall(r"0x\w+", calldata))]
    answer = node("evm.js", source, "".join(f"{word:064x}" for word in words))
    return {"true\n": True, "false\n": False}[answer]
