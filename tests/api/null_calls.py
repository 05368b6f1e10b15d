"""Writes, for null_arguments.c, a call of each public function with each of its pointers NULL in turn.

usage: null_calls.py HEADER_FOLDER OUTPUT

The other arguments are the fixtures of null_arguments.c, chosen by type, so that a call gets far.
"""

import re
import sys
from pathlib import Path

HANDLES = {
    "quern_context": "context",
    "quern_buffer": "slices[{k}].buffer",
    "quern_stream": "stream",
    "quern_event": "event",
    "quern_group": "group",
    "quern_sim": "sim",
    "quern_circuit": "circuit",
    "quern_uhasher": "hasher",
    "quern_ntt_domain": "domain",
    "quern_slice": "&slices[{k}]",
    "quern_secure_column": "&columns[{k} % 2]",
    "quern_team_job": "do_nothing",
    "char": '"/nonexistent/file"',
}


def is_pointer(parameter):
    return "*" in parameter or "[" in parameter


def argument(parameter, k, opaque):
    kind = parameter.replace("const ", "").replace("*", " ").split()[0]
    if not is_pointer(parameter):
        if kind == "quern_slice":
            return f"slices[{k}]"
        return f"({kind}){{0}}" if kind.startswith("quern_") else "1"
    if parameter.count("*") == 1 and kind in HANDLES and (kind != "char" or "const" in parameter):
        return HANDLES[kind].format(k=k)
    return "NULL" if kind in opaque and parameter.count("*") == 1 else f"zeros({k})"


def calls(text):
    opaque = re.findall(r"typedef struct (\w+) \1;", text) + re.findall(r"typedef \w+ (\w+)\(", text)
    for name, inside in re.findall(r"^QUERN_API [^(;]*?(\w+)\(([^;]*)\);", text, re.M):
        parameters = [part.strip() for part in re.split(r",(?![^(]*\))", inside)]
        for null, parameter in enumerate(parameters):
            if is_pointer(parameter):
                arguments = [argument(p, k, opaque) for k, p in enumerate(parameters)]
                arguments[null] = "NULL"
                yield f"CALL({name}({', '.join(arguments)}))\n"


headers = [path for path in sorted(Path(sys.argv[1]).rglob("*.h")) if path.name != "mpi.h"]
source = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.S)
includes = "".join(f'#include "{path.relative_to(sys.argv[1])}"\n' for path in headers)
Path(sys.argv[2]).write_text(f"#ifndef CALL\n{includes}#else\n{''.join(calls(source))}#endif\n")
