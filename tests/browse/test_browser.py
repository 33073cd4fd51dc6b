"""The memory browser's main jobs, done in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import chat, found

pytestmark = pytest.mark.hosts

QUIET = ["background-networking", "component-update", "sync", "quic"]
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> {{ 7*7 }}'


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("MOON_REQUIRE_GATEWAY") == "1" else pytest.skip)("needs chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser, example):
    """Fails a test in which a script fails, or anything is asked of another server."""
    faults = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda asked: asked.url.startswith(example.origin) or faults.append(asked.url))
        page.goto(example.address)
        yield page
    assert faults == []


def follow(page, *links):
    for name in links:
        page.get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def test_search_as_you_type_and_open_a_hit_by_keyboard_alone(page):
    page.locator("#search").press_sequentially("ratt")
    expect(page.locator("mark")).to_have_text(["rattling"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#here")).to_contain_text("The boiler is rattling again")
    expect(page.locator(".thread")).to_contain_text("Open the filling loop")
    page.wait_for_load_state()
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()


def test_filters_narrow_a_search_and_a_note_opens_in_its_file(page, example):
    page.fill("#search", "cake")
    page.get_by_label("Chat", exact=True).select_option(label="Telegram group family")
    expect(page.locator(".hits li", has_text="Main chat")).to_have_count(0)
    expect(page.locator(".hits li", has_text="Leila (guest)")).to_have_count(1)
    page.get_by_label("From").fill(str(example.engine.store.today()))
    follow(page, "search without filters")
    page.fill("#search", "expansion vessel")
    page.get_by_label("Notes").check()
    expect(page.locator(".hits li")).to_have_count(1)
    follow(page, "Viktor replaced")
    expect(page.locator("#here")).to_contain_text("two-year warranty")


def test_a_fact_is_added_pinned_corrected_and_the_correction_undone(page, example):
    follow(page, "About me")
    page.get_by_label("Something to remember").fill("The allotment gate is painted green")
    page.get_by_label("For how long").select_option("P2")
    press(page, "Add")
    expect(page.locator(".fact")).to_contain_text("Until")
    press(page, "Pin")
    expect(page.locator(".fact")).to_contain_text("Permanent")
    page.get_by_label("What is true instead").fill("The allotment gate is painted red")
    press(page, "Save correction")
    expect(page.locator(".lineage li > a")).to_contain_text(["red", "green"])
    press(page, "Undo")
    expect(page.locator(".notice.good")).to_have_text("Undone.")
    [fact] = example.engine.facts(query="allotment").facts
    assert (fact.text, fact.priority) == ("The allotment gate is painted green", "P0")


def test_something_said_in_chat_is_corrected_from_the_profile(page):
    follow(page, "About me")
    entry = page.locator("details", has_text="I work as a landscape architect")
    entry.locator("summary").click()
    entry.get_by_role("textbox").fill("I work as a tree surgeon.")
    entry.get_by_role("button", name="Save correction").click()
    expect(page.locator(".fact")).to_be_visible()
    follow(page, "About me")
    expect(page.locator(".subjects")).to_contain_text("tree surgeon")
    expect(page.locator(".subjects")).not_to_contain_text("landscape architect")


def test_a_conflict_is_settled(page, example):
    follow(page, "About me", "Conflicts")
    press(page, "Keep this one: The boiler is serviced every October")
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    assert ["October" in fact.text for fact in example.engine.facts(query="serviced").facts] == [True]


def test_the_calendar_leads_to_a_day_and_its_summary_to_the_messages(page, example):
    [day] = [each.day for each in example.engine.timeline(limit=99).episodes if each.summaries]
    page.goto(example.url(f"/timeline?month={day}"))
    follow(page, f"{day.day} {day:%b %Y}: 5 turns")
    expect(page.locator(".day")).to_have_count(1)
    follow(page, "Summary")
    expect(page.locator(".sheet")).to_contain_text("LX-48213")
    expect(page.locator(".message")).to_have_count(10)


def test_a_turns_packet_is_drawn_and_a_prompt_can_be_tried(page, example):
    follow(page, "What the model saw", "How much did I pay")
    kept = page.locator("#kept li", has_text="The boiler is rattling")
    assert kept.locator("rect").first.bounding_box()["width"] > 0
    expect(page.locator(".dropped").first).to_be_visible()
    logged = example.engine.packets().packets
    follow(page, "All turns")
    page.get_by_label("A prompt to try").fill("Who is my dentist?")
    press(page, "Try it")
    expect(page.locator(".night")).to_contain_text("Dr Lindqvist")
    assert example.engine.packets().packets == logged


def test_forget_erases_what_was_previewed_and_ticked_and_no_more(page, example):
    follow(page, "Forget")
    page.get_by_label("The words to forget").fill("spare key")
    press(page, "Preview")
    expect(page.locator("#going li")).to_have_count(2)
    for text, going in [("Ines knows about", 3), ("I will remember where", 4), ("I will remember where", 3)]:
        page.locator("label", has_text=text).click()
        expect(page.locator("#going li")).to_have_count(going)
    assert found(example.engine, "blue tin")
    press(page, "Erase for good")
    expect(page.get_by_role("heading", name="Erased for good")).to_be_visible()
    assert found(example.engine, "blue tin") == []
    assert "I will remember where it is." in found(example.engine, "remember")


def preview_of_many(page, engine, word):
    """Forty-five messages hold the word, and a reply to the first may belong with them."""
    chat(engine, f"The {word} lives in hutch 0.", "Shall I order more straw?", session=word)
    for number in range(1, 45):
        chat(engine, f"The {word} lives in hutch {number}.", session=f"{word}-{number}")
    follow(page, "Forget")
    page.get_by_label("The words to forget").fill(word)
    press(page, "Preview")
    expect(page.locator("#going li")).to_have_count(20)


def test_a_long_preview_is_paged_and_keeps_its_ticks_and_all_of_it_is_erased(page, example):
    preview_of_many(page, example.engine, "quokka")
    page.locator("label", has_text="more straw").click()
    expect(page.locator("#going li")).to_have_count(21)
    seen = set(page.locator("#going del").all_inner_texts())
    for number in (2, 3):
        press(page, "Next")
        expect(page.get_by_text(f"Page {number} of 3")).to_be_visible()
        expect(page.get_by_label("more straw")).to_be_checked()
        seen.update(page.locator("#going del").all_inner_texts())
    assert len(seen) == 46 and "quokka" not in page.url
    press(page, "Erase for good")
    expect(page.get_by_text("46 messages")).to_be_visible()
    assert found(example.engine, "quokka") == found(example.engine, "straw") == []


def test_a_preview_that_changes_between_its_pages_starts_again(page, example):
    preview_of_many(page, example.engine, "numbat")
    chat(example.engine, "The numbat got out.", session="between")
    press(page, "Next")
    expect(page.get_by_role("alert")).to_contain_text("has changed")
    expect(page.get_by_text("Page 1 of 3")).to_be_visible()


def test_words_only_in_an_attached_folder_are_shown_as_out_of_reach(page, example, tmp_path):
    (tmp_path / "zoo.md").write_text("The okapi is shy.\n")
    example.engine.folder_add(tmp_path)
    follow(page, "Forget")
    page.get_by_label("The words to forget").fill("okapi")
    press(page, "Preview")
    expect(page.locator(".reach")).to_contain_text("zoo.md")
    expect(page.get_by_role("button", name="Erase for good")).to_have_count(0)
    example.engine.folder_remove(tmp_path)


def test_a_stale_preview_erases_nothing(page, example):
    follow(page, "Forget")
    page.get_by_label("The words to forget").fill("Brompton")
    press(page, "Preview")
    expect(page.locator("#going")).to_be_visible()
    chat(example.engine, "The Brompton has a new saddle.", session="meanwhile")
    press(page, "Erase for good")
    expect(page.locator("#error")).to_contain_text("preview it again")
    assert len(found(example.engine, "Brompton")) == 2


def test_health_shows_costs_and_each_finding_with_its_fix(page):
    follow(page, "Health")
    expect(page.locator(".costs rect")).to_have_count(30)
    expect(page.locator(".finding", has_text="not installed")).to_contain_text("engine install")


def test_remembered_markup_stays_text_and_fits_a_phone_in_every_view(page, example):
    engine, text = example.engine, f"I like zebras {MARKUP} {'x' * 60}"
    fact = engine.remember(text).ref
    packet = engine.assemble(f"Which zebras do I like? {MARKUP}").ref
    chat(engine, text, session="markup", key=f"agent:main:telegram:group:{MARKUP}")
    message = engine.timeline().episodes[0].ref
    page.set_viewport_size({"width": 360, "height": 740})
    for path in [
        *("/?q=zebras", "/about", "/about/facts", f"/about/facts/{fact}", "/about/changes", "/timeline"),
        *(f"/open/{fact}", f"/open/{message}", "/packets", f"/packets/{packet}"),
    ]:
        page.goto(example.url(path))
        assert MARKUP in page.locator("main").text_content(), path
        assert page.locator("main img, main script").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_it_says_what_to_do_when_the_engine_is_gone(page):
    page.route("**/*", lambda route: route.abort())
    page.fill("#search", "boiler")
    expect(page.get_by_role("alert")).to_contain_text("Run engine ui again")
