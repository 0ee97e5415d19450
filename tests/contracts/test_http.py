"""The console's API, the push endpoint and the webhook."""

import gzip
import hmac
import json
import time

import pytest
import requests

from tests.support.chat import SECRET
from tests.support.outside import CALM, HISTORY_START, thread
from tests.support.shapes import EMOTIONS, NUMBER, conforms, each

MAYBE = NUMBER | None
THREAD = each("thread_id subreddit title", str) | each("heat peak_heat threshold", NUMBER)
THREAD |= each("comments participants last_comment_utc", int)
THREAD |= {"course": [NUMBER], "alert": dict | None, "actions": list, "silenced": bool}
THREAD["handling"] = each("claimed_by verdict", str) | each("resolved locked removed", bool)
ALERT = {"at": int, "heat": NUMBER, "reasons": [str], "comment_id": str, "link": str}
UNANSWERED = each("thread_id subreddit title flair", str) | {"at": int, "has_image": bool}
CASE = UNANSWERED | each("outcome problem team", str) | {"tags": [str], "weights": [NUMBER]}
CASE |= {"probability": NUMBER, "taught": int, "retrying": bool}
CASE["verdicts"] = [each("who verdict", str)]
RECEIPT = each("posts comments late updates ignored refused", int) | {"reasons": list}
ANSWERS = {
    "overview": each("now last_poll lag_seconds", int)
    | {"user": str, "screening": bool, "emotions": [str]}
    | {"subreddits": [{"name": str, "threshold": NUMBER, "shadow": bool}]},
    "threads?subreddit=testing&hours=48": [THREAD],
    "queue?subreddit=Testing": [THREAD | {"alert": ALERT}],
    "threads/row": THREAD | {"actions": [each("who action", str)]},
    "threads/oldrow/comments": [
        each("id parent_id body", str)
        | each("created_utc person", int)
        | each("poster bot moderator controversial", bool)
        | each("usual_anger heat forecast", NUMBER)
        | {"emotions": [NUMBER]}
    ],
    "threads/old3/comments/old3c2": {
        "reasons": [str],
        "model": str,
        "forecasts": [
            {"horizon": int}
            | each("probability successors", NUMBER)
            | each("before after", [MAYBE])
        ],
    },
    "tone?hours=2": {
        "step": int,
        "periods": [{"time": int, "comments": int, "tone": [NUMBER]}],
        "usual": [NUMBER],
        "gaps": list,
    },
    "health": {
        "lags": [{"time": int, "seconds": NUMBER}],
        "gaps": list,
        "dead_letters": int,
        "messages": [each("id subject text", str) | {"at": int, "tried": list}],
    },
    "record": each("useful false_alarms moderated", int)
    | {"following": each("times_as_angry times_as_controversial", MAYBE)},
    "review?view=judged": {"counts": each("waiting judged passed", int), "cases": [CASE]},
    "review/photo": CASE,
    "practice?who=newcomer": each("left answered agreed", int) | {"case": UNANSWERED},
}


@pytest.fixture
def watch(product):
    return product.watch


@pytest.mark.parametrize("path", ANSWERS)
def test_an_answer_keeps_its_fields(watch, path):
    conforms(watch.api(path), ANSWERS[path])


def test_lists_of_emotions_are_in_the_order_that_the_overview_gives(watch, ask):
    order = watch.api("overview")["emotions"]
    assert order[:10] == EMOTIONS
    shown = watch.api("threads/old0/comments")[0]
    (stored,) = (row for row in ask("export", "comments") if row["id"] == shown["id"])
    assert shown["emotions"] == pytest.approx([stored[name] for name in order], abs=0.01)


@pytest.mark.parametrize("path", ["/", "/queue", "/thread/row", "/tone", "/health"])
def test_pages_that_messages_link_to(watch, path):
    reply = requests.get(watch.console + path)
    assert (reply.status_code, reply.headers["Content-Type"][:9]) == (200, "text/html")


@pytest.mark.parametrize("picture", ["blurred", "image"])
def test_a_picture_is_a_jpeg(watch, picture):
    reply = requests.get(f"{watch.console}/api/review/photo/{picture}")
    assert (reply.headers["Content-Type"], reply.content[:2]) == ("image/jpeg", b"\xff\xd8")


def test_each_action_gives_the_thread(watch):
    actions = ["claim", "release", "useful", "false_alarm", "snooze", "resolve", "reopen"]
    for action in actions:
        found = watch.api("threads/old5/actions", {"action": action, "who": "me", "minutes": 5})
        conforms(found, THREAD)
    assert [one["action"] for one in found["actions"]] == actions


def test_each_verdict_gives_the_case_and_practice_takes_one_answer(watch):
    for verdict in ("fine", "hard to judge", "violating"):
        case = watch.api("review/photo/verdicts", {"verdict": verdict, "who": "first"})
        conforms(case, CASE)
        assert case["team"] == verdict
    answer = {"verdict": "fine", "who": "learner"}
    shape = each("left answered agreed", int) | {"case": CASE, "answer": str}
    conforms(watch.api("practice/photo", answer), shape)
    assert requests.post(f"{watch.console}/api/practice/photo", json=answer).status_code == 409


def test_the_consoles_errors(watch):
    url, claim = f"{watch.console}/api/threads/old6/actions", {"action": "claim", "who": "second"}
    watch.api("threads/old6/actions", claim | {"who": "first"})
    for status, reply in [
        (400, requests.post(url, json=claim, headers={"Host": "other.example"})),
        (403, requests.post(url, json=claim, headers={"Origin": "https://other.example"})),
        (404, requests.get(f"{watch.console}/api/threads/missing")),
        (409, requests.post(url, json=claim)),
        (413, requests.post(url, json=claim | {"who": "x" * 5000})),
        (415, requests.post(url, data=claim)),
        (422, requests.post(url, json=claim | {"action": "ban"})),
        (422, requests.get(f"{watch.console}/api/threads?hours=many")),
    ]:
        assert reply.status_code == status, reply.text
        conforms(reply.json(), {"error": str})


def test_each_form_of_push_and_its_receipt(watch):
    post, comment = thread("forms", int(time.time()), CALM[:1])
    children = [{"kind": "t3", "data": post}, {"kind": "t1", "data": comment}]
    lines = gzip.compress(f"{json.dumps(post)}\n{json.dumps(comment)}\n".encode())
    packed = {"Content-Type": "application/x-ndjson", "Content-Encoding": "gzip"}
    both = {"posts": 1, "comments": 1, "refused": 0}
    for reply, expected in [
        (watch.push(json=[post, comment]), both),
        (watch.push(json={"kind": "Listing", "data": {"children": children}}), both),
        (watch.push(data=lines, headers=packed), both),
        (watch.push(json=comment), {"posts": 0, "comments": 1, "late": 0}),
        (watch.push(json=[]), {"comments": 0}),
        (watch.push(json=comment | {"id": "late", "created_utc": HISTORY_START}), {"late": 1}),
        (watch.push(json=[comment, {"id": "bad"}]), {"comments": 1, "refused": 1}),
    ]:
        assert reply.status_code == 200, reply.text
        conforms(reply.json(), RECEIPT)
        assert expected.items() <= reply.json().items()
    conforms(reply.json()["reasons"], [{"item": int, "reason": str}])


def test_pushed_updates(watch):
    watch.push(json=thread("updated", int(time.time()) - 9, CALM))
    updates = [
        {"name": "t1_updatedc0", "deleted": True},
        {"name": "t1_updatedc1", "controversiality": 1},
        {"name": "t3_updated", "locked": True, "removed_by_category": "moderator"},
    ]
    assert watch.push(json=updates).json()["updates"] == 3
    handling = watch.api("threads/updated")["handling"]
    assert (handling["locked"], handling["removed"]) == (True, True)


def test_the_push_endpoints_errors_and_description(watch):
    for status, reply in [
        (400, watch.push(data=b"{oops")),
        (401, watch.push(json=[], headers={"Authorization": "Bearer wrong"})),
        (413, watch.push(json=[1] * 10_001)),
        (415, watch.push(data=b"[]", headers={"Content-Encoding": "br"})),
        (422, watch.push(json=[{"id": "bad"}])),
    ]:
        assert reply.status_code == status, reply.text
    assert "post" in requests.get(f"{watch.push_url}/openapi.json").json()["paths"]["/v1/items"]


def test_the_webhooks_fields_and_signature(product):
    posted = product.chat.accepted[0]
    shape = each("id kind subreddit subject text link console_link", str)
    conforms(posted.json, shape | {"at": int, "thread_ids": [str], "heat": NUMBER})
    expected = {"kind": "alert", "subreddit": "Testing", "thread_ids": ["row"]}
    expected["console_link"] = f"{product.watch.console}/thread/row"
    assert expected.items() <= posted.json.items()
    signed = posted.headers["X-Hackles-Timestamp"].encode() + b"." + posted.body
    digest = hmac.new(SECRET.encode(), signed, "sha256").hexdigest()
    assert posted.headers["X-Hackles-Signature"] == f"sha256={digest}"


def test_a_test_alert_has_the_same_fields(product, ask):
    ask("alert", "test", raw=True)
    (sample,) = (one.json for one in product.chat.accepted if one.json["kind"] == "test")
    assert sample.keys() == product.chat.accepted[0].json.keys()
