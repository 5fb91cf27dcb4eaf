"""merge --html, in headless Chromium."""

import os
import shutil
from urllib.parse import urlencode

import pytest
from bad_day import Day
from fleet import Fleet, case
from harness import H100, bracket, nvidia, require, wait_until
from records import big_run
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

pytestmark = [pytest.mark.once, pytest.mark.slow, pytest.mark.xdist_group("chromium")]

MARKUP = "</script><img src=x onerror=document.title=1><!--"
BODY = f"""
    gpu_sharding_add_matrix(gemm COMMAND sh -c [[test $0 != f8128,256 || ! echo "wrong: $1"]]
                            {{dtype}}{{tile}} {bracket(MARKUP)})
    gpu_sharding_param(gemm m VALUES 64 100 256 512 1024 2048 4096)
    gpu_sharding_param(gemm dtype VALUES f16 bf16 f8)
    gpu_sharding_param(gemm tile VALUES "(64,64)" "(128,64)" "(64,256)" "(128,256)")
    gpu_sharding_invalid(gemm WHEN "dtype == 'f8' and m % 16 != 0" REASON "<b>16-byte</b> rows")
    gpu_sharding_add_matrix("<i>odd</i>" COMMAND true {{v}})
    gpu_sharding_param("<i>odd</i>" v VALUES {bracket(MARKUP)} plain)
"""


@pytest.fixture(scope="module")
def chromium():
    driver = shutil.which("chromedriver")
    require(driver, "Chromium and its driver")
    options = webdriver.ChromeOptions()
    options.add_argument("--headless=new")
    options.add_argument("--window-size=1200,900")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.add_argument("--disable-dev-shm-usage")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as started:
        yield started


@pytest.fixture
def browser(chromium):
    """Starting Chromium takes longer than most tests, so they share it and each gets a tab."""
    first = chromium.current_window_handle
    chromium.switch_to.new_window("tab")
    yield chromium
    errors = chromium.get_log("browser")
    chromium.close()
    chromium.switch_to.window(first)
    assert errors == []


def open_report(project, browser, *arguments):
    project.tool("merge", *arguments, "--html", "report.html")
    browser.get((project.folder / "report.html").as_uri())
    return lambda selector: browser.find_elements("css selector", selector)


def texts(elements):
    return [element.text for element in elements]


def press(browser, *keys):
    webdriver.ActionChains(browser).send_keys(*keys).perform()


def is_on_screen(browser, element):
    script = """
        const box = arguments[0].getBoundingClientRect();
        return arguments[0].contains(document.elementFromPoint(box.x + box.width / 2, box.y + 8));
    """
    return browser.execute_script(script, element)


@pytest.fixture
def find(project, browser):
    project.env["FAKE_NVIDIA"] = nvidia(H100, H100)
    project.configure(BODY)
    for shard in ("1/2", "2/2"):
        project.ctest("-j2", shard=shard)
    return open_report(project, browser)


def test_a_reader_finds_a_failure_with_the_mouse(find, browser):
    assert texts(find("h1")) == ["✗ Failed: 6 of 82 cases"]
    assert texts(find("#patterns code")) == ["dtype == 'f8' and tile == (128,256)"]
    assert texts(find("#grid tr:last-child button")) == ["✓ 6", "✓ 6", "✓ 6", "✗ 6"]
    assert len(find("#timeline canvas")) == 4 and len(find("#slowest tr")) == 8

    Select(find("#column-choice")[0]).select_by_visible_text("m")
    assert texts(find("#grid tr:last-child button"))[:3] == ["✗ 1/4", "–", "✗ 1/4"]
    find("#grid tr:last-child button")[1].click()
    assert texts(find("#cell li")) == ["4 not run: <b>16-byte</b> rows"]

    find("#search")[0].send_keys("output:WRONG m=512 (128,256)")
    [link] = find("#found a")
    link.click()
    assert texts(find("dialog[open] h3")) == ["gemm/m=512/dtype=f8/tile=128x256"]
    assert texts(find("dialog pre"))[-1] == f"wrong: {MARKUP}"
    find("dialog button")[0].click()

    Select(find("#matrix-choice")[0]).select_by_visible_text("<i>odd</i>")
    assert texts(find("#grid th[scope=row]")) == [MARKUP, "plain"]
    assert find("img, b, i") == [] and browser.title.startswith("✗ Failed")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_a_reader_finds_a_failure_with_the_keyboard_in_the_dark(find, browser):
    light = find("body")[0].value_of_css_property("background-color")
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    assert find("body")[0].value_of_css_property("background-color") != light
    press(browser, *[Keys.TAB] * 13)
    press(browser, *[Keys.DOWN] * 3, *[Keys.RIGHT] * 3, Keys.ENTER)
    assert texts(find("#cell h3")) == ["dtype=f8, tile=(128,256)"]
    press(browser, *[Keys.TAB] * 3, Keys.ENTER)
    assert texts(find("dialog[open] h3")) == ["gemm/m=64/dtype=f8/tile=128x256"]
    press(browser, Keys.ESCAPE)
    assert find("dialog[open]") == []


def test_the_verdict_has_the_filter_and_the_missing_cases(project, browser):
    project.configure(BODY)
    ran = project.ctest("-L", "L1", "--stop-on-failure").failed().verdicts
    find = open_report(project, browser)
    assert texts(find("h1")) == [f"✗ Failed: 1 of 82 cases, and {82 - len(ran)} missing"]
    assert "ctest -L L1" in find(".banner p")[0].text


def test_a_link_opens_one_failure_whose_command_is_copied_by_keyboard(project, browser):
    fleet = Fleet(project)
    says = "\x1b[1;31mCUDA error 700\x1b[0m\n" + "".join(f"line {n}\n" for n in range(5000))
    night = fleet.run("night", FAILS="^f8", SAYS=says)
    find = open_report(project, browser, night)
    address = find("#patterns a")[0].get_attribute("href")
    name = find("#patterns a")[0].text

    browser.get("about:blank")
    browser.get(address)
    assert texts(find("dialog[open] h3")) == [name]
    output = find("dialog pre")[-1].text.splitlines()
    assert (output[0], output[-1]) == ("CUDA error 700", "line 4999")
    assert find("dialog")[0].text.endswith("line 4999")
    browser.execute_script("document.querySelector('dialog').scrollTop = 1e6")
    assert is_on_screen(browser, find("dialog header button")[0])
    press(browser, Keys.TAB, Keys.TAB, Keys.ENTER)
    assert browser.switch_to.active_element.text == "Copied"
    press(browser, Keys.ESCAPE)
    assert find("dialog[open]") == []
    find("#search")[0].send_keys(Keys.CONTROL, "v")
    assert find("#search")[0].get_property("value") == fleet.merged(night)["patterns"][0]["command"]


def test_the_search_takes_conditions_cells_and_outcomes_and_goes_by_names(find, browser):
    def found(search):
        browser.execute_script("location.hash = arguments[0]", urlencode({"search": search}))
        wait_until(lambda: find("#search")[0].get_property("value") == search)
        return int(find("#found-count")[0].text.split()[0])

    expected = {
        find("#patterns code")[0].text: 7,
        "dtype=f8, tile=(128,256) failed": 6,
        "gemm/m=512/dtype=f8/tile=128x256": 1,
        "m=64": 12,
        "m >= 1024 and tile[0] == 64 and dtype != 'f16'": 12,
        "m % 16 != 0 and dtype in ('f16', 'f8')": 8,
        "not run": 4,
        "reason:16-byte": 4,
        "output:WRONG": 6,
        "missing": 0,
        "m == 0x40 and tile=64x64": 3,
        "wrong": 0,
    }
    assert {search: found(search) for search in expected} == expected
    assert texts(find("#found a")) == ["The output of 6 cases has this text"]
    for search, doubt in (("m == 64 or m == 100", "“or”"), ("dtpye == 'f8'", "“dtpye”")):
        assert found(search) == 0 and doubt in find("#found-count")[0].text


def test_every_view_has_an_address(find, browser):
    def shown():
        choices = [Select(one).first_selected_option.text for one in find("#matrix select")]
        return choices, texts(find("#grid th.quiet, #cell h3, #found-count"))

    first = shown()
    Select(find("#row-choice")[0]).select_by_visible_text("tile")
    swapped = shown()
    assert swapped[0][1:] == ["tile", "dtype"] and len(find("#grid button")) == 12
    find("#grid button.bad")[0].click()
    find("#verdict a")[0].click()
    last = shown()
    assert last[1] == ["tile ↓ dtype →", "tile=(128,256), dtype=f8", "6 cases"]
    browser.refresh()
    assert shown() == last
    for expected, steps in ((swapped, 2), (first, 1)):
        for _ in range(steps):
            browser.back()
        assert shown() == expected


def test_each_lane_has_a_column_with_what_is_new_there(project, browser):
    fleet = Fleet(project)
    for kind in ("B200", "H100"):
        main = fleet.run("main", kind=kind, FAILS="^f32 64 8$|^f16 64 8$")
    fleet.run("now", kind="B200", FAILS="^f8|^f32 64 8$", FLAKY="^bf16 64 8$", retries=1)
    now = fleet.run("now")
    find = open_report(project, browser, now, "--baseline", main)
    assert texts(find("h1")) == ["✗ Failed: 10 of 72 cases, 9 of them new"]
    rows = {
        row.text.split()[0]: texts(row.find_elements("tag name", "td")) for row in find("#lanes tr")
    }
    assert texts(find("#lanes thead th")) == ["", "B200", "H100"]
    assert [rows[word] for word in ("new", "old", "fixed", "flaky")] == [
        ["9", ""],
        ["1", ""],
        ["1", "2"],
        ["1", ""],
    ]
    assert texts(find("#grid tr:last-child button")) == ["✗ 9 · 9 new", "✓ 9"]
    [link] = [a for a in find("#lanes a") if a.get_attribute("hash").startswith("#search=old")]
    link.click()
    assert texts(find("#found .name")) == [case("f32 64 8")]
    assert texts(find("#found .chip")) == ["✗ failed", "old", "rerun", "✓ passed", "fixed"]
    browser.get("about:blank")
    find = open_report(project, browser, now, "--expect", "T4")
    assert texts(find("#lanes thead th"))[-1] == "T4" and "no results of T4" in browser.title
    find("#search")[0].send_keys(find("#grid button")[-1].get_attribute("title").split(":")[0])
    assert texts(find("#found-count")) == ["9 cases"]


def test_the_page_has_reused_cases_and_retired_devices(project, browser):
    day = Day(project, "plain", ["pass"] * 12, "INPUTS CMakeLists.txt", gpus=2)
    project.env["GPU_SHARDING_HEALTH_CHECK"] = day.check
    project.ctest("-R", "i=1", results=project.folder / "main").ok()
    day.reset()
    day.doom(gpu=0)
    project.ctest("-j2", reuse=project.folder / "main").ok()
    find = open_report(project, browser)
    assert texts(find("#verdict a"))[:2] == ["✓ 12 passed", "3 reused"]
    assert find("#verdict > p")[1].text.startswith("Retired: GPU 0 ")


def test_what_is_missing_damaged_or_of_another_plan_leads_to_its_cases(project, browser):
    fleet = Fleet(project)
    night = fleet.run("night", shards=4, FAILS="^f8 64 8$")
    shutil.rmtree(night / "H100-2")
    damaged = next((night / "H100-3").iterdir())
    damaged.write_text(damaged.read_text().replace('"passed"', '"skipped"', 1))
    shutil.rmtree(night / "H100-4")
    project.ctest("-R", "m=64", shard="4/4", run="night", results=night / "other")
    project.ctest(shard="1/4", run="night", results=night / "again", rerun="ON").ok()
    find = open_report(project, browser, night)
    assert len(find("#objections .card")) == len(
        [o for o in fleet.merged(night)["objections"] if o["kind"] != "failed"]
    )
    for words in ("damaged", "another plan", "is missing"):
        assert words in find("#objections")[0].text
    rows = texts(find("#timeline tr"))
    assert "a rerun has replaced it" in rows[1] and rows[3].startswith("shard 2/4 ? missing")
    missing = fleet.merged(night)["counts"]["missing"]
    [more] = find("#objections p a")
    assert more.text == f"and {missing - 8} more"
    more.click()
    assert texts(find("#found-count")) == [f"{missing} cases"]
    find("#found a")[0].click()
    assert "no result" in find("dialog[open] pre")[0].text


def test_a_case_that_did_not_run_says_why_and_a_phone_shows_the_failure(project, browser):
    rules = """
        gpu_sharding_mark(gemm WHEN "dtype == 'bf16'" ARCH 100+ gfx942)
        gpu_sharding_large(gemm WHEN "dtype == 'f16'")
    """
    night = Fleet(project, rules).run("night", SKIPS="^f32 64 8$", FAILS="^f8")
    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    find = open_report(project, browser, night)
    page = browser.current_url
    why = {
        "bf16 64 8": "arch not matched: it needs 100+ or gfx942; the machine has 1 x NVIDIA H100",
        "f16 64 8": "large case; GPU_SHARDING_LARGE=include runs it",
        "f32 64 8": "no room for f32 64 8",
    }
    for words, text in why.items():
        browser.get(f"{page}#{urlencode({'case': case(words)})}")
        assert text in find("dialog[open]")[0].text
    browser.get("about:blank")
    browser.get(f"{page}#rows=m&columns=dtype")
    assert is_on_screen(browser, find("#grid button.bad")[0])
    assert is_on_screen(browser, find("#grid th[scope=row]")[0])
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390


def test_a_hundred_thousand_cases_make_a_page_of_few_elements(project, browser):
    def output_of(name):
        fails = "=e5m2/" in name and "/k=48/" in name or "=i4/m=24/n=100/" in name
        return "wrong result" if fails else None

    big_run(project, output_of)
    find = open_report(project, browser)
    assert texts(find("h1")) == ["✗ Failed: 1,100 of 100,000 cases"]
    assert texts(find("#patterns code")) == [
        "dtype == 'e5m2' and k == 48",
        "dtype == 'i4' and m == 24 and n == 100",
    ]
    find("#search")[0].send_keys("=i4/m=24/ output:wrong")
    assert texts(find("#found-count")) == ["100 cases"]
    assert len(find("*")) < 1500


def test_a_hundred_thousand_failures_make_a_page_under_20_mb(project, browser):
    big_run(project, lambda name: f"<wrong> in {name}\n" + "<mismatch>\n" * 6)
    find = open_report(project, browser)
    assert (project.folder / "report.html").stat().st_size < 20_000_000
    assert texts(find("h1")) == ["✗ Failed: 100,000 of 100,000 cases"] and len(find("*")) < 1500
    last = "gemm/dtype=i4/m=8192/n=8192/k=4096/stages=10"
    browser.get(f"{browser.current_url}#{urlencode({'case': last})}")
    assert texts(find("dialog pre"))[1:] == [f"gpu-sharding run {last}", f"<wrong> in {last}"]
    assert ".jsonl" in find("dialog p")[-1].text
