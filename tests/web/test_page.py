"""The page in Chromium, used as a reviewer uses it."""

import json
import tomllib

import pytest

from onomast.errors import ModelError
from scripted import tag

expect = pytest.importorskip("playwright.sync_api").expect

FILLER = "Der Weg war lang und das Wetter schlecht, so dass wir oft anhalten mussten. " * 2
BOX_OF_WORDS = """(words) => {
  const nodes = document.createTreeWalker(document.querySelector(".text"), NodeFilter.SHOW_TEXT);
  while (!nodes.nextNode().data.includes(words));
  const range = new Range(), start = nodes.currentNode.data.indexOf(words);
  range.setStart(nodes.currentNode, start);
  range.setEnd(nodes.currentNode, start + words.length);
  return range.getBoundingClientRect();
}"""


def press(page, button):
    page.get_by_role("button", name=button).last.click()


def mark(page, words):
    return page.locator(".text mark", has_text=words).last


def drag_over(page, first, last=None):
    start, end = (page.evaluate(BOX_OF_WORDS, words) for words in (first, last or first))
    page.mouse.move(start["left"] + 1, start["top"] + 8)
    page.mouse.down()
    page.mouse.move(end["right"] - 1, end["top"] + 8)
    page.mouse.up()


def saved(page):
    expect(page.locator(".saving")).to_have_text("Saved")


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.suggested_filename, download.value.path().read_text("utf-8")


def results(text, *names, **fields):
    """A line of results. Each name is (words, label, confidence), at the first place of those words."""
    entities = [
        {"start": text.index(words), "end": text.index(words) + len(words), "label": label, "confidence": confidence}
        for words, label, confidence in names
    ]
    return json.dumps({"text": text, "entities": entities, "run": {"model": "m"}, **fields}) + "\n"


def test_a_tei_letter_from_upload_to_download(start, register, visit, letter):
    page = visit(start(register=register))
    page.set_input_files(".drop input", {"name": "brief.xml", "mimeType": "text/xml", "buffer": letter.encode()})
    press(page, "Find names")
    expect(page.locator("mark.pending")).to_have_text(["Grimm", "Kassel", "Cotta", "Akademie", "Kant"])

    for words in ("März", "Kant"):
        mark(page, words).click()
        press(page, "Reject")
    mark(page, "Cotta").click()
    press(page, "ORG")
    mark(page, "Grimm").click()
    drag_over(page, "Professor", "Grimm")
    press(page, "Resize")
    press(page, "Link")
    press(page, "Grimm, Wilhelm")
    expect(page.locator(".ref")).to_contain_text("Grimm, Wilhelm")
    drag_over(page, "Lindau")
    press(page, "PER")
    saved(page)

    page.reload()
    press(page, "Finish review")
    expect(page.get_by_role("dialog")).to_contain_text("accepts 2 names")
    press(page, "Finish review")
    press(page, "Download")
    expect(page.get_by_role("dialog")).to_contain_text("will hold the names as you see them")
    resp = 'resp="urn:onomast:reviewer"'
    expected = (
        letter.replace("<persName>März</persName>", "März")
        .replace("Professor Grimm", f'<persName key="P2" {resp}>Professor Grimm</persName>')
        .replace('Kas<lb break="no"/>sel', f'<placeName {resp}>Kas<lb break="no"/>sel</placeName>')
        .replace("Cotta", f"<orgName {resp}>Cotta</orgName>")
        .replace("Lindau", f"<persName {resp}>Lindau</persName>")
        .replace("Akademie", f"<orgName {resp}>Akademie</orgName>")
    )
    assert downloaded(page, "Download") == ("brief.xml", expected)


def test_the_keyboard_alone_does_a_review(bench, visit):
    text = "𝔄𝔅 Herr Kant fuhr von Ulm nach Lindau, von Lindau nach Lindauer Art, und im Mai nach Bonn."
    names = [("Kant", "PER", 0.9), ("Ulm", "LOC", 0.8), ("Mai", "PER", 0.2), ("Bonn", "PER", 0.5)]
    (document,) = bench.add(results(text, *names), "run.jsonl")
    page = visit(bench, document)
    page.keyboard.type("nr2nanq")  # least certain first: Mai, Bonn, Ulm, Kant
    page.keyboard.type("slindau\n")
    page.keyboard.press("Shift+Digit2")
    saved(page)
    reviewed = [
        ("Herr Kant", "PER", "accepted"),
        ("Kant", "PER", "replaced"),
        ("Ulm", "LOC", "accepted"),
        ("Lindau", "LOC", "accepted"),
        ("Lindau", "LOC", "accepted"),
        ("Mai", "PER", "rejected"),
        ("Bonn", "LOC", "accepted"),
        ("Bonn", "PER", "replaced"),
    ]
    assert bench.names(document) == reviewed
    page.keyboard.type("uuuuu")
    saved(page)
    assert bench.names(document) == [(words, label, "open") for words, label, _ in names]
    for _ in range(5):
        page.keyboard.press("Shift+U")
    saved(page)
    assert bench.names(document) == reviewed


def test_like_mentions_are_decided_together_but_for_a_contrary_verdict(bench, visit):
    (document,) = bench.add("Kant, Kant, Kant und Ulm.")
    bench.run(document)
    page = visit(bench, document)
    page.keyboard.type("nr")
    page.get_by_label("Apply to all 2 like mentions").check()
    press(page, "Accept")
    saved(page)
    assert [verdict for *_, verdict in bench.names(document)] == ["rejected", "accepted", "accepted", "open"]
    expect(page.locator(".groups li")).to_have_text(["Kant✓2", "Ulm1"])


def test_the_slider_hides_and_finishing_rejects_what_it_hides(bench, visit):
    (document,) = bench.add(results("Kant im Mai", ("Kant", "PER", 0.9), ("Mai", "PER", 0.2)), "run.jsonl")
    page = visit(bench, document)
    page.get_by_label("Lowest confidence shown").fill("50")
    expect(page.locator("mark")).to_have_text(["Kant"])
    page.keyboard.type("f\n")
    saved(page)
    assert bench.names(document) == [("Kant", "PER", "accepted"), ("Mai", "PER", "rejected")]


def test_names_appear_during_a_run_which_can_be_cancelled(bench, model, visit):
    page = visit(bench)
    page.get_by_label("Text").fill(f"Kant schrieb. {FILLER * 2}\n\n{FILLER} HALT in Ulm. {FILLER}")
    press(page, "Add this text")
    press(page, "Find names")
    mark(page, "Kant").click()
    press(page, "Accept")
    press(page, "Cancel")
    expect(page.locator(".warnings")).to_contain_text("Not searched")
    expect(page.locator(".unprocessed").last).to_contain_text("HALT in Ulm")
    model.released.set()
    press(page, "Search again")
    expect(page.locator("mark.pending")).to_have_text(["Ulm"])
    expect(page.locator("mark.accepted")).to_have_text(["Kant"])
    expect(page.locator(".unprocessed")).to_have_count(0)


def test_two_tabs_merge_their_work_and_are_told_of_a_clash(bench, visit):
    (document,) = bench.add("Kant, Cotta und Ulm.")
    bench.run(document)
    first, second = visit(bench, document), visit(bench, document)
    first.keyboard.type("na")
    saved(first)
    second.keyboard.type("nr")
    expect(second.locator("#notices")).to_contain_text("another tab")
    expect(second.locator("mark.accepted")).to_have_text(["Kant"])
    second.keyboard.type("r")
    expect(second.locator("mark.rejected")).to_have_text(["Cotta"])
    saved(second)
    first.keyboard.type("ja")
    expect(first.locator("mark.rejected")).to_have_text(["Cotta"])
    assert [verdict for *_, verdict in bench.names(document)] == ["accepted", "rejected", "accepted"]


def test_corrections_wait_while_the_server_is_away(bench, visit):
    (document,) = bench.add("Kant in Ulm.")
    bench.run(document)
    page = visit(bench, document)
    page.context.set_offline(True)
    page.keyboard.type("nar")
    expect(page.locator(".saving")).to_contain_text("Not saved")
    page.context.set_offline(False)
    saved(page)
    assert [verdict for *_, verdict in bench.names(document)] == ["accepted", "rejected"]


def test_any_text_stays_text_and_keeps_its_offsets(bench, visit):
    markup = '<img src="x" onerror="document.title=1">'
    text = f"{markup} 𝔘𝔩𝔪 😀\r\n\r\nوصل إلى دمشق\n\nder Rat zu Ulm an der Donau 😀 bei Lin\u0308dau"
    names = [(markup, "<b>", 0.5), ("Rat zu Ulm", "ORG", 1), ("Ulm an der Donau", "LOC", 1), ("Donau", "LOC", 1)]
    (document,) = bench.add(results(text, *names, id=markup, meta={"title": markup}), "run.jsonl")
    page = visit(bench, document)
    assert page.locator(".text").text_content() == text
    assert page.locator("main img, main b").count() == 0
    assert page.locator(".text > div").evaluate_all("all => all.map((block) => block.matches(':dir(rtl)'))")[1]
    for words in ("𝔘𝔩𝔪", "Lin\u0308dau"):
        drag_over(page, words)
        page.keyboard.type("2")
    saved(page)
    assert [words for words, _, verdict in bench.names(document) if verdict == "accepted"] == ["𝔘𝔩𝔪", "Lin\u0308dau"]


def test_a_profile_is_edited_drafted_downloaded_and_used(bench, model, visit):
    (document,) = bench.add("Die Albatros lag vor Ulm.")
    page = visit(bench, document)
    press(page, "Profile")
    model.script = lambda _: "A harbour log."
    press(page, "Have the model draft")
    expect(page.get_by_label("The source")).to_have_value("A harbour log.")
    press(page, "Add a kind")
    page.keyboard.type("my ship")
    page.get_by_label("Description").last.fill("the name of a ship")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("cannot be a tag")
    page.get_by_label("Tag", exact=True).last.fill("ship")
    profile = tomllib.loads(downloaded(page, "Download this profile")[1])
    assert (profile["context"], profile["types"]["SHIP"]) == ("A harbour log.", "the name of a ship")
    press(page, "Use this profile")
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.reload()
    model.script = lambda text: text.replace("Albatros", "<<SHIP Albatros /SHIP>>")
    press(page, "Find names")
    expect(page.locator("mark[data-label=SHIP]")).to_have_text("Albatros")
    assert "A harbour log." in model.requests[-1].messages[0].content


def test_a_reply_is_pasted_back_from_a_chat(bench, visit):
    (document,) = bench.add("Kant wohnte lange in Königsberg.")
    page = visit(bench, document)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Use a chat")
    expect(page.get_by_label("Paste this into")).not_to_be_empty()
    press(page, "Copy the prompt")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    page.get_by_label("whole reply").fill(tag(page.evaluate("navigator.clipboard.readText()").splitlines()[-1]))
    press(page, "Mark the names")
    expect(page.locator("mark")).to_have_text(["Kant", "Königsberg"])


def test_a_sample_is_worked_through_in_its_order(bench, visit):
    meta = {"sample": {"probability": 0.5}}
    lines = [results(f"{name} kam.", (name, "PER", None), id=name, meta=meta) for name in ("Kant", "Cotta", "Grimm")]
    bench.add("".join(lines), "sample.jsonl")
    page = visit(bench)
    page.get_by_role("link", name="Begin").click()
    for name in ("Kant", "Cotta"):
        expect(page.locator("article h1")).to_have_text(name)
        page.keyboard.type("naff")
    expect(page.locator("article h1")).to_have_text("Grimm")
    page.get_by_role("link", name="All documents").click()
    expect(page.locator("tr.file")).to_contain_text("2 of 3 documents reviewed")
    press(page, "Download")
    expect(page.get_by_role("dialog")).to_contain_text("do not use the file as gold")
    records = list(map(json.loads, downloaded(page, "Download")[1].splitlines()))
    assert [(r["meta"], r["run"]["review"]["complete"]) for r in records] == [(meta, True), (meta, True), (meta, False)]


def test_dropped_files_are_searched_together(bench, visit):
    page = visit(bench)
    expect(page.locator(".drop")).to_be_visible()
    files = page.evaluate_handle("""() => {
      const transfer = new DataTransfer();
      for (const name of ["Kant", "Ulm"]) transfer.items.add(new File([`${name} und Bonn`], `${name}.txt`));
      return transfer;
    }""")
    page.dispatch_event(".drop", "drop", {"dataTransfer": files})
    press(page, "Find names in 2 documents")
    expect(page.locator("tbody .status")).to_have_text(["2 to review"] * 2)


def test_errors_say_what_to_do(start, model, visit):
    def refuse(_):
        raise ModelError("Start Ollama, then run again.")

    page = visit(start(api_keys="the-key-of-this-test"))
    page.get_by_label("API key").fill("wrong")
    press(page, "Continue")
    expect(page.get_by_role("dialog")).to_contain_text("does not know that key")
    page.get_by_label("API key").fill("the-key-of-this-test")
    press(page, "Continue")
    page.set_input_files(".drop input", {"name": "bad.xml", "mimeType": "text/xml", "buffer": b"<TEI><p></TEI>"})
    expect(page.locator("#notices")).to_contain_text("bad.xml, line 1")
    model.script = refuse
    press(page, "Try a made-up letter")
    page.get_by_role("button", name="Find names", exact=True).click()
    expect(page.locator("#notices")).to_contain_text("Start Ollama")
    page.get_by_role("link", name="All documents").click()
    press(page, "Delete A made-up letter")
    page.keyboard.press("Enter")
    expect(page.locator(".steps")).to_be_visible()
    page.go_back()
    expect(page.locator(".failure")).to_contain_text("may have been deleted")
