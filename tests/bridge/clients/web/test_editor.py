import re

from playwright.sync_api import expect

PACK = 'pack "Étoile" version "1.0"\nauthor "Zoë"\nknack Glimmer: +1 to lore\n'


def test_typing_indents_colours_underlines_and_survives_a_reload(ann):
    ann.tab("Rules")
    ann.field("Rule text").press_sequentially('knack "🎲":\n+1d4 to "🎲x", snaek')
    text = 'knack "🎲":\n    +1d4 to "🎲x", snaek'
    expect(ann.field("Rule text")).to_have_value(text)
    expect(ann.page.locator(".is-keyword")).to_have_text(["knack", "to"])
    expect(ann.page.locator(".fault").first).to_have_text('"🎲x"')
    ann.click("Line 2")
    assert ann.field("Rule text").evaluate("(box) => box.value.slice(box.selectionStart, box.selectionEnd)") == '"🎲x"'
    for key in ("Escape", "Tab"):
        ann.page.keyboard.press(key)
    expect(ann.field("Rule text")).not_to_be_focused()
    ann.page.reload()
    expect(ann.field("Rule text")).to_have_value(text)
    ann.click("New", "Keep it")
    expect(ann.field("Rule text")).to_have_value(text)


def test_an_example_is_tried_proposed_and_declined(duel, ann, gm):
    ann.tab("Rules")
    ann.click("Examples", re.compile("^High Ground"))
    plot = ann.page.get_by_role("img", name="Odds of strike")
    # The better of two d10 averages 7.15.
    expect(plot).to_have_accessible_name(re.compile(r"before 7\.5, after 9\.15"))
    ann.page.get_by_role("switch", name="Uphill").click()
    expect(plot).to_have_accessible_name(re.compile(r"before 7\.5, after 7\.5"))
    ann.click("Trial roll")
    expect(ann.page.get_by_role("status", name="Trial result")).to_contain_text("uphill is off")
    expect(ann.log.locator(".roll")).to_have_count(0)

    ann.click("Propose to the GM")
    gm.tab("Rules")
    gm.click("Decline…")
    gm.fill({"Reason, for its author alone": "No hills here"})
    gm.submit("Decline")
    expect(ann.region("Your proposals")).to_contain_text("No hills here")


def test_the_gm_edits_a_file_that_changes_meanwhile(duel, gm):
    house = duel.folder / "rules" / "house.rules"
    gm.tab("Rules")
    gm.click("Table's files", "rules/house.rules")
    expect(gm.field("Rule text")).to_have_value(house.read_text())
    gm.fill({"Rule text": "rule Zeal: +1 to strike\n"})
    house.write_text("rule Oops: +1 to snaek\n")
    expect(gm.page.get_by_text("A rule file has a mistake")).to_be_visible()
    gm.click("Save to the table")
    gm.submit("Replace it")
    expect(gm.page.get_by_text("A rule file has a mistake")).to_have_count(0)
    assert duel.play("roll strike as Birch dice=5")["rolls"][0]["total"] == 5 + 2 + 1
    gm.page.get_by_role("switch", name="Zeal on").click()
    expect(gm.newest).to_contain_text("Zeal is off")


def test_a_dropped_pack_is_previewed_added_and_downloaded(duel, gm):
    expect(gm.main).to_contain_text("Birch")
    # As Notepad saves "Unicode".
    drop = """(bytes) => {
        const held = new DataTransfer();
        held.items.add(new File([new Uint8Array(bytes)], "e.rules"));
        return held;
    }"""
    gm.main.dispatch_event("drop", {"dataTransfer": gm.page.evaluate_handle(drop, list(PACK.encode("utf-16")))})
    expect(gm.dialog).to_contain_text(re.compile("Étoile.*Zoë.*knack Glimmer"))
    assert not (duel.folder / "packs").exists()
    gm.submit("Add it")
    gm.tab("Rules")
    expect(gm.region("Rules in force")).to_contain_text("Glimmer")
    assert "knack Glimmer: +1 to lore" in gm.download("Download Étoile")[1]
