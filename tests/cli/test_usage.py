"""What all commands share: help, options, exit codes, and where output goes."""

import os
import re
import signal
import tempfile
import unittest
from pathlib import Path

from command import ROOT, CommandTest

COMMANDS = ["devices", "check", "bench", "demo", "sim", "groth16", "fflonk", "r1cs", "uhash", "clear-cache"]
QUICK = ["check", "buffer-fill", "--small"]


class Help(CommandTest):
    def test_help_lists_the_commands(self):
        self.assertEqual(
            re.findall(r"^  ([a-z][a-z0-9-]{2,}) ", self.quern("--help").stdout.split("Options")[0], re.M),
            COMMANDS,
        )

    def test_the_manual_names_every_option_in_the_help(self):
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        for command in COMMANDS:
            text = self.quern(command, "--help").stdout
            self.assertTrue(text.startswith(f"usage: quern {command} "))
            for option in re.findall(r"^  (--[a-z-]+)", text, re.M):
                self.assertTrue(option in manual, f"{command} {option}")

    def test_version_is_the_projects(self):
        version = re.search(r"project\(quern VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        self.assertEqual(self.quern("--version").stdout, f"quern {version}\n")


class Usage(CommandTest):
    def test_bad_usage_names_the_cause(self):
        for words, cause in [
            ([], "no command"),
            (["frobnicate"], "'frobnicate'"),
            (["--json", "devices"], "must follow a command"),
            (["devices", "--shots", "1"], "'--shots'"),
            (["devices", "-xy"], "'-x'"),
            (["devices", "extra"], "'extra'"),
            (["devices", "--json=1"], "--json takes no value"),
            (["check", "--seed"], "--seed needs a value"),
            (["check", "--s", "1"], "ambiguous"),
            (["check", "sim-nothing"], "'sim-nothing'"),
            (["check", "--case", "1", "--seconds", "1"], "--seconds"),
            (["check", "--device", "abacus"], "'abacus'"),
            (["bench", "buffer-fill"], "'buffer-fill'"),
            (["sim"], "FILE"),
            (["demo", "--device", "cpu,,cpu"], "in a list of devices"),
        ]:
            with self.subTest(words):
                self.assertIn(cause, self.refusal(*words))

    def test_values_are_read_strictly(self):
        never = ["", " 1", "1 ", "-1", "+1", "1x", "0x10", "nan", "inf", "1e3"]
        for command, option, values in [
            ("check", "--seed", ["1.5", str(2**64)]),
            ("check", "--seconds", ["0", ".", "1.2.3", "9" * 400]),
            ("check", "--memory-limit", ["0", "G", "1.5G", "1GG", "1Q", f"{2**24}T", str(2**64)]),
            ("check", "--threads", ["0", "4097", str(2**32 + 1)]),
            ("check", "--on-pressure", ["Fail"]),
            ("bench", "--repeat", ["0", str(2**32 + 1)]),
            ("bench", "--qubits", ["0", "1", "49", str(2**32 + 2)]),
            ("bench", "--precision", ["half"]),
        ]:
            for value in never + values:
                with self.subTest(option=option, value=value):
                    self.assertIn(f"{option} takes", self.refusal(command, option, value))

    def test_the_largest_seed_is_accepted(self):
        self.assertIn(str(2**64 - 1), self.quern(*QUICK, "--seed", 2**64 - 1).stdout)


class Devices(CommandTest):
    def test_each_back_end_has_devices_or_a_reason(self):
        answer = self.answer("devices")
        present = {device["id"].split(":")[0] for device in answer["devices"]}
        self.assertCountEqual([*present, *answer["unavailable"]], ["cuda", "hip", "opencl", "cpu"])
        self.assertIn("cpu", present)
        self.assertTrue(all(answer["unavailable"].values()))
        table = self.quern("devices").stdout
        for device in answer["devices"]:
            self.assertGreater(device["memory"], 2**20)
            self.assertRegex(table, f"(?m)^{device['id']} +{re.escape(device['name'])}")

    def test_an_absent_device_is_an_error(self):
        for device in ["cuda:99", "hip:99", "opencl:99"]:
            self.assertIn(device, self.refusal("demo", "--device", device, code=3))
        self.assertIn("cuda:99", self.refusal(*QUICK, code=3, QUERN_DEVICE="cuda:99"))
        self.assertIn("cuda:99", self.refusal(*QUICK, "--cross-check", "cuda:99", code=3))

    def test_the_option_overrides_the_variable(self):
        self.quern(*QUICK, "--device", "cpu", QUERN_DEVICE="cuda:99")

    def test_clear_cache_deletes_compiled_programs_and_nothing_else(self):
        if "opencl" in self.answer("devices")["unavailable"]:
            self.skipTest("only OpenCL fills the cache, and there is no such device")
        with tempfile.TemporaryDirectory() as home:
            other = Path(home, "other")
            other.touch()
            self.quern("check", "butterfly", "--case", 1, "--device", "opencl", XDG_CACHE_HOME=home)
            cached = [path for path in Path(home, "quern").rglob("*") if path.is_file()]
            self.assertTrue(cached)
            self.assertEqual(self.answer("clear-cache", XDG_CACHE_HOME=home), {})
            self.assertEqual([path for path in [*cached, other] if path.exists()], [other])


class Output(CommandTest):
    def test_a_failed_write_is_an_error(self):
        for words in (["--help"], ["devices"], ["devices", "--json"], QUICK):
            with self.subTest(words), Path("/dev/full").open("w") as full:
                self.assertIn("cannot write", self.quern(*words, stdout=full, code=2).stderr)

    def test_progress_stays_out_of_a_pipe(self):
        self.assertEqual(self.quern(*QUICK, "--seconds", 0.8).stderr, "")

    def test_a_terminal_gets_progress_which_an_interrupt_erases(self):
        process, terminal = self.start_on_terminal(*QUICK, "--seconds", 100)
        shown = b""
        while b"% buffer-fill" not in shown:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(timeout=20), -signal.SIGINT)
        while not shown.endswith(b"\r\033[K"):
            shown += os.read(terminal, 4096)


if __name__ == "__main__":
    unittest.main()
