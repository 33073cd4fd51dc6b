from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.text.dates import periods, time_of_day
from engine.text.dates.forms import languages

TODAY = date(2026, 3, 11)  # a Wednesday


def read(text, looking_back=True):
    found = periods(text, TODAY, looking_back=looking_back)
    return " ".join(str(p.first) if p.first == p.last else f"{p.first}..{p.last}" for p in found)


NAMED = {
    "2026-03-10": ["yday", "yesterday", "last night", "last Tuesday", "on Tuesday", "昨天", "周二", "这周二"],
    "2026-03-09": ["the day before yesterday", "two days ago", "前天", "两天前"],
    "2026-03-04": [
        *(
            "2026-03-04",
            "2026-03-04T09:15",
            "2026/3/4",
            "04.03.2026",
            "March 4",
            "4th of march",
            "Mar. 4, 2026",
        ),
        *(
            "last Wednesday",
            "Wednesday, March 4",
            "Wednesday last week",
            "3月4日",
            "2026年3月4号",
            "三月四日",
        ),
        *("上周三", "本月4号", "在2026-03-04那天"),
    ],
    "2023-05-08": ["8 May, 2023", "MAY 8TH 2023", "on 8 may 2023", "二〇二三年五月八日"],
    "2024-02-29": ["on 29 February"],
    "2025-12-25": ["25/12", "12/25", "25/12/2025", "12/25/2025", "十二月二十五号"],
    "2026-03-04 2026-04-03": ["4/3/2026"],
    "2026-03-04..2026-03-06": ["March 4-6"],
    "2026-03-02..2026-03-08": ["last week", "上周", "上个星期"],
    "2026-03-07..2026-03-08": ["last weekend", "this past weekend", "上周末"],
    "2026-02-22..2026-02-28": ["two weeks ago", "2 weeks back", "两周前"],
    "2026-03-06..2026-03-09": ["a few days ago", "几天前"],
    "2026-02-25..2026-03-11": ["in the past two weeks", "最近两周"],
    "2026-04-01..2026-04-30": ["next month", "next April", "下个月"],
    "2026-03-01..2026-03-31": ["in March", "this month", "2026-03", "3月", "三月份"],
    "2025-03-01..2025-03-31": ["last March", "March last year", "去年3月"],
    "2023-09-01..2023-09-30": ["during September 2023", "September 2023"],
    "2025-05-01..2025-05-31": ["in May", "in may"],
    "2023-05-01..2023-05-10": ["early May 2023", "the beginning of May, 2023", "2023年5月初"],
    "2023-06-01..2023-06-07": ["the first week of June 2023"],
    "2023-08-25..2023-08-31": ["the last week of August 2023"],
    "2022-06-01..2022-08-31": ["summer 2022", "the summer of 2022", "2022年夏天"],
    "2025-06-01..2025-08-31": ["last summer", "去年夏天"],
    "2022-01-01..2022-12-31": ["in 2022", "four years ago", "2022年"],
    "2025-01-01..2025-12-31": ["last year", "去年"],
}


@pytest.mark.parametrize(("text", "days"), [(text, days) for days, texts in NAMED.items() for text in texts])
def test_a_phrase_names_its_days(text, days):
    assert read(text) == days


@pytest.mark.parametrize(
    "text",
    [
        "you may be right, and this may fail; these 2 may not",
        "May I ask June about Summer?",
        "port 8080, v2026.9.6, openclaw 2026.9.6, 10.0.1.2026",
        "written in Spring Boot, in 2000 lines, with a 2048 bit key",
        "open 24/7, add 3/4 cup, rated 10/10, see a/18/12 and 10.0.0.18/12",
        "Guten Morgen, ich bin hier. Jeden Montag",
        "por la mañana, todos los lunes",
        "Placido Domingo ate 2 Mars bars",
        "未来年轻人",
        "2026-13-45 and 31.02.2026",
        "the last week of term, every Monday, I sat in the sun",
        "三个月的项目，每周一次，以前天天跑步，13月",
    ],
)
def test_what_only_looks_like_a_date_is_not_one(text):
    assert read(text) == ""


IN_OTHER_LANGUAGES = {
    "2026-03-10": "gestern|¿qué hice ayer?|j'ai dit hier|ontem|ieri|вчера|きのう|어제는|Dün ne yaptım",
    "2026-03-09": "vorgestern|antes de ayer|avant-hier|anteontem|l'altro ieri|позавчера|一昨日|그저께",
    "2026-03-06": "letzten Freitag|el viernes pasado|vendredi dernier|sexta-feira|venerdì scorso"
    "|в прошлую пятницу|先週の金曜日|지난주 금요일|geçen cuma",
    "2026-03-02..2026-03-08": "letzte Woche|la semana pasada|la semaine dernière|na semana passada"
    "|la settimana scorsa|на прошлой неделе|先週の会議|지난주에|geçen hafta",
    "2026-02-01..2026-02-28": "letzten Monat|el mes pasado|en février|a febbraio|в феврале|2월에|geçen ay",
    "2024-04-03": "am 3. April 2024|3 de abril de 2024|le 3 avril 2024|3 aprile 2024|3 апреля 2024"
    "|2024年4月3日に|2024년 4월 3일|3 Nisan 2024",
}


@pytest.mark.parametrize("days", IN_OTHER_LANGUAGES)
def test_other_languages_name_the_same_days(days):
    texts = IN_OTHER_LANGUAGES[days].split("|")
    assert {text: read(text) for text in texts} == dict.fromkeys(texts, days)


def test_a_day_and_month_that_could_be_a_fraction_need_a_preposition():
    assert read("on 3/2") == "2026-02-03 2026-03-02"


def test_a_question_looks_back_and_a_message_takes_the_nearest():
    assert read("April 2, or on Friday") == "2025-04-02 2026-03-06"
    assert read("April 2, or on Friday", looking_back=False) == "2026-04-02 2026-03-13"


def test_a_period_knows_its_words_and_whether_they_gave_a_year():
    text = "İ moved on 8 May, 2023 and again in late June."
    found = periods(text, TODAY, looking_back=True)
    assert [(text[slice(*p.span)], p.yearless) for p in found] == [
        ("8 May, 2023", False),
        ("late June", True),
    ]


PIECES = [word for texts in NAMED.values() for text in texts for word in text.split()] + list("0十年月前ſ-/.")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from(["", " "]), st.dates(), st.booleans())
def test_any_text_on_any_day_gives_ordered_periods(pieces, separator, today, looking_back):
    text = separator.join(pieces)
    for period in periods(text, today, looking_back=looking_back):
        assert period.first <= period.last
        assert 0 <= period.span[0] < period.span[1] <= len(text)


@pytest.mark.parametrize("name", languages())
def test_every_example_in_a_languages_words_is_read_as_it_should_be(name):
    language = languages()[name]
    assert [text for text in language["forms"].values() if len(ahead(text).split()) != 1] == []
    assert [text for text in language.get("not_dates", {}).values() if ahead(text)] == []
    for kind, counts in {"month": [12], "weekday": [7], "near": [5, 7], "direction": [3, 5]}.items():
        assert kind not in language["words"] or len(language["words"][kind].split(",")) in counts


def ahead(text):
    found = periods(text, TODAY, looking_back=False, looking_ahead=True)
    return " ".join(str(p.first) if p.first == p.last else f"{p.first}..{p.last}" for p in found)


AHEAD = {
    "2026-03-13": "on Friday|op vrijdag|w piątek|på fredag|v pátek|у п'ятницю|hari Jumat|thứ sáu|يوم الجمعة"
    "|ביום שישי|शुक्रवार को|วันศุกร์|na sexta|до пятницы|cumaya kadar",
    "2026-03-26": "Thursday 26th|on the 26th|el jueves 26|le 26|am 26.|dia 26|26-го|26号|26日に|26일에|3/26"
    "|Thursday 26|26th at 10|prima del 26|на 26-е|Donnerstag 26.3.|二十六号",
    "2026-03-19": "next Thursday|jeudi prochain|下周四",
    "2026-03-16": "this Monday|next Monday|on mon",
    "2026-04-02": "the 2nd|the 2nd of April|Thursday 2 April|el jueves 2 de abril|am 2.4.|4月2号|下个月2号"
    "|ngày 2 tháng 4|tanggal 2 April|am 2. April|4월 2일|วันที่ 2 เมษายน",
    "2026-03-14": "in 3 days|dans trois jours|через 3 дня|3日後|za trzy dni",
    "2026-03-31": "by the end of the month|a fin de mes|月底前|月末まで",
    "2026-03-14..2026-03-15": "at the weekend|am Wochenende|ce week-end|на выходных|이번 주말에",
}


@pytest.mark.parametrize("days", AHEAD)
def test_a_plan_names_days_ahead(days):
    texts = AHEAD[days].split("|")
    assert {text: ahead(text) for text in texts} == dict.fromkeys(texts, days)


def test_a_bare_day_is_a_date_only_in_a_plan():
    assert read("the 26th, el 26, 26号") == ahead("on the 3rd floor, el 40, el 20% más, 2号线") == ""


@pytest.mark.parametrize(
    ("time", "texts"),
    [
        ("14:00", "at 14:00|2pm|2 p.m.|à 14h|um 14 Uhr|下午2点|14時に|오후 2시|from 10:00 to 14:00"),
        ("09:30", "9:30|9.30am|9h30|9点半"),
        ("12:00", "12pm|12:00"),
        (None, "at 3|version 1.30|3時間|10 amigos|dinner at 7:30|25:61"),
    ],
)
def test_a_time_of_day(time, texts):
    assert {time_of_day(text) for text in texts.split("|")} == {time}
