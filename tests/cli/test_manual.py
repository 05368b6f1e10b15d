"""The manual's commands run, its links lead somewhere, and the README lists every page."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from command import PROGRAM, ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
BLOCK = re.compile(r"```(\S*)\n(.*?)```", re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def test_blocks_of_querns_commands_run(self):
        start = f'set -e; quern() {{ command {shlex.join(map(str, PROGRAM))} "$@"; }}\n'
        ran = 0
        for page in PAGES:
            for language, text in BLOCK.findall(page.read_text()):
                if language != "sh" or not all(
                    line.startswith(("quern ", "files=")) for line in text.splitlines()
                ):
                    continue
                with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                    for name in ("tests", "examples"):
                        Path(folder, name).symlink_to(ROOT / name)
                    done = subprocess.run(
                        ["bash", "-c", start + text],
                        cwd=folder,
                        capture_output=True,
                        text=True,
                        env={**os.environ, "QUERN_DEVICE": "cpu"},
                        check=False,
                    )
                    self.assertEqual(done.returncode, 0, done.stderr)
                    ran += 1
        self.assertGreater(ran, 8)

    def test_links_lead_to_files_and_headings(self):
        for page in PAGES:
            for target, anchor in re.findall(
                r"(?<!\[\d)\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())
            ):
                with self.subTest(page=page.name, link=f"{target}#{anchor}"):
                    file = page.parent / target if target else page
                    self.assertTrue(file.exists() and (not anchor or anchor in anchors(file)))

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        self.assertEqual(
            [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme], []
        )


if __name__ == "__main__":
    unittest.main()
