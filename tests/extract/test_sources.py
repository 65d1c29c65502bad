"""The texts of an extraction, read from files as people have them."""

import base64
from email.message import EmailMessage
from pathlib import Path

import pytest

from strictui.extract.mail import MAX_NESTING
from strictui.extract.sources import ReadOptions, Source, read_texts
from strictui.util.errors import InputError
from tests.fakes.orders import RIGHT, answer
from tests.fakes.server import prompt_of

BODY = "We need 8 H100 in Zürich for 2 days, and this line is long enough to be folded when it is encoded for the post."
HEADERS = "From: Zoë <zoe@example.com>\nSubject: Order for Zürich"
SHOWN = f"{HEADERS}\n\n{BODY}"
ROWS = [Source("1", "We need 8 H100."), Source("2", "Send 4 L4.")]


def save(name, data):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else bytes(data))
    return path


def read(name, data, **options):
    return read_texts(save(name, data), ReadOptions(**options))


def mail(body=BODY, **content):
    message = EmailMessage()
    message["Received"] = "from relay 7 by mx 9"
    message["From"] = "Zoë <zoe@example.com>"
    message["Subject"] = "Order for Zürich"
    message.set_content(body, **content)
    return message


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "gb18030"])
@pytest.mark.parametrize("transfer", ["base64", "quoted-printable", "8bit"])
def test_a_mail_is_decoded(transfer, charset):
    assert read("a.eml", mail(cte=transfer, charset=charset)).sources == [Source("a.eml", SHOWN)]


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_mail_reads_alike_however_it_was_saved(saved_as):
    text = "\n" + bytes(mail(cte="base64")).decode().replace("base64", "BASE64 ")
    assert read("a.EML", text.replace("\n", "\r\n").encode(saved_as)).sources[0].text == SHOWN


def test_one_alternative_of_a_mail_is_read_and_its_attachments_are_counted():
    message = mail()
    message.add_alternative("<p>The same, as a page.</p>", subtype="html")
    message.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="offer.pdf")
    message.add_attachment("9 A100", filename="old.txt")
    texts = read("a.eml", message)
    assert texts.sources[0].text == SHOWN
    assert texts.skipped_attachments == ["offer.pdf in a.eml", "old.txt in a.eml"]
    assert texts.warnings[0].startswith("Skipped 2 attachments: offer.pdf in a.eml")


def test_a_mail_in_html_gives_the_words_that_it_shows():
    page = (
        "<style>p {top: 9px}</style><![x]><p>R&amp;D\n<b>need</b>s:</p><table><tr><td>8</td><td>100</td></tr></table>"
    )
    message = mail(" ")
    message.add_alternative(page, subtype="html")
    assert read("a.eml", message).sources[0].text == f"{HEADERS}\n\nR&D needs:\n8 | 100"


def test_a_forwarded_mail_is_read():
    message = mail("See below.")
    message.add_attachment(mail(cte="base64"))
    assert read("a.eml", message).sources[0].text == f"{HEADERS}\n\nSee below.\n\n{SHOWN}"


@pytest.mark.parametrize(
    "text", [BODY, f"From: <@\nX-Id: 7\n\n{BODY}\n", f"Content-Type: text/plain; charset=latin-1\n\n{BODY}"]
)
def test_a_mail_with_nothing_to_decode_stays_as_it_is_and_so_keeps_its_task(text):
    assert read("a.eml", text).sources[0].text == text


def nested(depth):
    return "Content-Type: message/rfc822\n\n" * depth + "Subject: a\n\nb"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Content-Transfer-Encoding: base64\n\nV2UgbmVlZ", "damaged or cut off"),
        ("Content-Type: multipart/mixed; boundary=b\n\n--b\n\nWe need", "damaged or cut off"),
        ("Content-Type: multipart/mixed; boundary=b\n\nWe need", "damaged or cut off"),
        ("Subject: a\nstray line\nContent-Transfer-Encoding: base64\n\nV2U=", "damaged or cut off"),
        ("Content-Transfer-Encoding: gzip\n\nx", "gzip, is not known"),
        ("Content-Type: text/html; charset=martian\n\nx", "cannot be read as martian"),
        (nested(MAX_NESTING + 1), "nested deeper"),
        (nested(2000), "nested deeper"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mail_that_cannot_be_read_is_named(text, said):
    with pytest.raises(InputError, match=f"a.eml: cannot read this mail: .*{said}"):
        read("a.eml", text)


def test_the_encoding_serves_only_a_mail_that_names_none():
    unnamed = b"Content-Transfer-Encoding: base64\n\n" + base64.b64encode(BODY.encode("cp1252"))
    with pytest.raises(InputError, match=r"a.eml: this mail is not UTF-8 text. .*--encoding"):
        read("a.eml", unnamed)
    assert read("a.eml", unnamed, encoding="cp1252").sources[0].text == BODY
    assert read("a.eml", mail(cte="base64"), encoding="cp1252").sources[0].text == SHOWN


def test_a_folder_leaves_out_what_is_hidden_and_counts_what_it_skips():
    for name in (".git/HEAD.txt", "b/.cache/c.md", ".DS_Store", "b/c.md", "a.txt", "d.pdf", "b/e.csv", "f", "g.png"):
        save(f".mail/{name}", "x")
    Path(".mail/link").symlink_to("b")
    texts = read_texts(Path(".mail"), ReadOptions())
    assert texts.sources == [Source("a.txt", "x"), Source("b/c.md", "x")]
    assert texts.warnings == ["Skipped 5 files: b/e.csv, d.pdf, f and 2 more. Only .txt, .md and .eml files are read."]


def test_a_folder_with_no_text_says_what_it_skipped():
    with pytest.raises(InputError, match=r"it holds no text. Skipped 1 file: a.pdf"):
        read_texts(save("in/a.pdf", "x").parent, ReadOptions())


@pytest.mark.parametrize(
    "top",
    [
        "Orders for May;\nid;message",
        "Orders for May\nid;message",
        "Orders, May 2026;\n;\nID;What did they ask for?",
        "id;4711\nid;text",
    ],
)
def test_the_header_is_found_below_a_title(top):
    texts = read("t.csv", f"{top}\n1;We need 8 H100.\n2;Send 4 L4.\n")
    assert texts.sources == ROWS
    assert "Skipped 1 line above it" in texts.header_warning


@pytest.mark.parametrize("cell", ["text", '"some, text, here"'])
def test_a_row_that_says_text_is_not_the_header(cell):
    texts = read("t.csv", f"id,message\n1,first\n2,{cell}\n3,last\n")
    assert [source.text for source in texts.sources] == ["first", cell.strip('"'), "last"]
    assert not texts.warnings


@pytest.mark.parametrize(
    "text",
    [
        "We need 8 H100.\nSend 4 L4.",
        "We need 8 H100.",
        "1,We need 8 H100.\n2,Send 4 L4.",
        '"Hello\nwe need 8 H100."\nSend 4 L4.',
        "Need some GPUs\nSend help",
        "我们想在杭州租两张卡\n深圳，4张L20",
        "Orders for May;\n1;We need 8 H100.",
        "Orders for May\nnr;wish\n1;We need 8 H100.",
    ],
)
def test_a_table_with_no_header_is_refused_by_name(text):
    with pytest.raises(InputError, match=r"t.csv, line 1: .*no header was found.*--text-column") as refusal:
        read("t.csv", text)
    assert "H100" not in str(refusal.value)


def test_a_header_that_could_be_a_text_is_warned_of_until_it_is_named():
    table = "Customer wish\nWe need 8 H100.\nSend 4 L4."
    guessed = read("t.csv", table)
    named = read("t.csv", table, text_column="customer wish")
    assert guessed.sources == named.sources == ROWS
    assert "line 1 was taken as the header" in guessed.header_warning
    assert not named.warnings


@pytest.mark.parametrize("name", ["t.csv", "in/t.txt"])
def test_a_file_that_is_not_utf_8_is_refused_with_its_line(name):
    save(name, "text\r\nOslo\r\nZürich\r\n".encode("cp1252"))
    with pytest.raises(InputError, match=f"{name}, line 3: this is not UTF-8 text. .*--encoding"):
        read_texts(Path(name.partition("/")[0]), ReadOptions())


@pytest.mark.parametrize(
    ("name", "data", "encoding", "text"),
    [
        ("t.csv", "text\nZürich".encode("cp1252"), "cp1252", "Zürich"),
        ("t.csv", "text\n北京".encode("gb18030"), "GB18030", "北京"),
        ("t.csv", "text\nZürich".encode("utf-8-sig"), "cp1252", "Zürich"),
        ("t.jsonl", '{"text": "Zürich"}'.encode("cp1252"), "cp1252", "Zürich"),
    ],
)
def test_a_named_encoding_is_used_unless_the_file_has_a_byte_order_mark(name, data, encoding, text):
    assert read(name, data, encoding=encoding).sources == [Source("1", text)]


@pytest.mark.parametrize("encoding", ["martian", "base64"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(InputError, match=f"No encoding is named {encoding}"):
        read("t.csv", "text\na", encoding=encoding)


def test_the_command_sends_decoded_texts_once_and_counts_what_it_skips(cli, server):
    save("in/a.eml", mail(cte="base64"))
    save("in/b.txt", "Zürich".encode("cp1252"))
    save("in/c.pdf", "x")
    server.script = lambda body: answer(RIGHT)
    command = ["extract", "in", "--schema", "builtin", "--url", server.url, "--encoding", "cp1252"]
    assert "Warning: Skipped 1 file: c.pdf" in cli(*command).err
    again = cli(*command, "--json").json
    assert (again["skipped_files"], again["skipped_attachments"], len(again["warnings"])) == (1, 0, 1)
    assert sorted(prompt_of(body) for body in server.requests) == [SHOWN, "Zürich"]
