"""The text of an .eml file, as a mail program would show it."""

import email
import email.policy
import re
from dataclasses import dataclass
from email import errors
from email.headerregistry import HeaderRegistry
from email.message import Message
from html.parser import HTMLParser
from pathlib import Path

from strictui.extract.decoding import ASK_FOR_ENCODING, UNDECODED_BYTE, read_escaped
from strictui.util.errors import InputError

MAX_NESTING = 20  # of parts within parts
_SHOWN_HEADERS = ("From", "To", "Cc", "Date", "Subject")
# Every header is read as plain text, since the parsers of addresses and dates raise on some that real mail has.
_POLICY = email.policy.default.clone(header_factory=HeaderRegistry(use_default_map=False))
_PLAIN_TRANSFERS = ("7bit", "8bit", "binary")
_ENCODED_TRANSFERS = ("base64", "quoted-printable")
_ENCODED_WORD = re.compile(r"=\?[\w-]+\?[bq]\?", re.IGNORECASE)  # in a header
_MIME_HEADER = re.compile(r"^content-(type|transfer-encoding):", re.IGNORECASE | re.MULTILINE)
_LOST_TEXT = (
    errors.CloseBoundaryNotFoundDefect,
    errors.InvalidBase64CharactersDefect,
    errors.InvalidBase64LengthDefect,
    errors.MultipartInvariantViolationDefect,
)
_HIDDEN_TAGS = ("script", "style", "title")
_CELL_TAGS = ("td", "th")
_LINE_TAGS = ("blockquote", "br", "dd", "div", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li", "p", "pre", "tr")


@dataclass(frozen=True)
class Mail:
    """A mail's text, and the names of the attachments that are not in it."""

    text: str
    attachments: list[str]


def read_mail(path: Path, encoding: str | None) -> Mail:
    """The mail in a file. `encoding` is for a part that does not name its own."""
    saved = read_escaped(path)
    reader = _MailReader(path, encoding)
    try:
        message = email.message_from_bytes(saved.lstrip().encode(errors="surrogateescape"), policy=_POLICY)
    except RecursionError as error:
        raise reader.too_nested() from error
    if message.defects and _MIME_HEADER.search(str(message.get_payload())):  # a stray line ended the headers early
        raise reader.damaged()
    # A task's id follows from its text, so a mail with nothing to decode stays as it is, and keeps its reviews.
    # One in ASCII may still need its charset, as ISO-2022-JP does.
    if _is_plain(message, saved) and (not saved.isascii() or saved.endswith(reader.decoded(message))):
        return Mail(saved, [])
    text = reader.message_text(message, depth=0)
    return Mail(text, reader.attachments)


def _is_plain(message: Message, saved: str) -> bool:
    """Whether a mail is one part of plain text, with nothing encoded in it."""
    return (
        message.get_content_type() == "text/plain"
        and _transfer_encoding(message) in _PLAIN_TRANSFERS
        and not _ENCODED_WORD.search(saved)
        and not UNDECODED_BYTE.search(saved)
    )


def _transfer_encoding(part: Message) -> str:
    return str(part.get("Content-Transfer-Encoding", "7bit")).strip().lower()


def _subparts(part: Message) -> list[Message]:
    return [each for each in part.get_payload() if isinstance(each, Message)]


class _MailReader:
    """Reads the parts of one mail, and collects the names of those that it leaves out."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.attachments: list[str] = []
        self._path = path
        self._encoding = encoding

    def message_text(self, message: Message, depth: int) -> str:
        """A message's main headers, then its body."""
        headers = [f"{name}: {message[name]}" for name in _SHOWN_HEADERS if message[name]]
        return _paragraphs(["\n".join(headers), self._part_text(message, depth)])

    def _part_text(self, part: Message, depth: int) -> str:
        if depth > MAX_NESTING:
            raise self.too_nested()
        self._refuse_if_damaged(part)
        kind = part.get_content_type()
        if kind == "message/rfc822":  # a forwarded mail
            return _paragraphs([self.message_text(each, depth + 1) for each in _subparts(part)])
        if kind == "multipart/alternative":
            plain_first = sorted(_subparts(part), key=lambda each: each.get_content_type() != "text/plain")
            texts = (self._part_text(each, depth + 1) for each in plain_first)
            return next((text for text in texts if text.strip()), "")
        if part.get_content_maintype() == "multipart":
            return _paragraphs([self._part_text(each, depth + 1) for each in _subparts(part)])
        if kind not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
            self.attachments.append(part.get_filename() or kind)
            return ""
        text = self.decoded(part)
        return _html_text(text) if kind == "text/html" else text

    def decoded(self, part: Message) -> str:
        """The characters of a part of text."""
        transfer = _transfer_encoding(part)
        if transfer not in _PLAIN_TRANSFERS + _ENCODED_TRANSFERS:
            raise self._unreadable(f"its transfer encoding, {transfer}, is not known")
        # The library knows an encoding's name only without spaces around it.
        del part["Content-Transfer-Encoding"]
        part["Content-Transfer-Encoding"] = transfer
        data = part.get_payload(decode=True)
        assert isinstance(data, bytes)
        self._refuse_if_damaged(part)

        # Mail programs write us-ascii by default, whatever the text holds.
        declared = part.get_content_charset("us-ascii")
        names_its_own = declared != "us-ascii"
        charset = declared if names_its_own else self._encoding or "UTF-8"
        try:
            return data.decode(charset).replace("\r\n", "\n")
        except (LookupError, ValueError) as error:
            if names_its_own:
                raise self._unreadable(f"its text cannot be read as {charset}, which it names") from error
            raise InputError(f"{self._path}: this mail is not {charset} text. {ASK_FOR_ENCODING}") from error

    def _refuse_if_damaged(self, part: Message) -> None:
        if any(isinstance(defect, _LOST_TEXT) for defect in part.defects):
            raise self.damaged()

    def damaged(self) -> InputError:
        return self._unreadable("it is damaged or cut off")

    def too_nested(self) -> InputError:
        return self._unreadable(f"its parts are nested deeper than the limit of {MAX_NESTING} levels")

    def _unreadable(self, why: str) -> InputError:
        return InputError(f"{self._path}: cannot read this mail: {why}. Put its text in a .txt file in its place.")


def _paragraphs(texts: list[str]) -> str:
    return "\n\n".join(text.strip() for text in texts if text.strip())


class _VisibleText(HTMLParser):
    """Collects the words of a page, with a line for each paragraph and each row of a table."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_hidden = tag in _HIDDEN_TAGS
        if tag in _LINE_TAGS:
            self.pieces.append("\n")
        elif tag in _CELL_TAGS:
            self.pieces.append(" | ")  # so that the numbers of two cells do not read as one

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        if tag in _LINE_TAGS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.pieces.append(data.replace("\n", " "))

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Skips the likes of Outlook's `<![if !vml]>`. The library raises on a keyword that it does not know."""
        return self.parse_bogus_comment(i)


def _html_text(html: str) -> str:
    parser = _VisibleText()
    parser.feed(html)
    parser.close()
    lines = [" ".join(line.split()).strip("| ") for line in "".join(parser.pieces).split("\n")]
    return "\n".join(line for line in lines if line)
