"""Reading HTML and Markdown as a browser would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from markdown_it import MarkdownIt


@dataclass
class Element:
    tag: str
    attributes: dict
    text: str = ""

    @property
    def classes(self):
        return self.attributes.get("class", "").split()


@dataclass
class Page(HTMLParser):
    """Every element of some HTML, with all the text inside it."""

    elements: list = field(default_factory=list)
    open: list = field(default_factory=list)

    @classmethod
    def of(cls, html):
        page = cls()
        HTMLParser.__init__(page)
        page.feed(html)
        return page

    def handle_starttag(self, tag, attrs):
        self.elements.append(Element(tag, dict(attrs)))
        if tag not in ("meta", "br"):
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        for element in self.open:
            element.text += data

    def find(self, tag, with_class=None):
        return [each for each in self.elements if each.tag == tag and with_class in (None, *each.classes)]


def rendered(markdown):
    return Page.of("<main>" + MarkdownIt("gfm-like").render(markdown) + "</main>")
