"""The memory browser's main jobs, done in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browse.pages import PHONE, follow, press
from tests.support import chat, found

pytestmark = pytest.mark.hosts

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> {{ 7*7 }}'


@pytest.fixture
def page(visit, example):
    return visit(example)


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
    expect(page.locator(".notice.good")).to_contain_text("allotment gate")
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
    follow(page, f"{day.day} {day:%b %Y}: 10 messages")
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
        follow(page, "Next")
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
    follow(page, "Next")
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
    expect(page.get_by_role("alert")).to_contain_text("Nothing was erased")
    expect(page.locator("#going li", has_text="new saddle")).to_be_visible()
    assert len(found(example.engine, "Brompton")) == 2


def test_health_shows_costs_and_does_not_assume_openclaw(page):
    follow(page, "Health")
    expect(page.locator(".costs rect")).to_have_count(30)
    expect(page.locator(".finding", has_text="not installed")).to_have_count(0)


def test_a_word_far_down_a_long_note_is_in_view_and_only_its_line_is_offered(page, example):
    lines = [f"- Bed {number} was weeded and watered." for number in range(420)]
    lines[202] = "- Bed 202 hides a pangolin."
    (example.engine.context.workspace / "memory/beds.md").write_text("\n".join(lines))
    page.set_viewport_size(PHONE)
    page.fill("#search", "pangolin")
    expect(page.locator(".hits mark")).to_be_in_viewport()
    follow(page, "pangolin")
    expect(page.locator("#here mark")).to_be_in_viewport()
    press(page, "Forget this")
    expect(page.locator("#going del")).to_contain_text(["pangolin"])
    expect(page.locator("#going")).not_to_contain_text("weeded")


def test_back_reload_and_a_double_click_leave_a_page_that_works(page, example):
    chat(example.engine, "The wombat sleeps under the deck.", session="wombat")
    follow(page, "Forget")
    page.get_by_label("The words to forget").fill("wombat")
    press(page, "Preview")
    expect(page.locator("#going")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Erase for good").dblclick()
    expect(page.get_by_role("heading", name="Erased for good")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Erased for good")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("The words to forget")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("deck")

    follow(page, "What the model saw")
    page.get_by_label("A prompt to try").fill("Who is my dentist?")
    press(page, "Try it")
    page.locator("#kept a").first.click()
    page.go_back()
    expect(page.locator(".night")).to_contain_text("Dr Lindqvist")


def test_a_bad_filter_says_what_is_wrong_and_can_be_cleared(page):
    page.get_by_label("From").fill("2026-03-09")
    page.get_by_label("To", exact=True).fill("2026-03-01")
    expect(page.get_by_role("alert")).to_contain_text("is after the last")
    follow(page, "Clear the filters")
    expect(page.locator(".episode").first).to_be_visible()


def test_on_a_phone_the_packet_is_on_the_first_screen(page):
    page.set_viewport_size(PHONE)
    follow(page, "Model")
    page.get_by_label("A prompt to try").fill("Who is my dentist?")
    press(page, "Try it")
    expect(page.locator(".night pre")).to_be_in_viewport()


def test_one_click_settles_a_plan_and_another_undoes_it(page, example):
    (example.engine.context.workspace / "memory/jobs.md").write_text("- [ ] Oil the shed door\n")
    follow(page, "Agenda")
    press(page, "Done: Oil the shed door")
    expect(page.locator(".notice.good")).to_contain_text("Oil the shed door")
    expect(page.locator("#ended li", has_text="shed door")).to_contain_text("Done, on your word")
    press(page, "Undo")
    follow(page, "Agenda")
    expect(page.locator("#open")).to_contain_text("Oil the shed door")
    with page.expect_download() as calendar:
        follow(page, "As a calendar")
    assert "Oil the shed door" in calendar.value.path().read_text()


def test_a_projects_page_shows_its_work_and_takes_a_rule_for_it_alone(page, example):
    follow(page, "Projects", "planting-tool")
    expect(page.locator("main")).not_to_contain_text("boiler")
    page.get_by_label("A fact for this project").fill("Schedules are exported as UTF-8.")
    press(page, "Add")
    expect(page.locator(".notice.good")).to_contain_text("Schedules are exported")
    follow(page, "The plant schedule export")
    expect(page.locator("pre.bubble").first).to_contain_text("UnicodeEncodeError")
    assert example.engine.recall("exported", session_key="agent:main:client:codex:other-000000").hits == []


def test_what_was_learned_reaches_the_workspace_only_when_accepted(page, example):
    memory = example.engine.context.workspace / "MEMORY.md"
    follow(page, "About me")
    entry = page.locator("details", has_text="allergic to walnuts")
    entry.locator("summary").click()
    assert "walnuts" not in memory.read_text()
    entry.get_by_role("button", name="Add to MEMORY.md").click()
    expect(page.locator(".notice.good")).to_contain_text("walnuts")
    assert "walnuts" in memory.read_text()


def test_remembered_markup_stays_text_and_fits_a_phone_in_every_view(page, example):
    engine, text = example.engine, f"I like zebras {MARKUP} {'x' * 60}"
    fact = engine.remember(text).ref
    packet = engine.assemble(f"Which zebras do I like? {MARKUP}").ref
    chat(engine, text, session="markup", key=f"agent:main:telegram:group:{MARKUP}")
    message = engine.timeline().episodes[0].ref
    page.set_viewport_size(PHONE)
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
