"""What the tests of `quern groth16` share."""

from command import ROOT
from fflonk import FflonkTest

FIXTURES = ROOT / "tests/fixtures/groth16"
CIRCUITS = sorted(path.parent for path in FIXTURES.glob("*/circuit.zkey"))
PRODUCT, BLS = FIXTURES / "product", FIXTURES / "bls_cubes"
OUTPUTS = "proof.json", "public.json"


class Groth16Test(FflonkTest):
    def groth16(self, *words, **options):
        return self.quern("groth16", *words, **options)
