"""usage: groth16.py ZKEY WTNS...

Loads a key once, and prints a proof and its public signals for each witness.
"""

import sys
from pathlib import Path

from quern import groth16

key = groth16.ProvingKey(sys.argv[1])
for path in sys.argv[2:]:
    # A service would have these bytes from its client. The path itself works too.
    proof = key.prove(Path(path).read_bytes())
    print(*key.vkey.proof_json(proof), sep="")
