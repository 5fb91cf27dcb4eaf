"""merge --markdown, as GitHub's own parser reads it."""

import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from fleet import Fleet, case
from harness import bracket, require

pytestmark = [pytest.mark.once, pytest.mark.sanitize]

MARKUP = "`a` ``b`` | \\| <img src=x> [l](http://localhost) **b** @name :tada: $x$ &amp; `"
OUR_TAGS = "h2 h3 p strong code pre ul li table thead tbody tr th td details summary"


class Rendered(HTMLParser):
    """The tags of the summary, the text of each code element, and all other text."""

    def __init__(self, path):
        super().__init__()
        require(shutil.which("cmark-gfm"), "cmark-gfm")
        self.tags, self.code, self.prose, self.is_in_code = [], [], "", False
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        self.feed(subprocess.check_output(["cmark-gfm", "--unsafe", *extensions, path], text=True))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        if tag == "code":
            self.code.append("")
            self.is_in_code = True

    def handle_endtag(self, tag):
        self.is_in_code = False

    def handle_data(self, data):
        if self.is_in_code:
            self.code[-1] += data
        else:
            self.prose += data


def test_the_summary_has_the_verdict_the_lanes_and_what_is_new(project):
    fleet = Fleet(project)
    main = fleet.run("main", FAILS="^f32 64 8$|^f16 64 8$")
    fleet.run("now", FAILS="^f32 64 8$", FLAKY="^bf16 64 8$", retries=1)
    now = fleet.run("now", kind="B200", FAILS="^f8")
    fleet.merge(now, "--baseline", main, "--expect", "T4", "--markdown", "s.md").failed()
    text = (project.folder / "s.md").read_text()
    assert text.startswith("## ❌ Failed. 72 cases: 62 passed, 10 failed\n")
    for part in (
        "**9 new failures, 1 old, 1 fixed**",
        "`the lane 'T4' has no results`",
        "| `B200` | ❌ failed | 36 cases: 27 passed, 9 failed (9 new) | 0 | 0 |",
        "### `gemm: 9 of 9 cases fail on B200 where dtype == 'f8'`",
        f"### Old failures: 1\n\n- `H100: {case('f32 64 8')}`",
        f"### Fixed: 1\n\n- `H100: {case('f16 64 8')}`",
        f"### Flaky: 1\n\n- `H100: {case('bf16 64 8')}`",
    ):
        assert part in text


def test_names_and_output_stay_text(project):
    output = f"```\n</details>\n# title\n~~~\n````\n{MARKUP}"
    project.configure(f"""
        gpu_sharding_add_matrix("<i>*m*</i>"
                                COMMAND sh -c [[printf '\\033[31m%s' "$SAYS"; false]] {{v}})
        gpu_sharding_param("<i>*m*</i>" v VALUES {bracket(MARKUP)})
    """)
    project.ctest(SAYS=output, build=MARKUP, run=f"{MARKUP}\n# run").failed()
    project.merge("--markdown", "s.md", "--expect", "<b>x</b>").failed()
    page = Rendered(project.folder / "s.md")
    assert set(page.tags) <= set(OUR_TAGS.split())
    assert (page.tags.count("h2"), page.tags.count("td")) == (1, 12)
    assert f"H100 {MARKUP}" in page.code and output + "\n" in page.code
    assert not set("`|<>@$*\\[") & set(page.prose)


def test_the_summary_is_cut_to_what_github_takes(project):
    project.configure(
        """
        foreach(i RANGE 1 30)
          gpu_sharding_add_test(NAME t${i} COMMAND sh -c [[printf '%8000s' | tr ' ' '\\1'; false]]
                                "$ENV{LONG}")
        endforeach()
    """,
        LONG="`" * 20_000,
    )
    project.ctest("-j4").failed()
    project.merge("--markdown", "s.md").failed()
    assert 500_000 < (project.folder / "s.md").stat().st_size < 1 << 20
    assert Rendered(project.folder / "s.md").prose.endswith("The rest does not fit here. See .\n")
