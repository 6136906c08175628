"""An annotator at Label Studio's editor, with a mouse and a keyboard."""

from playwright.sync_api import expect

from .calls import PASSWORD

_WORDS_BOX = """words => {
    const root = document.querySelector('.lsf-htx-richtext');
    const nodes = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (!nodes.nextNode().data.includes(words));
    const range = new Range(), start = nodes.currentNode.data.indexOf(words);
    range.setStart(nodes.currentNode, start);
    range.setEnd(nodes.currentNode, start + words.length);
    const box = range.getBoundingClientRect();
    return [box.left, box.right, box.top + box.height / 2];
}"""
# After a key that draws nothing, Chromium calls the page idle only once a frame is asked for.
_IDLE = """new Promise(done =>
    requestAnimationFrame(() => requestIdleCallback(done, {timeout: 2000})))"""
_SIGNS = """spans => spans.map(span =>
    span.textContent + getComputedStyle(span, '::after').content.replace(/[" ]/g, ''))"""


class Editor:
    def __init__(self, page, studio, email, link):
        self.page = page
        page.goto(f"{studio.url}/user/login/?next={link.removeprefix(studio.url)}")
        page.fill("#email", email)
        page.fill("#password", PASSWORD)
        page.click("button[type=submit]")

    def wait_for(self, about):
        self.page.get_by_role("heading", name=about).wait_for()
        self.page.locator(".lsf-htx-richtext").wait_for()
        self._settle(700)

    def _settle(self, milliseconds):
        """Outlast the editor's timers, and then whatever a busy machine has still to draw."""
        self.page.wait_for_timeout(milliseconds)
        self.page.evaluate(_IDLE)

    def span(self, words):
        return self.page.locator(".htx-highlight", has_text=words).first

    def select(self, words):
        self.span(words).click()
        # The buttons follow a moment after the span.
        self.page.locator(".lsf-label_selected").wait_for()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self._settle(100)

    def double_click(self, word):
        left, right, middle = self.page.evaluate(_WORDS_BOX, word)
        self.page.mouse.dblclick((left + right) / 2, middle)
        self.span(word).wait_for()
        self._settle(100)

    def drag_over(self, words):
        left, right, middle = self.page.evaluate(_WORDS_BOX, words)
        self.page.mouse.move(left + 1, middle)
        self.page.mouse.down()
        self.page.mouse.move(right - 1, middle, steps=3)
        self.page.mouse.up()
        self.span(words.strip()).wait_for()
        self._settle(200)

    def link(self, first, second):
        self.select(first)
        self.press("Alt+r")
        self.span(second).click()

    def signs(self):
        """Return each span's words, with what is drawn after them."""
        return self.page.locator(".htx-highlight").evaluate_all(_SIGNS)

    def shows(self, words):
        expect(self.page.get_by_text(words).first).to_be_in_viewport()
        expect(self.page.get_by_text(words).first).to_be_visible()

    def finish(self, button="submit"):
        with self.page.expect_response(
            lambda reply: reply.url.partition("?")[0].rstrip("/").endswith("/annotations")
        ):
            self.page.get_by_test_id(f"bottombar-{button}-button").click()
