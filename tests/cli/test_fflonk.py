"""`quern fflonk setup`, `vkey` and `prove` give snarkjs's files, and touch none when they refuse."""

import gzip
import hashlib
import os
import socket
import struct
import unittest
from pathlib import Path

import iden3
from command import PROGRAM
from fflonk import CIRCOM, FIXTURES, PTAU, SMALL_PTAU, SUMS, TINY, FflonkTest, load

R1CS, ZKEY, WTNS = (TINY / name for name in ("circuit.r1cs", "circuit.zkey", "witness.wtns"))
OUTPUTS = ("proof.json", "public.json")
BLS12_381 = 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001


def digest(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def snapshot():
    return {path.name: digest(path) for path in Path().iterdir()}


def u32(value):
    return struct.pack("<I", value)


class Files(FflonkTest):
    def test_circoms_circuits_give_snarkjss_keys_and_valid_proofs(self):
        known = load(FIXTURES / "zkeys.json")
        for name, ptau in [("tiny", SMALL_PTAU), ("sums", PTAU), ("poseidon", PTAU)]:
            with self.subTest(name):
                folder = FIXTURES / name
                self.fflonk("setup", folder / "circuit.r1cs", ptau, "our.zkey")
                self.assertEqual(digest("our.zkey"), known[name])
                self.fflonk("vkey", "our.zkey", "vkey.json")
                self.assertEqual(digest("vkey.json"), digest(folder / "vkey.json"))
                self.fflonk("prove", "our.zkey", folder / "witness.wtns", *OUTPUTS)
                self.assertEqual(digest("public.json"), digest(folder / "public.json"))
                self.fflonk("verify", folder / "vkey.json", "public.json", "proof.json")

    def test_so_do_circuits_of_every_shape_and_size(self):
        known = load(FIXTURES / "zkeys.json")
        for name, (r1cs, wtns) in iden3.CIRCUITS.items():
            with self.subTest(name):
                self.fflonk("setup", self.file("r1cs", r1cs), PTAU, "our.zkey")
                self.assertEqual(digest("our.zkey"), known[name])
                self.fflonk("vkey", "our.zkey", "vkey.json")
                self.fflonk("prove", "our.zkey", self.file("wtns", wtns), *OUTPUTS)
                self.fflonk("verify", "vkey.json", "public.json", "proof.json")

    def test_setup_counts_its_rows(self):
        words = "setup", SUMS / "circuit.r1cs", PTAU, "zkey"
        self.assertIn("201 rows, 192 of them additions, in a domain of 2^8", self.fflonk(*words).stdout)
        answer = self.answer("fflonk", *words)
        self.assertEqual((answer["rows"], answer["additions"], answer["power"]), (201, 192, 8))
        with Path("streamed").open("wb") as file:
            self.fflonk(*words[:-1], "/dev/stdout", stdout=file)
        self.assertEqual(digest("streamed"), digest("zkey"))

    def test_a_witness_may_come_through_a_pipe_even_to_a_group(self):
        words = "prove", SUMS / "circuit.zkey", "/dev/stdin", *OUTPUTS
        for more in [(), ("--device", "cpu,cpu")]:
            self.fflonk(*words, *more, program=self.piping(SUMS / "witness.wtns"))
            self.fflonk("verify", SUMS / "vkey.json", "public.json", "proof.json")
            cut = self.file("cut", (SUMS / "witness.wtns").read_bytes()[:-1])
            self.assertIn("cut short", self.refusal("fflonk", *words, *more, program=self.piping(cut)))

    def test_a_setup_without_a_contribution_and_its_keys_need_the_option(self):
        for words in [
            ("setup", R1CS, CIRCOM / "nocontribution/powers.ptau", "zkey"),
            ("vkey", "zkey", "vkey.json"),
            ("prove", "zkey", WTNS, *OUTPUTS),
            ("verify", "vkey.json", "public.json", "proof.json"),
            ("calldata", "vkey.json", "public.json", "proof.json"),
        ]:
            before = snapshot()
            self.assertRegex(self.refusal("fflonk", *words), "nobody has contributed.*--insecure-setup")
            self.assertEqual(snapshot(), before)
            self.fflonk(*words, "--insecure-setup")

    def test_a_link_to_a_file_that_is_not_there_yet_is_followed(self):
        Path("store").mkdir()
        Path("link.json").symlink_to("store/next.json")
        Path("store/next.json").symlink_to("real.json")
        self.fflonk("vkey", ZKEY, "link.json")
        self.assertEqual(digest("store/real.json"), digest(TINY / "vkey.json"))
        self.assertTrue(Path("link.json").is_symlink() and Path("store/next.json").is_symlink())
        for name, target in [("loop", "loop"), ("lost", "absent/vkey.json")]:
            Path(name).symlink_to(target)
            self.assertIn("cannot write", self.refusal("fflonk", "vkey", ZKEY, name))
            self.assertTrue(Path(name).is_symlink())

    def test_a_small_job_loads_no_driver(self):
        self.assertFalse(self.seeks_drivers("fflonk", "setup", SUMS / "circuit.r1cs", PTAU, "c.zkey"))
        self.assertFalse(self.seeks_drivers("fflonk", "prove", "c.zkey", SUMS / "witness.wtns", "p", "u"))

    def test_proofs_are_blinded(self):
        self.fflonk("prove", ZKEY, WTNS, *OUTPUTS)
        first = load("proof.json")["polynomials"]
        answer = self.answer("fflonk", "prove", ZKEY, WTNS, *OUTPUTS)
        self.assertEqual((answer["power"], answer["publics"]), (3, 1))
        for name, point in load("proof.json")["polynomials"].items():
            self.assertNotEqual(point, first[name])

    def test_sections_may_lie_past_4_gb_and_unused_ones_are_not_read(self):
        magic, sections = iden3.split(ZKEY.read_bytes())
        kept = {key: sections[key] for key in sorted(sections, reverse=True) if key not in (15, 17)}
        hole = 2**32 + 5
        with Path("large.zkey").open("wb") as file:
            file.write(magic + struct.pack("<IIIQ", 1, len(kept) + 1, 15, hole))
            file.seek(hole, os.SEEK_CUR)
            file.write(iden3.join(magic, kept)[12:])
        self.fflonk("prove", "large.zkey", WTNS, *OUTPUTS)
        self.fflonk("verify", TINY / "vkey.json", "public.json", "proof.json")

    def test_an_output_keeps_its_link_and_mode_or_goes_to_a_stream(self):
        expected = (TINY / "vkey.json").read_text()
        Path(self.file("real.json", load(SUMS / "vkey.json"))).chmod(0o640)
        Path("link.json").symlink_to("real.json")
        self.fflonk("vkey", ZKEY, "link.json")
        self.assertEqual(Path("real.json").read_text(), expected)
        self.assertEqual(Path("real.json").stat().st_mode & 0o777, 0o640)
        self.assertEqual(sorted(snapshot()), ["link.json", "real.json"])
        self.assertEqual(self.fflonk("vkey", ZKEY, "/dev/stdout").stdout, expected)

    def test_an_open_descriptor_is_written_where_it_stands(self):
        expected = (TINY / "vkey.json").read_text()
        for path, descriptor in [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/3", 3)]:
            script = f'{{ echo before >&{descriptor}; "$@"; echo after >&{descriptor}; }} {descriptor}>log'
            self.quern("fflonk", "vkey", ZKEY, path, program=["sh", "-c", script, "sh", *PROGRAM])
            self.assertEqual(Path("log").read_text(), f"before\n{expected}after\n", path)
        ours, theirs = socket.socketpair()  # as Node.js gives its children
        with ours, theirs:
            self.quern("fflonk", "vkey", ZKEY, "/dev/stdout", stdout=theirs)
            self.assertEqual(ours.recv(len(expected), socket.MSG_WAITALL).decode(), expected)


class Refusals(FflonkTest):
    def refused(self, cause, *words):
        """Bad input: the message has the cause, and no file here has changed or appeared."""
        for name in OUTPUTS:
            self.file(name, load(SUMS / name))
        self.file("out", b"")
        before = snapshot()
        with self.subTest(cause):
            self.assertRegex(self.refusal("fflonk", *words), cause)
            self.assertEqual(snapshot(), before)

    def setup_refuses(self, cause, r1cs=None, ptau=None):
        inputs = (
            self.file("r1cs", r1cs or R1CS.read_bytes()),
            self.file("ptau", ptau or SMALL_PTAU.read_bytes()),
        )
        self.refused(f"^{'r1cs' if r1cs and not ptau else 'ptau'}: .*{cause}", "setup", *inputs, "out")

    def prove_refuses(self, cause, zkey=None, wtns=None):
        inputs = self.file("zkey", zkey or ZKEY.read_bytes()), self.file("wtns", wtns or WTNS.read_bytes())
        self.refused(f"^{'zkey' if zkey else 'wtns'}: .*{cause}", "prove", *inputs, *OUTPUTS)

    def test_an_unsatisfied_witness_names_its_row(self):
        self.prove_refuses(r"row \d", wtns=(TINY / "unsatisfied.wtns").read_bytes())
        r1cs, wtns = iden3.squares(62, 2)
        self.fflonk("setup", self.file("r1cs", r1cs), PTAU, "zkey")
        # Row i squares wire i + 1.
        wrong = self.file("wtns", iden3.patched(wtns, 2, 32 * 42, iden3.number(9)))
        self.refused(r"^wtns: .*row 40\b", "prove", "zkey", wrong, *OUTPUTS)

    def test_a_witness_of_another_circuit_gives_both_counts(self):
        self.prove_refuses("has 39 values, but the key needs 4", wtns=(SUMS / "witness.wtns").read_bytes())

    def test_a_small_ptau_gives_the_power_needed(self):
        self.setup_refuses("power 11", (SUMS / "circuit.r1cs").read_bytes(), SMALL_PTAU.read_bytes())
        self.setup_refuses("power 7", iden3.squares(7, 1)[0], SMALL_PTAU.read_bytes())

    def test_keys_of_other_protocols(self):
        for protocol, name in [(1, "Groth16"), (2, "PLONK")]:
            self.prove_refuses(name, zkey=iden3.patched(ZKEY.read_bytes(), 1, 0, u32(protocol)))
            self.refused(name, "vkey", "zkey", "out")

    def test_another_curve(self):
        other = iden3.field(BLS12_381)
        self.setup_refuses("another curve", r1cs=iden3.patched(R1CS.read_bytes(), 1, 0, other))
        self.setup_refuses("another curve", ptau=iden3.join(b"ptau", {1: u32(48) + bytes(56), 2: b""}))
        self.prove_refuses("another curve", zkey=iden3.patched(ZKEY.read_bytes(), 2, 36, other))
        self.prove_refuses("another curve", wtns=iden3.patched(WTNS.read_bytes(), 1, 0, other))

    def test_swapped_arguments_lose_nothing(self):
        r1cs, ptau, zkey, wtns = (
            self.file(path.name, path.read_bytes()) for path in (R1CS, SMALL_PTAU, ZKEY, WTNS)
        )
        self.refused(r"powers-of-tau file .* where a circuit", "setup", ptau, r1cs, "out")
        self.refused("would replace a powers-of-tau file", "setup", r1cs, zkey, ptau)
        self.refused("would replace a circuit", "setup", r1cs, ptau, r1cs)
        self.refused("not a proving key", "vkey", "proof.json", zkey)
        self.refused("would replace a proving key", "vkey", zkey, zkey)
        self.refused("a witness .* where a proving key", "prove", wtns, zkey, *OUTPUTS)
        self.refused("would replace a witness", "prove", zkey, wtns, "proof.json", wtns)
        self.refused("a file each", "prove", zkey, wtns, "new.json", "./new.json")

    def test_an_output_replaces_only_its_own_kind(self):
        files = {
            "zkey": ZKEY.read_bytes()[:1000],  # of a setup that was killed
            "vkey": load(SUMS / "vkey.json"),
            "proof": load(SUMS / "proof.json"),
            "public": ["1", 2, "0x3"],
            "Groth16's zkey": iden3.patched(ZKEY.read_bytes(), 1, 0, u32(1)),
            "Groth16's vkey": {**load(SUMS / "vkey.json"), "protocol": "groth16"},
            "ZKsync's proof": load(FIXTURES / "zksync/final_proof.json"),
            "a CRS": (FIXTURES / "chain/crs.bin").read_bytes(),
            "a source": (TINY / "circuit.circom").read_bytes(),
            "an input": load(TINY / "input.json"),
            "another list": [{"a": 1}],
            "a byte": b"x",
        }
        for kind, words in [
            ("zkey", ("setup", R1CS, SMALL_PTAU, "old")),
            ("vkey", ("vkey", ZKEY, "old")),
            ("proof", ("prove", ZKEY, WTNS, "old", "public.json")),
            ("public", ("prove", ZKEY, WTNS, "proof.json", "old")),
        ]:
            for name, content in files.items():
                self.file("old", content)
                if name == kind:
                    self.fflonk(*words)
                else:
                    self.refused("^old: the output would replace", *words)
            self.file("old", b"")
            self.fflonk(*words)

    def test_a_failed_download_is_named_by_every_reader(self):
        vkey, public, proof = (TINY / name for name in ("vkey.json", "public.json", "proof.json"))
        for content, cause in [
            (b"<?xml version='1.0'?><Error><Code>AccessDenied</Code></Error>", "XML.*download"),
            (b"\xef\xbb\xbf\r\n<!DOCTYPE html><html>" + b"text " * 99, "HTML.*download"),
            (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS"),
            (b"404: Not Found", "download"),
            (gzip.compress(ZKEY.read_bytes()), "gzip"),
        ]:
            bad = self.file("bad", content)
            for words in [
                ("setup", bad, SMALL_PTAU, "out"),
                ("setup", R1CS, bad, "out"),
                ("vkey", bad, "out"),
                ("prove", ZKEY, bad, *OUTPUTS),
                ("verify", bad, public, proof),
                ("verify", vkey, public, bad),
            ]:
                self.refused(f"^bad: .*{cause}", *words)

    def test_cut_files(self):
        for refuses, kind, path in [
            (self.setup_refuses, "r1cs", R1CS),
            (self.setup_refuses, "ptau", SMALL_PTAU),
            (self.prove_refuses, "zkey", ZKEY),
            (self.prove_refuses, "wtns", WTNS),
        ]:
            for end in (6, 15, 100, -1):
                refuses("cut short", **{kind: path.read_bytes()[:end]})

    def test_counts_larger_than_the_file(self):
        huge, r1cs, zkey = u32(2**32 - 1), R1CS.read_bytes(), ZKEY.read_bytes()
        self.setup_refuses("of its 4294967295 sections", r1cs=r1cs[:8] + huge + r1cs[12:])
        self.setup_refuses("cut short", r1cs=r1cs[:16] + huge + huge + r1cs[24:])
        self.setup_refuses("4294967295 wires", r1cs=iden3.patched(r1cs, 1, 36, huge))
        self.setup_refuses("too few", r1cs=iden3.patched(r1cs, 1, 40, huge))
        self.setup_refuses("past the end", r1cs=iden3.patched(r1cs, 1, 60, huge))
        self.setup_refuses("past the end", r1cs=iden3.patched(r1cs, 2, 0, huge))
        self.prove_refuses("too few", zkey=iden3.patched(zkey, 2, 76, huge))
        self.prove_refuses("power of two", zkey=iden3.patched(zkey, 2, 80, huge))
        self.prove_refuses("rows do not suit", zkey=iden3.patched(zkey, 2, 88, huge))
        self.prove_refuses("header's counts need", zkey=iden3.patched(zkey, 2, 88, u32(6)))
        self.prove_refuses("header's counts need", wtns=iden3.patched(WTNS.read_bytes(), 1, 36, huge))

    def test_contents_that_would_give_a_wrong_key_or_proof(self):
        x, ptau = [(1, 1)], SMALL_PTAU.read_bytes()
        self.setup_refuses("constraint 1 .*wire 2", r1cs=iden3.r1cs(2, 1, [(x, x, x), (x, x, [(2, 1)])]))
        self.setup_refuses("a wire twice", r1cs=iden3.r1cs(2, 1, [(x, x + x, x)]))
        self.setup_refuses("not below", r1cs=iden3.r1cs(2, 1, [(x, x, [(1, iden3.R)])]))
        self.setup_refuses("more constraints", r1cs=iden3.patched(R1CS.read_bytes(), 1, 60, u32(1)))
        self.setup_refuses(
            "custom gates", r1cs=iden3.join(b"r1cs", {**iden3.split(R1CS.read_bytes())[1], 5: u32(1)})
        )
        self.setup_refuses("power 70 is not a point", ptau=iden3.patched(ptau, 2, 64 * 70, b"junk"))
        self.setup_refuses("is zero", ptau=(CIRCOM / "badpowers/powers.ptau").read_bytes())
        first = iden3.split(ptau)[1][2][:64]
        self.setup_refuses("one tau", ptau=iden3.patched(ptau, 2, 64 * 89, first))  # the last that is used
        self.setup_refuses("one tau", ptau=iden3.patched(ptau, 3, 128, iden3.split(ptau)[1][3][:128]))
        self.prove_refuses("variable 99", zkey=iden3.patched(ZKEY.read_bytes(), 5, 4, u32(99)))
        self.prove_refuses(
            "value 2 .* not below", wtns=iden3.patched(WTNS.read_bytes(), 2, 64, iden3.number(iden3.R))
        )

    def test_a_damaged_permutation_is_not_blamed_on_the_witness(self):
        zkey = self.file("zkey", iden3.patched(ZKEY.read_bytes(), 12, 0, b"junk"))
        message = self.refusal("fflonk", "prove", zkey, WTNS, *OUTPUTS, code=1)
        self.assertRegex(message, "^quern: the permutation .* the key is damaged")

    def test_paths_that_cannot_be_read_or_written(self):
        self.refused("^absent: No such file", "prove", ZKEY, "absent", *OUTPUTS)
        self.refused("not a regular file", "vkey", ".", "out")
        self.refused("^empty: the file is empty", "vkey", self.file("empty", b""), "out")
        self.refused(
            "^absent/public.json: cannot write", "prove", ZKEY, WTNS, "proof.json", "absent/public.json"
        )
        self.refused("Is a directory", "setup", R1CS, SMALL_PTAU, ".")

    def test_usage(self):
        self.refused("no 'sign'", "sign")
        self.refused("takes 4 files, not 3", "prove", ZKEY, WTNS, "out")
        self.refused("snarkjs or zksync", "verify", "--dialect", "plonk")
        self.refused("quern-fflonk", "vkey", "--dialect", "zksync", ZKEY, "out")


if __name__ == "__main__":
    unittest.main()
