"""What the tests of `quern fflonk` share: the fixtures, and a working folder of their own."""

import json
import os
import tempfile
from pathlib import Path

from command import PROGRAM, ROOT, CommandTest

FIXTURES = ROOT / "tests/fixtures/fflonk"
TINY, SUMS, CIRCOM = FIXTURES / "tiny", FIXTURES / "sums", FIXTURES / "circom"
SMALL_PTAU, PTAU = FIXTURES / "pot6.ptau", FIXTURES / "trim1024.ptau"


def load(path):
    return json.loads(Path(path).read_text())


class FflonkTest(CommandTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)

    def fflonk(self, *words, **options):
        return self.quern("fflonk", *words, **options)

    def piping(self, path):
        """The program, with this file's bytes in a pipe as its standard input."""
        return ["sh", "-c", 'cat "$0" | "$@"', path, *PROGRAM]

    def file(self, name, content):
        """Writes bytes, or anything else as JSON."""
        Path(name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return name
