"""Turn a clone's README, manual and pyproject.toml into those of a published release.

The install lines get the package's name. With the two addresses, the README's links get those of
the manual, as a relative link is dead on PyPI. The release workflow runs this before it builds.
"""

import argparse
import json
import re
from pathlib import Path

LINK = re.compile(r"(?<=\]\()(?!https?://|#)([^)#]+)")
INSTALL = re.compile(r'^(pip install "?)\.(\S*) +# in a clone$', re.MULTILINE)
ONCE_PUBLISHED = re.compile(r"<!-- once published\n(.*?)-->\n", re.DOTALL)


def as_published(page: str) -> str:
    """Install by name, and show what holds only once the package is on PyPI."""
    return ONCE_PUBLISHED.sub(r"\1", INSTALL.sub(r"\1draughts-core\2", page))


def with_full_links(readme: str, manual: str) -> str:
    """Make each link into docs/ a link to the same page or picture of the manual."""

    def address(link: re.Match[str]) -> str:
        folder, _, name = link[1].partition("/")
        if folder != "docs" or not Path(link[1]).is_file():
            raise SystemExit(f"README.md links to {link[1]}, which is no part of the manual")
        return f"{manual}/{re.sub(r'[.]md$', '.html', name)}"

    return LINK.sub(address, readme)


def project_urls(repository: str, manual: str) -> str:
    """Return the table that PyPI shows as the project's links."""
    urls = {"Documentation": f"{manual}/", "Source": repository, "Issues": f"{repository}/issues"}
    return "\n[project.urls]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in urls.items())


def web_address(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s()]+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is no web address")
    return text.rstrip("/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", type=web_address)
    parser.add_argument("--manual", type=web_address)
    options = parser.parse_args()
    readme, settings = Path("README.md"), Path("pyproject.toml")
    if bool(options.repository) != bool(options.manual):
        parser.error("give both addresses, or neither")
    for page in (readme, *Path("docs").glob("*.md")):
        page.write_text(as_published(page.read_text("utf-8")), "utf-8")
    if not options.manual:
        return
    if "[project.urls]" in settings.read_text("utf-8"):
        raise SystemExit("pyproject.toml already has addresses")
    readme.write_text(with_full_links(readme.read_text("utf-8"), options.manual), "utf-8")
    with settings.open("a", encoding="utf-8") as file:
        file.write(project_urls(options.repository, options.manual))


if __name__ == "__main__":
    main()
