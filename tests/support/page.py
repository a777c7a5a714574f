"""The page of `report --flamegraph`, used as a person would use it."""

from support import jitdump

ROW = 19
CONTROL = 2


def percent(part, whole):
    return f"{100 * part / whole:.2f}%"


class Page:
    """A box is given by its row, from 0 for "all", and a share of the graph's width."""

    def __init__(self, browser, path, **options):
        self.browser, self.path = browser, path
        browser.open(path, **options)

    @classmethod
    def of(cls, browser, recording, *flags, **options):
        path = recording.with_name("page.html")
        jitdump("report", "-i", recording, "--flamegraph", path, *flags)
        return cls(browser, path, **options)

    def place(self, row, across):
        area = self.browser.area("#graph")
        return area["x"] + area["width"] * across, area["y"] + ROW * (row + 0.5)

    def tip(self, row, across):
        """The lines beside the pointer."""
        self.browser.move(*self.place(row, across))
        return self.texts("#tip:not([hidden]) div")

    def name_at(self, row, across):
        return next(iter(self.tip(row, across)), None)

    def click(self, row, across, **options):
        self.browser.click(*self.place(row, across), **options)

    def texts(self, selector):
        return self.browser.evaluate(
            f"[...document.querySelectorAll({selector!r})].map((one) => one.textContent)")

    def rows(self, selector):
        return self.browser.evaluate(f"""[...document.querySelectorAll({selector + " tr"!r})].map(
            (row) => [...row.cells].map((cell) => cell.textContent))""")

    def colours(self, canvas, x, y, width=1):
        """Along a row of pixels."""
        data = self.browser.evaluate(f"""[...document.querySelector({canvas!r}).getContext("2d")
            .getImageData({x}, {y}, {width}, 1).data]""")
        return ["#" + bytes(data[i:i + 3]).hex() for i in range(0, len(data), 4)]

    def colour_at(self, row, across):
        x = self.browser.area("#graph")["width"] * across
        return self.colours("#graph", x, ROW * row + 2)[0]

    def colour_named(self, name):
        return self.browser.evaluate(
            f"getComputedStyle(document.body).getPropertyValue('--{name}')")

    def search(self, text):
        self.browser.evaluate("document.querySelector('#search').select()")
        self.browser.type(text)
        return self.browser.text("#matched")

    def focused(self):
        return self.browser.evaluate("document.activeElement.id")

    def fragment(self):
        return self.browser.evaluate("location.hash")

    def travel(self, steps):
        """Goes back or forward in the history."""
        self.browser.evaluate(f"""new Promise((done) => {{
            addEventListener("popstate", () => done(), {{once: true}});
            history.go({steps});
        }})""")
        self.browser.settle()
