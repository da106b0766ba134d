"""Reads a report as a browser would."""

from html.parser import HTMLParser


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(html)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)

    def assert_inert_and_well_drawn(self):
        assert not self.tags & {"script", "img", "link", "iframe", "a"}
        for name, value in self.attributes:
            assert name not in ("src", "href") and not name.startswith("on")
            if name in ("x", "y", "d", "width", "height"):
                assert "nan" not in value and "inf" not in value
