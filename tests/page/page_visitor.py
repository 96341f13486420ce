"""Someone at the page, who finds things by their roles and names."""

from pathlib import Path
from urllib.parse import parse_qs

from playwright.sync_api import expect

SETTLED = """() => document.querySelector("main h1, main .notice")
    && !document.querySelector("[aria-busy=true]")"""

# A pixel counts if it has a colour, and not a grey of the grid.
COLOURED = """(plot, lightest) => {
    const canvas = plot.querySelector("canvas"), area = plot.querySelector(".u-over");
    const [width, height] = [area.clientWidth, area.clientHeight];
    const { data } = canvas.getContext("2d")
        .getImageData(area.offsetLeft, area.offsetTop, width, height);
    return Array.from({ length: width }, (_, x) => {
        for (let y = 0; y < height; y++) {
            const at = 4 * (y * width + x), [r, g, b, a] = data.subarray(at, at + 4);
            if (a > 100 && Math.max(r, g, b) - Math.min(r, g, b) > 40 && r + g + b < lightest)
                return 1 - y / height;
        }
        return 0;
    });
}"""


class Visitor:
    def __init__(self, context):
        self.base = None
        self.requests, self.finished, self.faults = [], [], []
        context.on("request", lambda request: self.requests.append(request.url))
        context.on("requestfinished", self._finish)
        context.on("weberror", lambda error: self.faults.append(error.error))
        context.on("console", self._hear)
        context.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self.page = context.new_page()

    def _finish(self, request):
        self.finished.append(request)

    def _hear(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def arrive(self, url, address=""):
        self.base = f"{url}/"
        self.page.goto(self.base + address)

    def open(self, server, view, token=None):
        """Signed in, by default as the administrator."""
        self.arrive(
            server.url, f"#/{view}{'&' if '?' in view else '?'}token={token or server.token}"
        )
        self.settle()

    def settle(self):
        """Waits until the view that the address names is drawn, with all its answers."""
        self.page.evaluate("new Promise(done => setTimeout(() => requestAnimationFrame(done)))")
        self.page.wait_for_function(SETTLED)

    def follow(self, name, within=None):
        (within or self.page).get_by_role("link", name=name, exact=True).first.click()
        self.settle()

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def box(self, name):
        return self.page.get_by_role("combobox", name=name, exact=True)

    def options(self, name):
        self.box(name).click()
        listed = self.page.get_by_role("listbox", name=name)
        expect(listed).to_have_attribute("aria-busy", "false")
        return listed.locator("[role=option] > span").all_inner_texts()

    def pick(self, name, text):
        assert text in self.options(name)
        self.page.get_by_role("listbox").get_by_text(text, exact=True).click()
        self.settle()

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def table(self, title):
        """The header, then the rows."""
        expect(self.card(title).get_by_role("table")).to_be_visible()
        return (
            self.card(title)
            .get_by_role("row")
            .evaluate_all(
                "rows => rows.map(row => [...row.querySelectorAll('th, td:not(.bar)')]"
                ".map(cell => cell.textContent))"
            )
        )

    def column(self, title, name):
        header, *rows = self.table(title)
        return [row[header.index(name)] for row in rows]

    def plot(self, title):
        return self.card(title).get_by_role("application").first

    def heights(self, title, lightest=3 * 255):
        """For each column of a plot's pixels, how high its colour reaches, from 0 to 1."""
        return self.plot(title).evaluate(COLOURED, lightest)

    def export(self, title):
        with self.page.expect_download() as download:
            self.press("CSV", self.card(title))
        return Path(download.value.path()).read_text()

    @property
    def address(self):
        """The view, and its parameters."""
        view, _, search = self.page.evaluate("location.hash").removeprefix("#/").partition("?")
        return view, {name: " ".join(texts) for name, texts in parse_qs(search).items()}

    @property
    def text(self):
        return self.page.locator("body").inner_text()
