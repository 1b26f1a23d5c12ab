import gzip
import json
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from itertools import pairwise

import pytest

import pipeline as newscap
from pipeline.core.errors import NewscapError
from pipeline.core.records import CORPUS, IMAGES
from pipeline.core.settings import Runtime
from pipeline.core.tables import Table, folder_digest
from pipeline.reading.corpus import fetch_missing as crawl
from pipeline.reading.crawler import fetcher
from pipeline.reading.crawler.addresses import PRIVATE, is_public
from pipeline.reading.crawler.cache import Response, ResponseCache
from pipeline.reading.crawler.pace import Pace
from pipeline.reading.crawler.permission import FORBIDDEN, OPTED_OUT, opts_out
from pipeline.reading.crawler.settings import CrawlSettings
from tests.corpora import article, built, jpeg, rows, write_corpus
from tests.projects import ROOT
from tests.site import in_turn, page, reply, story

OK = b"HTTP/1.0 200 OK\r\n"


def url_list(folder, urls):
    (folder / "source").mkdir(exist_ok=True)
    (folder / "source" / "urls.txt").write_text("\n".join(urls))
    return folder / "source"


def crawled(folder, urls, runtime=None, **settings):
    return built(url_list(folder, urls), folder, {"max_failure_share": 1, **settings}, runtime)


def failures(folder, file="failures.jsonl"):
    listed = map(json.loads, (folder / file).read_text().splitlines())
    return {failure["url"].rpartition("/")[2]: failure["reason"] for failure in listed}


def names(corpus):
    return [row["headline"].split()[-1] for row in rows(corpus)[0]]


def test_a_page_becomes_an_article_with_its_photo(site, tmp_path):
    corpus = crawled(tmp_path, [site.article("Elm")], {"contact": "desk@example.com"})
    (found,), (photo,) = rows(corpus)
    assert (found["headline"], found["body"]) == ("Bridge opens in Elm", "\n\n".join(story("Elm")))
    assert photo["caption"] == "A crowd in Elm." and Table(corpus / "images", IMAGES)[photo["photo_id"]]["jpeg"]
    (agent,) = site.agents
    assert agent.startswith("newscap/") and "desk@example.com" in agent


def test_a_hostile_server_loses_no_good_article_and_every_bad_one_is_listed(site, tmp_path):
    good = ["Elm", "Busy", "Flaky", "Moved"]
    urls = list(map(site.article, good))
    site.routes |= {
        "/Busy": in_turn(reply(429, Retry_After=1), reply(body=page("Busy"))),
        "/Flaky": in_turn(reply(500), reply(body=page("Flaky"))),
        "/Moved": site.drip(b"HTTP/1.0 301 Moved\r\nLocation: /new/home\r\n\r\n", b"x" * 9999, 0),
        "/new/home": page("Moved", photo="relative.jpg"),
        "/new/relative.jpg": jpeg(0),
    }
    bad = {
        "gone": (reply(404), "HTTP 404"),
        "broken": (reply(500), "HTTP 500"),
        "throttled": (reply(429), "HTTP 429"),
        "loop": (reply(302, Location="/loop"), "too many redirects"),
        "stall": (site.drip(b"", b"", 9), "timed out"),
        "slow-head": (site.drip(OK + b"X: ", b"x", 0.05), "timed out"),
        "slow-body": (site.drip(OK + b"\r\n" + page("Slow"), b" ", 0.05), "timed out"),
        "cut": (reply(body=page("Cut"), Content_Length=99_999), "body was cut off"),
        "endless": (site.drip(OK + b"\r\n", b"x" * 99_999, 0), "larger than crawl.max_mb"),
        "bomb": (reply(body=gzip.compress(b" " * 9**7), Content_Encoding="gzip"), "larger than crawl.max_mb"),
        "to-file": (reply(302, Location="file:///photos/a.html"), "not an http(s) address"),
        "blank": (b"<html><body><p>Hello</p></body></html>", "no article text"),
    }
    site.routes |= {f"/{name}": route for name, (route, _) in bad.items()}
    urls += [f"{site.url}/{name}" for name in bad] + [site.article("Fake"), site.article("Torn")]
    site.routes |= {"/Fake.jpg": page("Fake"), "/Torn.jpg": jpeg(1)[:700]}

    corpus = crawled(tmp_path, urls, timeout_seconds=1.5, retries=1, max_mb=1)
    assert names(corpus) == good
    assert failures(corpus) == {name: reason for name, (_, reason) in bad.items()} | {
        "Fake.jpg": "a page in place of the photo",
        "Torn.jpg": "photo is corrupt or unreadable",
    }
    assert [site.hits[path] for path in ("/robots.txt", "/gone", "/broken")] == [1, 1, 2]
    assert sum(CORPUS.read(corpus / "corpus.json")["dropped"]["articles"].values()) == len(bad) + 2


def test_a_private_host_is_reached_only_if_the_user_named_it(site, tmp_path, monkeypatch):
    urls = [site.article("Elm"), f"{site.url}/away", f"{site.url}/linked"]
    site.article("Inner")
    site.routes |= {
        "/away": reply(302, Location=f"{site.alias}/Inner"),
        "/linked": page("Linked", f"{site.alias}/Inner.jpg"),
    }
    assert failures(crawled(tmp_path, urls)) == {"away": PRIVATE, "Inner.jpg": PRIVATE}
    # As if the name had resolved to a public address when it was checked.
    monkeypatch.setattr(fetcher, "refuse_private", lambda host: None)
    assert [reason.endswith(PRIVATE) for reason in failures(crawled(tmp_path, urls, attempt=2)).values()] == [True] * 2
    assert site.hits["/Inner"] == site.hits["/Inner.jpg"] == 0
    assert names(crawled(tmp_path, urls, private_hosts=["LOCALHOST"])) == ["Elm", "Inner", "Linked"]


def test_a_page_with_several_addresses_is_kept_once(site, tmp_path):
    site.routes |= {"/old": reply(301, Location="/gr\xf6\xdfer"), "/gr%F6%DFer": page("Elm")}
    corpus = crawled(tmp_path, [site.article("Elm"), f"{site.url}/old"])
    assert CORPUS.read(corpus / "corpus.json")["dropped"]["articles"] == {"same page as another address": 1}


def test_a_stray_byte_costs_one_character(site, tmp_path):
    url = site.article("Elm")
    site.routes["/Elm"] = reply(body=page("Muñoz", "/Elm.jpg") + b"\xa9", Content_Type="text/html; charset=utf-8")
    assert names(crawled(tmp_path, [url])) == ["Muñoz"]


def test_stopping_cuts_a_stalled_request_and_remembers_no_failure(site, tmp_path):
    cache, url = ResponseCache(tmp_path), f"{site.url}/stall"
    stopped = fetcher.Fetcher(CrawlSettings(retries=0), Runtime(requests_per_second=99), cache, {"127.0.0.1"})
    site.routes["/stall"] = lambda _: (stopped.stop(), site.closing.wait())
    with pytest.raises(CancelledError):
        stopped.fetch(url, print)
    assert cache.get(url) is None


def test_what_counts_as_public():
    private = ["127.0.0.2", "10.1.2.3", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "::1", "::ffff:10.0.0.1"]
    assert not any(map(is_public, private)) and is_public("93.184.216.34")


@pytest.fixture
def waits(monkeypatch):
    """Time passes only when the fetcher sleeps."""
    slept = []

    class Clock:
        @staticmethod
        def monotonic():
            return sum(slept)

    monkeypatch.setattr(fetcher, "time", Clock)
    monkeypatch.setattr(fetcher, "FIRST_BACKOFF", 1)
    monkeypatch.setattr(fetcher.Fetcher, "_sleep", lambda _, seconds: seconds and slept.append(seconds))
    return slept


@pytest.mark.parametrize(
    ("routes", "expected"),
    [
        ({}, [0.5, 0.5]),
        ({"/robots.txt": b"User-agent: *\nCrawl-delay: 7\n"}, [7, 7]),
        ({"/Elm.jpg": in_turn(reply(503), reply(503), reply(body=jpeg(1)))}, [0.5, 0.5, 1, 2]),
        ({"/Elm.jpg": in_turn(reply(429, Retry_After=30), reply(body=jpeg(1)))}, [0.5, 0.5, 30]),
    ],
    ids=["rate", "crawl-delay", "back-off", "retry-after"],
)
def test_waiting(site, tmp_path, waits, routes, expected):
    url = site.article("Elm")
    site.routes |= routes
    crawled(tmp_path, [url], {"requests_per_second": 2})
    assert waits == expected


def test_a_host_that_refuses_for_a_while_is_asked_ever_less_often_and_loses_no_page(site, tmp_path, waits):
    urls, asked_at = [site.article(f"Town{number}") for number in range(20)], []

    def throttled(content):
        def send(request):
            asked_at.append(sum(waits))
            (reply(429) if 2 < sum(waits) < 100 else reply(body=content))(request)

        return send

    site.routes = {path: throttled(content) for path, content in site.routes.items()}
    corpus = crawled(tmp_path, urls, {"requests_per_second": 2, "connections": 1})
    assert len(names(corpus)) == 20 and not failures(corpus)
    gaps = [later - earlier for earlier, later in pairwise(asked_at)]
    assert gaps[3:11] == [0.5, 1, 2, 4, 8, 16, 32, 64]
    assert gaps[11] > gaps[-1] == pytest.approx(0.5)  # and the rate comes back by steps


def test_a_refusal_pauses_every_thread_and_those_under_way_count_once():
    pace = Pace(interval=1)
    for _ in range(4):
        pace.count_refusal(asked_at=0, now=1, slows_down=True)
    pace.count_answer(asked_at=0)
    pace.pause_until(5)
    assert (pace.pauses, pace.slowdown, pace.next_start()) == (1, 2, 5)


def test_a_host_that_never_relents_is_left_alone_and_nothing_of_it_is_final(site, tmp_path, waits):
    urls = [site.article("Elm"), *(f"{site.url}/Town{number}" for number in range(30))]
    site.routes |= {f"/Town{number}": reply(503) for number in range(30)}
    assert len(failures(crawled(tmp_path, urls, {"connections": 1}))) == 30
    assert site.hits.total() == 3 + 12 and sum(waits) < 1200
    for number in range(30):
        site.article(f"Town{number}")
    assert not failures(crawled(tmp_path, urls))


def test_the_first_version_of_the_cache_is_read_but_for_its_refusals(site, tmp_path):
    elm, oak = site.article("Elm"), site.article("Oak")
    cache = ResponseCache(tmp_path / "cache")
    crawled(tmp_path, [elm, oak])
    for url, body, failure in [(elm, page("Old", "/Elm.jpg"), None), (oak, b"", "HTTP 429")]:
        header = {"version": 1, "url": url, "terms": cache.get(url).terms, "charset": None, "failure": failure}
        cache._path(url).write_bytes(gzip.compress(json.dumps(header).encode() + b"\n" + body))
    assert names(crawled(tmp_path, [elm, oak])) == ["Old", "Oak"]


@pytest.mark.parametrize(
    ("robots", "forbidden"),
    [
        (reply(204), []),
        (b"User-agent: news\nDisallow: /\n\nUser-agent: cap\nDisallow: /\n", []),
        (b"User-agent: news\nAllow: /\n\nUser-agent: *\nDisallow: /Oak\n", ["Oak", "moved"]),
        (b"User-agent: *\nDisallow: /\n\nUser-agent: other\nuser-agent: NewsCap/1.0\nDisallow: /Oak", ["Oak", "moved"]),
    ],
)
def test_what_robots_txt_forbids_is_skipped_and_is_no_failure(site, tmp_path, robots, forbidden):
    site.routes |= {"/robots.txt": robots, "/moved": reply(302, Location="/Oak")}
    for _ in ("from the site", "from the cache"):
        corpus = crawled(tmp_path, [site.article("Elm"), site.article("Oak"), f"{site.url}/moved"], max_failure_share=0)
        assert failures(corpus, "skipped.jsonl") == dict.fromkeys(forbidden, FORBIDDEN)
    assert bool(site.hits["/Oak"]) != bool(forbidden)


def test_what_opts_out_of_ai_use_is_skipped_unless_the_site_is_the_users(site, tmp_path):
    urls = list(map(site.article, ["Elm", "Meta", "Header", "Photo"]))
    site.routes |= {
        "/Meta": b'<META content="noindex,NoImageAI" name=Robots>' + page("Meta"),
        "/Header": reply(body=page("Header"), X_Robots_Tag="noai"),
        "/Photo": page("Photo", f"{site.alias}/Photo.jpg"),
        "/Photo.jpg": reply(body=jpeg(1), X_Robots_Tag="noai, noimageai"),
    }
    corpus = crawled(tmp_path, urls, max_failure_share=0, private_hosts=["localhost"])
    assert failures(corpus, "skipped.jsonl") == dict.fromkeys(["Meta", "Header", "Photo.jpg"], OPTED_OUT)
    assert CORPUS.read(corpus / "corpus.json")["dropped"]["articles"] == {OPTED_OUT: 2, "no usable photo": 1}
    site.hits.clear()
    assert len(names(crawled(tmp_path, urls, private_hosts=["localhost"], own_hosts=[site.url]))) == 4
    assert set(site.hits) == {"/robots.txt", "/Meta.jpg", "/Header.jpg"}


@pytest.mark.parametrize(
    ("headers", "body", "expected"),
    [
        ("otherbot: noai, noimageai", b"", False),
        ("otherbot: noindex\nnoai", b"", True),
        ("max-snippet: 5, newscap: noai", b"", True),
        ("unavailable_after: Fri, 25 Jun 2030 15:00:00 GMT, noai", b"", True),
        ("", b'<!-- <meta name="robots" content="noai"> --><meta name="keywords" content="noai"><p>noai', False),
    ],
)
def test_whom_a_mark_is_meant_for(headers, body, expected):
    assert opts_out(Response("", "", body, robots_tags=headers)) == expected


def test_photos_on_disk_do_not_make_up_for_pages_that_failed(site, tmp_path):
    photos = [{"file": f"{number}.png", "caption": "A crowd"} for number in range(9)]
    stories = [article(1, url=site.article("Elm"), images=photos), article(2, url=f"{site.url}/gone")]
    with pytest.raises(NewscapError, match=r"^1 of 2 pages failed"):
        built(write_corpus(tmp_path / "source", stories), tmp_path, {"fetch": "all"})


def test_a_wait_of_days_is_a_failure_and_not_a_hang(site, tmp_path, waits):
    site.routes["/later"] = reply(429, Retry_After="Fri, 01 Jan 2100 00:00:00 GMT")
    corpus = crawled(tmp_path, [site.article("Elm"), f"{site.url}/later", site.article("Oak")], {"connections": 1})
    assert failures(corpus) == {"later": "HTTP 429", "Oak": "the host asks for too long a wait"}


def test_a_busy_host_does_not_hold_up_another(site, tmp_path):
    other_served = threading.Event()
    urls = [site.article(f"Elm{number}") for number in range(4)] + [site.article("Oak").replace(site.url, site.alias)]
    site.routes["/Oak"] = lambda request: (other_served.set(), reply(body=page("Oak"))(request))
    for number in range(4):
        site.routes[f"/Elm{number}"] = lambda request: reply(200 if other_served.wait(10) else 404, page("Elm"))(
            request
        )
    site.routes["/Elm.jpg"] = jpeg(1)
    assert failures(crawled(tmp_path, urls, {"connections": 2})) == {}
    assert site.hits["/Elm.jpg"] == 1


def test_a_failing_robots_file_forbids_everything(site, tmp_path, waits):
    site.routes["/robots.txt"] = reply(503)
    with pytest.raises(NewscapError, match=r"robots\.txt is unreachable: HTTP 503"):
        crawled(tmp_path, [site.article("Elm")])
    assert site.hits["/Elm"] == 0
    del site.routes["/robots.txt"]
    assert names(crawled(tmp_path, [site.article("Elm")])) == ["Elm"]


def test_a_dead_link_does_not_stop_a_corpus_that_is_on_disk(site, tmp_path):
    dead = article("x", images=[{"url": f"{site.url}/gone.jpg", "caption": "Gone"}])
    corpus = built(write_corpus(tmp_path / "source", [*map(article, range(9)), dead]), tmp_path)
    assert failures(corpus) == {"gone.jpg": "HTTP 404"}


def test_a_failed_retry_keeps_the_page_that_was_cached(site, tmp_path):
    site.routes["/odd"] = in_turn(reply(body=b"<p>Hello</p>"), reply(404))
    for attempt in (1, 2):
        crawled(tmp_path, [site.article("Elm"), f"{site.url}/odd"], attempt=attempt)
    assert site.hits["/odd"] == 2 and ResponseCache(tmp_path / "cache").get(f"{site.url}/odd").body == b"<p>Hello</p>"


def test_nothing_is_fetched_twice_and_failures_are_retried_alone(site, tmp_path):
    urls = [site.article("Elm"), f"{site.url}/Oak", site.article("Ash")]
    site.routes["/Ash.jpg"] = b"<html>Come back later</html>"
    with pytest.raises(NewscapError, match=r"(?s)1 of 3 pages and 1 of 2 photos failed.*404.*failures\.jsonl.*attempt"):
        crawled(tmp_path, urls, max_failure_share=0.2)
    assert list(failures(tmp_path / "cache")) == ["Oak", "Ash.jpg"]

    site.article("Oak"), site.article("Ash"), site.hits.clear()
    assert names(crawled(tmp_path, urls)) == ["Elm"] and not site.hits
    assert names(crawled(tmp_path, urls, attempt=2)) == ["Elm", "Oak", "Ash"]
    assert site.hits == dict.fromkeys(["/robots.txt", "/Oak", "/Oak.jpg", "/Ash.jpg"], 1)


def test_a_hopeless_crawl_stops_early(site, tmp_path, monkeypatch):
    monkeypatch.setattr(crawl, "HOPELESS_FAILURES", 3)
    with pytest.raises(NewscapError, match="3 of 3 addresses failed"):
        crawled(tmp_path, [f"{site.url}/{number}" for number in range(300)], {"connections": 1}, max_failure_share=0.5)
    assert site.hits.total() < 50


def test_a_killed_crawl_resumes_to_the_same_output(site, tmp_path):
    source = url_list(tmp_path, [site.article(f"Town{number}") for number in range(8)] + [f"{site.url}/gone"])
    unbroken = built(source, tmp_path / "unbroken")
    site.hits.clear()
    code = (
        "import sys, pathlib, tests.corpora as c; c.built(*map(pathlib.Path, sys.argv[1:]), None, {'connections': 1})"
    )
    site.routes["/Town5"] = in_turn(lambda _: process.kill(), reply(body=page("Town5")))
    process = subprocess.Popen([sys.executable, "-c", code, source, tmp_path / "killed"], cwd=ROOT)
    assert process.wait(120) != 0 and site.hits["/Town4.jpg"] == 1

    assert folder_digest(built(source, tmp_path / "killed")) == folder_digest(unbroken)
    assert {path for path, count in site.hits.items() if count > 1} == {"/robots.txt", "/Town5"}


def test_only_a_longer_text_of_the_same_story_replaces_the_sources(site, tmp_path):
    had = {name: "\n\n".join(story(name)[1:]) for name in ("Full", "Stub", "Gone", "Other")}
    articles = [article(name, url=site.article(name), body=body) for name, body in had.items()]
    site.routes |= {
        "/Stub": page("Stub", paragraphs=story("Stub")[:1]),
        "/Gone": reply(404, page("Gone")),
        "/Other": page(
            "Other", paragraphs=[f"Market report number {n} shows wheat up again today." for n in range(30)]
        ),
    }
    source = write_corpus(tmp_path / "source", articles)
    assert [row["body"] for row in rows(built(source, tmp_path))[0]] == list(had.values()) and not site.hits

    corpus = built(source, tmp_path, {"fetch": "all", "max_failure_share": 1})
    assert [row["body"] for row in rows(corpus)[0]] == ["\n\n".join(story("Full")), *list(had.values())[1:]]
    assert list(failures(corpus).values()) == [
        "far shorter than the source's text",
        "HTTP 404",
        "not the source's article",
    ]
    assert CORPUS.read(corpus / "corpus.json")["recovered_words"] == len(story("Full")[0].split())


def test_fetch_none_asks_for_nothing(site, tmp_path):
    remote = article(2, images=[{"url": f"{site.url}/a.jpg", "caption": "Remote"}])
    corpus = built(write_corpus(tmp_path / "source", [article(1), remote]), tmp_path, {"fetch": "none"})
    assert CORPUS.read(corpus / "corpus.json")["dropped"]["photos"] == {"not on disk, and crawl.fetch is none": 1}
    assert not site.hits


def test_a_prefix_sends_every_request_to_an_archive(site, tmp_path):
    site.routes |= {"/web/http://paper.example/Elm": page("Elm"), "/web/http://paper.example/Elm.jpg": jpeg(1)}
    (found,), (_,) = rows(crawled(tmp_path, ["http://paper.example/Elm"], prefix=f"{site.url}/web/"))
    assert found["url"] == "http://paper.example/Elm"


def test_a_sitemap_index_and_a_feed_are_followed(site, tmp_path):
    elm, oak, ash = map(site.article, ("Elm", "Oak", "Ash"))
    maps = "".join(f"<sitemap><loc>{site.url}/{name}</loc></sitemap>" for name in ("index.xml", "one.xml.gz"))
    site.routes |= {
        "/index.xml": f"<sitemapindex>{maps}</sitemapindex>".encode(),
        "/one.xml.gz": gzip.compress(
            f"<urlset><url><loc>{elm}</loc></url><url><loc>{oak}</loc></url></urlset>".encode()
        ),
        "/feed": f"<rss><item><link>{ash}</link></item><item><link>{oak}</link></item></rss>".encode(),
    }
    corpus = crawled(tmp_path, [f"{site.url}/index.xml", f"{site.url}/feed"])
    assert sorted(names(corpus)) == ["Ash", "Elm", "Oak"] and not failures(corpus)


def test_a_caption_that_copies_the_lead_costs_the_caption_and_not_the_lead():
    found = newscap.extract_article(
        page("Elm").replace(b"A crowd in Elm.", story("Elm")[0].encode()), "http://x.example/"
    )
    assert found.body == "\n\n".join(story("Elm")) and not any(image.caption for image in found.images)
