"""Each grounding rule, as what the user said, the value that the model wrote, and the severity of the doubt.

The severity is that of the value by itself. `test_grounding.py` has what the rest of a call and its schema change.
"""

from decimal import Decimal

import pytest

from strictui.checks.grounding.rules import check_value
from strictui.checks.grounding.support import Support

OK = None
NOTE = "note"
WARNING = "warning"


def severity(said, value, key="a", **schema):
    doubt = check_value(value, key, [schema], Support(said))
    if doubt is None:
        return OK
    return WARNING if doubt.is_firm else NOTE


def table(*rows):
    return pytest.mark.parametrize(("said", "value", "expected"), rows)


# Numbers


@pytest.mark.parametrize(
    ("words", "values"),
    [
        ("zero one two three four five six seven eight nine", range(10)),
        ("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(10, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
        ("zeroth first second third fourth fifth sixth seventh eighth ninth tenth", range(11)),
        ("eleventh twelfth thirteenth fourteenth fifteenth sixteenth", range(11, 17)),
        ("seventeenth eighteenth nineteenth twentieth thirtieth", [17, 18, 19, 20, 30]),
        ("dozen hundred thousand million billion trillion", [12, 100, 10**3, 10**6, 10**9, 10**12]),
        ("once single twice double pair couple both triple", [1, 1, 2, 2, 2, 2, 2, 3]),
        ("half quarter decade century", [0.5, 0.25, 10, 100]),
        ("零 一 二 三 四 五 六 七 八 九 十", range(11)),
        ("〇 壹 两 俩 贰 叁 肆", [0, 1, 2, 2, 2, 3, 4]),
        ("2k 2m 2b 2bn", [2000, 2 * 10**6, 2 * 10**9, 2 * 10**9]),
        ("2百 2千 2万 2亿", [200, 2000, 2 * 10**4, 2 * 10**8]),
    ],
)
def test_each_number_word_supports_its_value_and_not_the_next(words, values):
    for word, value in zip(words.split(), values, strict=True):
        assert severity(word, value) is OK, word
        assert severity(word, value + 1) == WARNING, word


@table(
    ("twenty one", 21, OK),
    ("twenty-nine", 29, OK),
    ("two hundred twelve", 212, OK),
    ("two hundred ten", 210, OK),
    ("two hundred and five", 205, OK),
    ("two thousand and five", 2005, OK),
    ("two thousand three hundred", 2300, OK),
    ("two million three thousand", 2_003_000, OK),
    ("two hundred thousand", 200_000, OK),
    ("three point one four", 3.14, OK),
    ("three point one-four", 3.14, OK),
    ("one point five million", 1.5, OK),
    ("two four", 2, OK),
    ("two four", 4, OK),
    ("two four", 6, WARNING),
    ("ten five", 15, WARNING),
    ("twenty ten", 30, WARNING),
    ("twenty one two", 23, WARNING),
    ("between twenty and five", 25, WARNING),
    ("one thousand two three", 1002, OK),
    ("one thousand two three", 3, OK),
    ("someone", 1, WARNING),
    ("tennis", 10, WARNING),
    ("do not bother", 2, WARNING),
    ("repair it", 2, WARNING),
)
def test_english_numbers(said, value, expected):
    assert severity(said, value) == expected


@table(
    ("十五个", 15, OK),
    ("二十个", 20, OK),
    ("三千二百一十五", 3215, OK),
    ("一百零五", 105, OK),
    ("一百五", 150, OK),
    ("三千五", 3500, OK),
    ("十二万三千", 123_000, OK),
    ("一亿两千万", 120_000_000, OK),
    ("十二亿", 1_200_000_000, OK),
    ("三万亿", 3 * 10**12, OK),
    ("二〇二七", 2027, OK),
    ("三点一四", 3.14, OK),
    ("要半斤", 0.5, OK),
    ("预算2万", 2, WARNING),
    ("3 千克", 3, OK),
)
def test_chinese_numbers(said, value, expected):
    assert severity(said, value) == expected


@pytest.mark.parametrize(("digits", "count"), [("一", 5000), ("九亿", 5000), ("9", 1_000_000)])
def test_a_number_too_long_to_convert_supports_nothing(digits, count):
    assert severity(digits * count + "k", 7) == WARNING


@pytest.mark.parametrize(
    "said", ["统一", "唯一", "万一", "一些", "一下", "一起", "一般", "一直", "一定", "一样", "一共"]
)
def test_a_chinese_word_with_one_in_it_counts_nothing(said):
    assert severity(said, 1) == WARNING


@table(
    ("1 500", 1500, OK),
    ("120 500", 120_500, OK),
    ("12_500", 12_500, OK),
    ("12'500", 12_500, OK),
    ("12 500 km", 500_000, OK),  # perhaps twelve trips of 500 km
    ("12 5000", 12_500, WARNING),
    ("12 500,25", 12_500, WARNING),
    ("123,456", 123_456, OK),
    ("1,23,456", 123_456, OK),
    ("1,234", 234, WARNING),
    ("1,234.5", 1234.5, OK),
    ("0,234", 234, OK),
    ("[200,300]", 200, OK),
    ("(200,300)", 300, OK),
    ("[200,300.5]", 300.5, OK),
    ("[1.2.3]", 2, OK),
    ("sizes 1,2.5,4", 2.5, OK),
    ("version 4.7.9", 7, OK),
    ("2.5", 5, WARNING),
    ("3,5", 3.5, OK),
    ("3,25", 3.25, OK),
    ("3,5", 5, OK),
    ("1.234", 1234, OK),
    ("1.2340", 1.234, OK),
    ("1.230", 1.23, OK),
    ("123.456,7", 123_456.7, OK),
    ("1.234,5", 5, WARNING),
    ("1.234.567", 234, WARNING),
    ("about .5", 0.5, OK),
    ("see fig.5", 0.5, WARNING),
    ("wait...5", 0.5, WARNING),
    ("2e3", 2000, OK),
    ("2e+3", 2000, OK),
    ("2e-3", 0.002, OK),
    ("2e100", 2 * 10**100, OK),
    ("commit 2e3f", 2000, WARNING),
    ("3 million", 3_000_000, OK),
    ("3.0 million", 3, OK),  # the field may count in millions
    ("3 mice", 3_000_000, WARNING),
    ("1234567890123456789012345678901k", 1234567890123456789012345678901000, OK),
    ("100，200", 100_200, WARNING),
    ("2e−3", 0.002, OK),
    ("a loss of 40", -40, OK),
    ("1.2 m", Decimal("1.20"), OK),
    ("12 500,25", 500.25, OK),
    ("1,200", 1, WARNING),
)
def test_digits(said, value, expected):
    assert severity(said, value) == expected


@pytest.mark.parametrize(
    ("units", "values"),
    [
        ("%, percent, per cent", [0.03]),
        ("s, sec, secs, second, seconds, 秒", [3000]),
        ("min, mins, minute, minutes, 分钟", [180, 180_000]),
        ("h, hr, hrs, hour, hours, 小时, 个小时", [180, 10_800, 10_800_000]),
        ("day, days, 天", [72, 259_200]),
        ("week, weeks, 周, 星期, 个星期", [21]),
        ("month, months, 个月", [90]),
        ("year, years, 年", [36, 1095]),
        ("km, kg, kilometres, liter, litres, 公里, 公斤, 千克", [3000]),
        ("cm, centimetres, 厘米", [0.03, 30]),
        ("mm, ml, g, gram, grams, millilitres", [0.003]),
        ("m, meter, metres, 米", [300]),
        ("ft, foot, feet", [36]),
        ("kb, mb, gb, tb, gib", [3000, 3072]),
    ],
)
def test_an_amount_supports_itself_in_a_neighbouring_unit(units, values):
    for unit in units.split(", "):
        for value in values:
            assert severity(f"3 {unit}", value) is OK, unit


@table(
    ("3 sheep", 3000, WARNING),
    ("3 mines", 180, WARNING),
    ("3 horses", 180, WARNING),
    ("3 daybeds", 72, WARNING),
    ("3 weekends", 21, WARNING),
    ("3 monthly passes", 90, WARNING),
    ("3 yearbooks", 36, WARNING),
    ("3 literary prizes", 3000, WARNING),
    ("3 cmds", 30, WARNING),
    ("3 goats", 0.003, WARNING),
    ("3 mice", 300, WARNING),
    ("3 footballs", 36, WARNING),
    ("3 gbp", 3072, WARNING),
)
def test_a_word_that_starts_like_a_unit_is_none(said, value, expected):
    assert severity(said, value) == expected


@table(
    ("a 2-hour slot", 120, OK),
    ("half an hour", 30, OK),
    ("half a day", 12, OK),
    ("2 m", 200, OK),
    ("二十", 0.2, WARNING),
    ("3 x 10^8", 3 * 10**8, OK),
    ("3×10^-2", 0.03, OK),
    ("3 * 10 ** (+2)", 300, OK),
    ("3x10^100", 3 * 10**100, OK),
    ("3/4 cup", 0.75, OK),
    ("3 / 100000", 0.00003, OK),
    ("3/1000000", 0.00003, WARNING),
    ("3/0", 7, WARNING),
    ("two and a half", 2.5, OK),
    ("two hours and a half", 150, OK),
    ("two hours and a half", 2, OK),
    ("两个半小时", 2.5, OK),
    ("two hours", 2.5, WARNING),
    ("1 000 and a half", 1000.5, OK),
    (f"two {'x' * 18} and a half", 2.5, OK),
    (f"two {'x' * 19} and a half", 2.5, WARNING),
    ("a second", 1000, OK),
    ("a minute", 60, OK),
    ("an hour", 1, OK),
    ("per day", 1, OK),
    ("last week", 7, OK),
    ("next month", 1, OK),
    ("the past year", 1, OK),
    ("a weekend", 1, WARNING),
    ("an extra day", 1, WARNING),
    ("in March", 3, OK),
    ("at 3pm", 15, OK),
    ("at 11 pm", 23, OK),
    ("at 3 pmol", 15, WARNING),
    ("103 pm", 15, WARNING),
)
def test_the_words_beside_a_number(said, value, expected):
    assert severity(said, value) == expected


@pytest.mark.parametrize(
    ("said", "key", "value", "expected"),
    [
        ("book a ticket", "num_tickets", 1, OK),
        ("book an extra room", "roomCount", 1, OK),
        ("book a ticket", "num_tickets", 2, WARNING),
        ("book a ticket", "num_rooms", 1, WARNING),
        ("book a car", "car_count", 1, WARNING),
        ("a few ticket stubs", "tickets", 1, WARNING),
        ("a couple ticket stubs", "tickets", 1, WARNING),
        ("a lotta ticket stubs", "tickets", 1, WARNING),
        ("the opera ticket", "tickets", 1, WARNING),
        ("a roommate", "rooms", 1, WARNING),
    ],
)
def test_an_article_counts_one_of_what_the_key_names(said, key, value, expected):
    assert severity(said, value, key) == expected


@table(
    ("five", "5", OK),
    ("five", " 6 ", WARNING),
    ("two point five below", "-2.5", OK),
    ("five", "6", WARNING),
)
def test_a_number_in_a_string_is_a_number_even_as_free_text(said, value, expected):
    assert severity(said, value, key="title") == expected


@pytest.mark.parametrize("value", ["-6", "6.5", "1" * 100, "0." + "1" * 100])
def test_any_decimal_in_a_string_needs_support(value):
    assert severity("five", value, key="title") == WARNING


# Dates


@pytest.mark.parametrize(
    ("month", "names"),
    [
        (1, "Jan January"),
        (2, "Feb February"),
        (3, "Mar March"),
        (4, "Apr April"),
        (5, "May"),
        (6, "Jun June"),
        (7, "Jul July"),
        (8, "Aug August"),
        (9, "Sep Sept September"),
        (10, "Oct October"),
        (11, "Nov November"),
        (12, "Dec December"),
    ],
)
def test_each_month_name(month, names):
    for name in names.split():
        assert severity(f"{name} 25, 2027", f"2027-{month:02}-25") is OK, name


@pytest.mark.parametrize(
    "said",
    [
        "2027-3-25",
        "2027/03/25",
        "2027.03.25",
        "3/25/2027",
        "03-25-2027",
        "03.25.2027",
        "3/25/27",
        "25/3/2027",
        "25-03-2027",
        "25.03.2027",
        "25/3/27",
        "Mar. 25, 2027",
        "March the 25th of 2027",
        "March 25 in 2027",
        "March twenty-fifth, 2027",
        "25 March 2027",
        "25-Mar-2027",
        "the 25th of March, 2027",
        "2027年3月25日",
        "2027 年 3 月 25 日",
        "二〇二七年三月二十五日",
        "二〇二七年三月二十五号",
        "March 20-25, 2027",
        "March 2 – 25, 2027",
        "March 21st to the 25th, 2027",
        "March 22nd and 25th, 2027",
        "March 23rd until 25th, 2027",
        "March 20th through 25th, 2027",
        "25-28 March 2027",
        "20-25 March 2027",
        "the 20th to the 25th of March 2027",
    ],
)
def test_each_spelling_gives_its_year_month_and_day(said):
    assert severity(said, "2027-03-25") is OK
    assert severity(said, "2026-03-25") == WARNING
    assert severity(said, "2027-04-25") == WARNING
    assert severity(said, "2027-03-24") == WARNING


@table(
    ("2027-3-5", "2027-03-05", OK),
    ("3/5/27", "2027-03-05", OK),
    ("3/5/27", "2027-05-03", OK),
    ("3/5/99", "2099-03-05", OK),
    ("on 3/5", "March 5", OK),
    ("on 3/5", "May 3", OK),
    ("on 11/25", "November 25", OK),
    ("on 25/11", "November 25", OK),
    ("11月5日", "November 5", OK),
    ("1/1/27", "2027-01-01", OK),
    ("12/31/27", "2027-12-31", OK),
)
def test_short_dates(said, value, expected):
    assert severity(said, value) == expected


@pytest.mark.parametrize(
    "said",
    [
        "12027-03-25",
        "2027-03-251",
        "103/25/27",
        "100/3/25/27",
        "100.3.25.27",
        "100-3-25-27",
        "3/25/271",
        "125/3/27",
        "1/25/3/27",
        "1.25.3.27",
        "1-25-3-27",
        "25/3/271",
        "103/25",
        "3/251",
        "125/3",
        "25/031",
        "100/25/3",
        "Omar 25",
        "25 marbles",
        "125 March",
        "March 251",
        "March 25:30",
    ],
)
def test_a_date_is_not_cut_out_of_something_longer(said):
    assert severity(said, "25 Mar") == WARNING


@table(
    ("on March 5", "2027-03-05", NOTE),
    ("on March 5, in the year 2027", "2027-03-05", OK),
    ("March 5, 20271 guests", "2026-03-05", NOTE),
    ("on March 5, 2027", "5 March", OK),
    ("on March 5, 2027", "6 March", WARNING),
    ("on March 5, 2027", "2027-03", OK),
    ("on March 5, 2027", "2027-04", WARNING),
    ("in March 2027", "2027-03-01", OK),
    ("in March, 2027", "2027-03-31", OK),
    ("in February of 2027", "2027-02-28", OK),
    ("in February 2028", "2028-02-29", OK),
    ("in April 2027", "2027-04-30", OK),
    ("in March 2027", "2027-03-15", WARNING),
    ("三月两个人去", "3月2日", WARNING),
    ("in 2027", "2027-01-01", OK),
    ("in 2027", "2027-12-31", OK),
    ("in 2027", "2027-06-01", WARNING),
    ("in 2027", "2026-01-01", WARNING),
    ("in 2027", "January 1", WARNING),
)
def test_a_date_with_a_part_left_out(said, value, expected):
    assert severity(said, value) == expected


@pytest.mark.parametrize(
    ("word", "day"),
    [
        ("tomorrow", 11),
        ("the day after tomorrow", 12),
        ("yesterday", 9),
        ("明天", 11),
        ("后天", 12),
        ("昨天", 9),
        ("前天", 8),
    ],
)
def test_a_relative_day_is_counted_from_a_stated_date(word, day):
    assert severity(f"It is 2027-03-10. {word}", f"2027-03-{day:02}") is OK
    assert severity(f"It is 2027-03-10. {word}", "2027-03-20") == NOTE


@table(
    ("It is 2027-03-10.", "2027-03-11", WARNING),
    ("It is March 10. Book tomorrow.", "2027-03-11", NOTE),
    ("It is March 2027. Book tomorrow.", "2027-03-02", NOTE),
    ("It is 2027-02-30. Book tomorrow.", "2027-03-01", NOTE),
    ("It is 9999-12-31. Book tomorrow.", "2027-03-01", NOTE),
    ("in the snow", "2027-03-05", WARNING),
    ("nowhere", "2027-03-05", WARNING),
)
def test_a_day_that_cannot_be_counted(said, value, expected):
    assert severity(said, value) == expected


@pytest.mark.parametrize(
    "phrases",
    [
        "today, tonight, tomorrow, yesterday, now, a while ago, at the weekend",
        "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday",
        "next week, last month, this year, the past quarter, the coming day, in 3 days",
        "今晚, 明年, 昨日, 后天, 前天",
        "下周, 上个月, 本月, 这个星期",
    ],
)
def test_a_relative_date_makes_any_date_a_note(phrases):
    for said in phrases.split(", "):
        assert severity(said, "2027-03-05") == NOTE, said


@pytest.mark.parametrize(
    "value",
    [
        "2027/03/05",
        "2027.03.05",
        "2027-03-05T00:00:00Z",
        "2027-03-05 00:00:00+02:00",
        "2027年3月5日",
        "2027年3月5号",
        "Mar. 5, 2027",
        "5 September 2027",
        "March 1st, 2027",
        "March 2nd",
        "March 3rd",
        "March 5th",
        "2027-03-05T00:00:00.000000000000+02:00Z",
    ],
)
def test_each_form_of_value_is_read_as_a_date(value):
    assert severity("tomorrow", value) == NOTE


@pytest.mark.parametrize(
    "value",
    [
        "2027-13-05",
        "2027-00-05",
        "2027-03-32",
        "2027-03-00",
        "build-2027-03-05-final",
        "2027-03-05T00:00:00.0000000000000+02:00Z",
    ],
)
def test_what_only_looks_like_a_date_is_an_id(value):
    assert severity("tomorrow", value) == WARNING


# Times


@table(
    ("3 pm", "15:00", OK),
    ("3 p.m.", "15:00", OK),
    ("3.30pm", "15:30", OK),
    ("3:30:15 pm", "03:30", WARNING),
    ("3:30 pm", "15:30", OK),
    ("3am", "03:00", OK),
    ("3am", "15:00", WARNING),
    ("12pm", "12:00", OK),
    ("12:30 am", "00:30", OK),
    ("3 amps", "03:00", WARNING),
    ("15:30", "3:30 am", WARNING),
    ("15:30", "15:31", WARNING),
    ("3:30", "03:30", OK),
    ("3:05", "03:05", OK),
    ("meet at 3", "3:00", OK),
    ("at midnight", "00:00", OK),
    ("at 15:30", "gate12 15:30", WARNING),
    ("100 hours, 30 minutes and 0 seconds", "100:30:00", OK),
    ("11:30", "23:30", OK),
    ("12:30", "24:30", WARNING),
    ("3 o'clock", "15:00", OK),
    ("meet at 3", "15:00", OK),
    ("meet at 11", "11:00", OK),
    ("meet at 300", "03:00", WARNING),
    ("meet at 110", "11:00", WARNING),
    ("room 3", "03:00", WARNING),
    ("103 pm", "15:00", WARNING),
    ("1:2:3 pm", "15:00", WARNING),
    ("at three", "15:00", OK),
    ("at two four", "02:00", WARNING),
    ("noon", "12:00", OK),
    ("midday", "12:00", OK),
    ("中午", "12:00", OK),
    ("afternoon", "12:00", WARNING),
    ("noontide", "12:00", WARNING),
    ("三点", "03:00", OK),
    ("三时", "03:00", OK),
    ("3 点", "15:00", OK),
    ("3点5分", "03:05", OK),
    ("三点十五分", "03:15", OK),
    ("三点半", "03:30", OK),
    ("all day", "00:00", OK),
    ("all day", "23:59", OK),
    ("on 2027-03-05", "2027-03-05T09:00:00", WARNING),
    ("tomorrow", "2027-03-05T09:00:00", WARNING),
    ("tomorrow at 9", "2027-03-05T09:00:00", NOTE),
    ("on 2027-03-05", "2027-03-05+02:00", OK),
    ("on 2027-03-05", "2027-03-05-05:00", OK),
)
def test_times(said, value, expected):
    assert severity(said, value) == expected


@pytest.mark.parametrize("period", ["下午", "晚上", "傍晚", "今晚"])
def test_a_chinese_afternoon_or_evening_rules_out_the_morning(period):
    assert severity(f"{period}六点", "18:00") is OK
    assert severity(f"{period}六点", "06:00") == WARNING


# Ids and addresses


@table(
    ("order 482913", "ID-482913", OK),
    ("order 482913", "REF-482913", WARNING),
    ("production pod 7", "prod-7", OK),
    ("pod 7f9c of the api", "api-7f9c", OK),
    ("room 7", "room-007", OK),
    ("use v1.2.3", "v1.2.3", OK),
    ("api at 1.2.3", "api:1.2.3", OK),
    ("api at 1.2.4 or 3", "api:1.2.3", WARNING),
    ("api at 1.50", "api:1.5", OK),
    ("api at 1 or 5", "api:1.5", WARNING),
    ("five kilometres", "5km", OK),
    ("six kilometres", "5km", WARNING),
    ("5 kilometres", "5lbs", WARNING),
    ("5 or 7", "5x7", WARNING),
    ("flight 123", "BA123", WARNING),
    ("flight BA 123", "BA123", OK),
    ("flight BA-123", "BA123", OK),
    ("flight BA_123", "BA123", OK),
    ("221 Baker St", "221 Baker Street, London", OK),
    ("221 Baker St", "222 Baker St", WARNING),
    ("Python 3 or 11", "Python 3.11", WARNING),
    ("mail ann@example.com", "Ann@Example.com", OK),
    ("ask Ann at example.com", "ann@example.com", WARNING),
    ("open example.com", "https://www.example.com/", OK),
    ("open example.com", "HTTPS://WWW.EXAMPLE.COM", OK),
    ("open example.com/?to=https://example.org", "https://example.com/?to=https://example.org", OK),
    ("open example.com/docs", "https://example.com/docs", OK),
    ("open example.com docs", "https://example.com/docs", WARNING),
)
def test_ids_and_addresses(said, value, expected):
    assert severity(said, value) == expected


@pytest.mark.parametrize("schema", [{"pattern": "^ORD-?[0-9]+$"}, {"description": "Such as ORD-100200"}])
def test_an_id_may_gain_the_letters_of_its_schema_but_not_the_digits(schema):
    assert severity("refund 482913", "ORD-482913", **schema) is OK
    assert severity("refund 482913", "ORD482913", **schema) is OK
    assert severity("refund 482913", "ORD-100200", **schema) == WARNING


# Names


@table(
    ("to PARIS", "Paris", OK),
    ("to São Paulo", "Sao", OK),
    ("to Gießen", "Giessen", OK),
    ("to Paris", "Paris, Ile de France", OK),
    ("Italian food", "Italy", OK),
    ("to the station", "Stamp", WARNING),
    ("Norwegian food", "Norway", OK),
    ("Portuguese food", "Portugal", OK),
    ("from Canada", "Canadian", OK),
    ("an internal call", "Internet", OK),
    ("an intense call", "Internet", WARNING),
    ("in development", "Dev", OK),
    ("in production", "Pr", WARNING),
    ("in prod", "Production", OK),
    ("in dev", "Development", WARNING),
    ("run getUserName", "User", OK),
    ("on YouTube", "Youtube Music", OK),
    ("plan_b", "Plan B", OK),
    ("Golden Gate", "Golden Gate Park", OK),
    ("Golden Retriever", "Golden Gate Park", WARNING),
    ("Gate Park", "Golden Gate Park", OK),
    ("ask Mara", "Mara Lind", OK),
    ("ask Lind", "Mara Lind", WARNING),
    ("anything", "-", OK),
    ("to LA", "Los Angeles", OK),
    ("to NYC", "New York", OK),
    ("to the USA", "United States", OK),
    ("tell us", "United States", WARNING),
    ("by BUS", "United States", WARNING),
    ("plan B", "Berlin", WARNING),
    ("to New York", "NYC", OK),
    ("to the United States", "USA", OK),
    ("the Bank of England", "BE", OK),
    ("Nora likes York", "NY", NOTE),
    ("to New York", "Ny", WARNING),
    ("to New York", "NY MARATHON CLUB", WARNING),
    ("to Lisbon", "LA", NOTE),
    ("Book planB", "B", OK),
    ("in production", "PROD", OK),
    ("去北京", "北京市", OK),
    ("去广东", "广东省", OK),
    ("去安吉", "安吉县", OK),
    ("去朝阳", "朝阳区", OK),
    ("去北京", "市", WARNING),
    ("去北京", "上海市", WARNING),
    ("去北京", "北京, 中国", OK),
    ("住Hilton酒店", "Hilton Hotel", OK),
)
def test_names(said, value, expected):
    assert severity(said, value) == expected


@pytest.mark.parametrize("filler", ["the", "of", "and", "a", "an", "in", "at", "for", "to", "on", "de", "inc", "s"])
def test_a_name_may_gain_a_filler(filler):
    assert severity("visit Rio", f"{filler} Rio") is OK


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("USD", "$ dollars 美元 美金"),
        ("EUR", "€ 欧元 petroeuros"),
        ("GBP", "£ pounds sterling 英镑"),
        ("JPY", "¥ yen 日元"),
        ("CNY", "¥ yuan RMB renminbi 人民币 5元 5块"),
        ("CAD", "Canadian"),
        ("AUD", "Australian"),
        ("INR", "₹ rupees"),
        ("CHF", "franc francs"),
    ],
)
def test_a_currency_supports_its_code(code, names):
    for name in names.split():
        assert severity(name, code) is OK, name


@table(
    ("in France", "CHF", NOTE),
    ("a doyen", "JPY", NOTE),
    ("a yenta", "JPY", NOTE),
    ("to Kennedy", "JFK", NOTE),
    ("Alphabet shares", "GOOGL", NOTE),
    ("Alphabet shares", "NASDAQ", WARNING),
    ("in German", "fr", NOTE),
    ("in German", "fra", WARNING),
    ("to Beijing", "北京", NOTE),
    ("去北京", "Beijing", NOTE),
)
def test_a_possible_code_or_translation_is_a_note(said, value, expected):
    assert severity(said, value) == expected


def test_a_lower_case_term_of_the_schema_is_a_note():
    assert severity("how warm is it", "metric", description="metric or imperial") == NOTE
    assert severity("how warm is it", "kelvin", description="metric or imperial") == WARNING
    assert severity("how warm is it", "Paris", description="A city, such as Paris") == WARNING


@pytest.mark.parametrize(
    ("said", "value", "found"),
    [
        ("take 15.", "15", True),
        ("take 15", " 15 ", True),
        ("x15y", "15", True),
        ("115", "15", False),
        ("1.15", "15", False),
        ("1,15", "15", False),
        ("150", "15", False),
        ("15.5", "15", False),
        ("15,000", "15", False),
        ("15百", "15", False),
        ("15千", "15", False),
        ("15万", "15", False),
        ("15亿", "15", False),
        ("joann", "ann", False),
        ("anna", "ann", False),
        ("cab1", "ab1", False),
        ("서울", "서우", False),
        ("2ann2", "Ann", True),
        ("to北京by", "北京", True),
        ("anything", " ", False),
    ],
)
def test_a_literal_must_stand_whole(said, value, found):
    assert Support(said).has_literal(value) == found


# What needs no support, and what the doubts say


@pytest.mark.parametrize("value", [None, True, False, ""])
def test_an_empty_or_boolean_value_needs_no_support(value):
    assert severity("去北京", value) is OK


@pytest.mark.parametrize(
    "keys",
    [
        "title description query message msg body text content command cmd reason note notes memo summary comment",
        "subject prompt question answer expression equation function formula script sql pattern regex string",
        "topic keyword keywords search term label labels tag tags thought explanation details",
        "issue_title searchQuery new_issue_title title2",
    ],
)
def test_a_key_for_free_text_needs_no_support(keys):
    for key in keys.split():
        assert severity("the db is down", "Outage", key) is OK, key


@pytest.mark.parametrize("key", ["title_holder", "city", ""])
def test_any_other_key_does(key):
    assert severity("the db is down", "Outage", key) == WARNING


@table(
    ("hello", "Word " * 5, WARNING),
    ("hello", "Word " * 6, OK),
    ("hello", "x" * 80, WARNING),
    ("hello", "x" * 81, OK),
    ("你好", "字" * 12, WARNING),
    ("你好", "字" * 13, OK),
)
def test_a_value_longer_than_a_name_is_free_text(said, value, expected):
    assert severity(said, value) == expected


def test_free_text_needs_support_when_the_caller_says_so():
    assert check_value("Outage", "title", [], Support("the db is down"), free_text=False).is_firm


@table(
    ("two of them", 2, OK),
    ("two of them", 4, NOTE),
    ("in production", "prod", OK),
    ("in production", "dev", NOTE),
    ("用满1,000减50的券", "满1,000减50", OK),
    ("in production", "staging", WARNING),
)
def test_an_allowed_value_is_a_note_at_most(said, value, expected):
    assert severity(said, value, enum=[2, 4, "dev", "prod", "满1,000减50"]) == expected


@pytest.mark.parametrize(
    ("said", "value", "message"),
    [
        ("hello", 7, "7 is not in the conversation"),
        ("hello", "dev", '"dev" is not in the conversation; the model picked it from the allowed values'),
        ("March 5", "2027-03-05", "the conversation gives this date no year"),
        ("today", "2027-03-05", '"2027-03-05" is not in the conversation, whose relative date cannot be checked'),
        ("你好", "Oslo", '"Oslo" is not in the conversation, unless as a translation'),
        ("hello", "JFK", '"JFK" is not in the conversation, unless as a code or a synonym'),
    ],
)
def test_a_doubt_says_why(said, value, message):
    assert check_value(value, "a", [{"enum": ["dev"]}], Support(said)).message == message
